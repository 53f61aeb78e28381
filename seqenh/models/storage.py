"""Models on disk: model.json beside model.safetensors. Opening one runs no code from it."""

import hashlib
from pathlib import Path

import safetensors.torch

from seqenh import __version__
from seqenh.errors import InputError
from seqenh.io.files import atomic
from seqenh.io.tables import read_json, write_json
from seqenh.models.conventional import ConventionalModel
from seqenh.models.device import choose_device
from seqenh.models.ensemble import Ensemble, mean_score
from seqenh.models.motif_scan import ScanModel
from seqenh.models.neural import NetworkModel
from seqenh.models.svm.model import SvmModel
from seqenh.models.trained import TrainedModel

FORMAT = 1
CONFIG_FILE, TENSOR_FILE = "model.json", "model.safetensors"
FOLDS_FILE = "folds.json"  # names the runs, inside its folder, whose scores are averaged
_KINDS = {
    kind.kind: kind for kind in (NetworkModel, ScanModel, SvmModel, ConventionalModel, Ensemble)
}


def save_model(model: TrainedModel, folder: Path) -> None:
    config, tensors = model.state()
    content = safetensors.torch.save({name: t.cpu().contiguous() for name, t in tensors.items()})
    with atomic(folder / TENSOR_FILE) as scratch:
        scratch.write_bytes(content)
    header = {"format": FORMAT, "seqenh": __version__, "kind": model.kind, "notes": model.notes}
    checksum = hashlib.sha256(content).hexdigest()
    write_json(folder / CONFIG_FILE, header | {"sha256": checksum, "config": config})


def _read(folder: Path) -> TrainedModel:
    saved = read_json(folder / CONFIG_FILE)
    if saved["format"] > FORMAT:
        raise InputError(
            f"{folder} holds a model of format {saved['format']}, and seqenh {__version__} reads "
            f"up to {FORMAT}. Upgrade seqenh."
        )
    content = (folder / TENSOR_FILE).read_bytes()
    if hashlib.sha256(content).hexdigest() != saved["sha256"]:
        raise InputError(
            f"{folder / TENSOR_FILE} is cut short, or is not the file that was saved with "
            f"{CONFIG_FILE}. Copy the run folder again."
        )
    model = _KINDS[saved["kind"]].from_state(saved["config"], safetensors.torch.load(content))
    model.notes = tuple(saved["notes"])
    return model


def member_runs(folder: Path) -> list[Path]:
    """The training runs behind a folder: its folds, or else itself."""
    if not (folder / FOLDS_FILE).is_file():
        return [folder]
    return [folder / name for name in read_json(folder / FOLDS_FILE)["folds"]]


def load_model(folder: str | Path, *, device: str = "auto") -> TrainedModel:
    folder, models = Path(folder).expanduser(), []
    try:
        for run in member_runs(folder):
            for name in (CONFIG_FILE, TENSOR_FILE):
                if not (run / name).is_file():
                    raise InputError(
                        f"{run} has no {name}. Give the folder of a finished training run."
                    )
            models.append(_read(run))
        model = models[0] if len(models) == 1 else mean_score(models)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"{folder / CONFIG_FILE} is damaged, or is not a seqenh model.") from error
    return model.to(choose_device(device))
