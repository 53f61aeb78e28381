"""`seqenh export`: a model in a form that other tools read."""

import logging
from pathlib import Path

import numpy as np

from seqenh.analysis.kmers import weight_table
from seqenh.errors import InputError
from seqenh.io.files import writing
from seqenh.io.tables import append_table
from seqenh.models.ensemble import leaves, one_output
from seqenh.models.neural import NeuralModel
from seqenh.models.storage import load_model
from seqenh.models.svm.model import SvmModel, is_quadratic
from seqenh.settings.commands import ExportSettings
from seqenh.workflows.folder import check_file

log = logging.getLogger(__name__)


def _export_weights(svms: list[SvmModel], out: Path) -> None:
    """Of several folds, the mean."""
    if out.suffix == ".onnx":
        raise InputError(
            "an SVM is exported as a table of k-mer weights. Name it so, such as out=weights.txt."
        )
    tables = [svm.kmer_weights().over_both_strands() for svm in svms]
    table = weight_table(
        tables[0]._replace(weights=np.mean([each.weights for each in tables], axis=0))
    )
    with writing(out) as handle:
        append_table(handle, table, header=False)
    log.info("%s k-mer weights written to %s", f"{len(table):,}", out)


def export(settings: ExportSettings) -> Path:
    check_file(settings, settings.out)
    model = load_model(settings.run, device="cpu")
    model = model if settings.output is None else one_output(model, settings.output)
    parts = [leaf for leaf, _ in leaves(model)]
    if all(isinstance(part, NeuralModel) for part in parts):
        from seqenh.analysis.onnx import layout_note, write_onnx

        difference = write_onnx(model, settings.out)
        log.info(
            "%s written; onnxruntime agrees within %.1g.\n%s",
            settings.out,
            difference,
            layout_note(model),
        )
    elif svms := [
        part for part in parts if isinstance(part, SvmModel) and not is_quadratic(part.settings)
    ]:
        _export_weights(svms, settings.out)
    else:
        raise InputError(
            f"{settings.run} holds neither a network nor an SVM with one weight for each k-mer, "
            "so it has nothing to export."
        )
    return settings.out
