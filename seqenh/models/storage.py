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
from seqenh.models.neural import NetworkModel
from seqenh.models.svm.model import SvmModel
from seqenh.models.trained import TrainedModel

FORMAT = 1
CONFIG_FILE, TENSOR_FILE = "model.json", "model.safetensors"
_KINDS: dict[str, type[TrainedModel]] = {
    kind.kind: kind for kind in (NetworkModel, SvmModel, ConventionalModel)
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


def load_model(folder: str | Path, *, device: str = "auto") -> TrainedModel:
    folder = Path(folder).expanduser()
    for name in (CONFIG_FILE, TENSOR_FILE):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Give the folder of a finished training run.")
    try:
        model = _read(folder)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(f"{folder / CONFIG_FILE} is damaged, or is not a seqenh model.") from error
    return model.to(choose_device(device))
