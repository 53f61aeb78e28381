"""The folder that a command writes to."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from seqenh.errors import InputError, examples
from seqenh.io.files import PARTIAL_PREFIX, remove, write_text
from seqenh.settings.commands import FolderOutput

CONFIG = "config.yaml"  # written first
REPORT = "report.html"  # written last, so it marks a finished folder
# All that commands write. Overwriting removes these and nothing else.
_OURS = {
    CONFIG, REPORT, "dataset.tsv", "dropped.tsv", "positives.fa", "negatives.fa", "balance.png",
    "metrics.json", "predictions.tsv", "model.json", "model.safetensors", "last.ckpt",
    "tensorboard", "motifs.meme", "motif_matches.tsv", "motif_sample", "kmer_weights.tsv",
}  # fmt: skip


def config_text(settings: FolderOutput) -> str:
    """The settings as YAML that repeats the run, wherever it is then told to write."""
    content = settings.model_dump(mode="json", exclude=set(FolderOutput.model_fields))
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def _our_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if path.name in _OURS]


def check_folder(settings: FolderOutput) -> None:
    """Refuse, before any work is done, a folder whose results would be lost."""
    folder = settings.out
    if folder is None or not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"out={folder} is a file, but this command writes a folder.")
    if (present := _our_files(folder)) and not settings.overwrite:
        raise InputError(
            f"{folder} already holds {examples(path.name for path in present)}. Choose another "
            "out=, or add overwrite=true."
        )
    for path in _paths_in(settings.model_dump(exclude={"out"})):
        if any(path.resolve().is_relative_to(ours.resolve()) for ours in present):
            raise InputError(f"{path} is an input, and overwriting would remove it. Change out=.")


def _paths_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)


def _new_folder(label: str) -> Path:
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{label}"
    for attempt in count(1):
        folder = Path("checkpoints", stem if attempt == 1 else f"{stem}-{attempt}").absolute()
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
    raise AssertionError


@contextmanager
def output_folder(settings: FolderOutput, label: str) -> Iterator[Path]:
    """The folder, emptied of earlier results and holding the config."""
    check_folder(settings)
    folder = settings.out or _new_folder(label)
    for path in [*_our_files(folder), *folder.glob(f"{PARTIAL_PREFIX}*")]:
        remove(path)
    write_text(folder / CONFIG, config_text(settings))
    yield folder
