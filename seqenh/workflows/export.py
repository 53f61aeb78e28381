"""`seqenh export`: a model in a form that other tools read."""

import logging
from pathlib import Path

from seqenh.analysis.kmers import weight_table
from seqenh.errors import InputError
from seqenh.io.files import writing
from seqenh.io.tables import append_table
from seqenh.models.storage import load_model
from seqenh.models.svm.model import SvmModel, is_quadratic
from seqenh.settings.commands import ExportSettings

log = logging.getLogger(__name__)


def export(settings: ExportSettings) -> Path:
    model = load_model(settings.run, device="cpu")
    if not isinstance(model, SvmModel) or is_quadratic(model.settings):
        raise InputError(f"{settings.run} holds no linear k-mer SVM, so it has no weight table.")
    table = weight_table(model.kmer_weights().over_both_strands())
    with writing(settings.out) as handle:
        append_table(handle, table, header=False)
    log.info("%s k-mer weights written to %s", f"{len(table):,}", settings.out)
    return settings.out
