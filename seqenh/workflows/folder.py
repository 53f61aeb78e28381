"""The folder that a command writes to, and the file that a command writes to."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from seqenh.errors import InputError, examples
from seqenh.io.files import PARTIAL_PREFIX, remove, write_text
from seqenh.settings.base import Settings
from seqenh.settings.commands import FolderOutput

CONFIG = "config.yaml"  # written first
REPORT = "report.html"  # written last, so it marks a finished folder
FITS = "fits"  # holds the runs of a command that makes several
# All that commands write. Overwriting removes these and nothing else.
_OURS = {
    CONFIG, REPORT, FITS, "dataset.tsv", "dropped.tsv", "notes.json", "sequences.npy", "also_seen",
    "positives.fa", "negatives.fa", "balance.png", "metrics.json", "predictions.tsv", "model.json",
    "model.safetensors", "network.safetensors", "last.ckpt", "tensorboard", "motifs.meme",
    "motif_matches.tsv", "known_motifs.tsv", "kmer_weights.tsv", "folds.json", "folds.tsv",
    "comparison.tsv", "differences.tsv", "curves.png", "transfer.tsv", "contrast.tsv", "auroc.tsv",
    "auprc.tsv", "relative_auroc.tsv", "relative_auprc.tsv", "heat_maps.png", "correlations.tsv",
    "group_tests.tsv", "factors.tsv", "upset.png", "study.journal", "trials.tsv", "best.yaml",
    "best_run", "history.png", "importance.png", "records.tsv", "stretches.tsv", "onehot.npy",
    "attributions.npy", "effects.npy",
}  # fmt: skip
# What may differ when work is taken up again: where and how long it runs, not what it computes.
_MAY_CHANGE = {"cache", "accelerator", "devices", "num_nodes", "strategy", "trials", "workers"}
_MAY_CHANGE_IN_ONE_RUN = {"trainer.max_epochs", "trainer.max_steps", "trainer.max_time"}


def config_text(settings: FolderOutput) -> str:
    """The settings as YAML that repeats the run, wherever it is then told to write."""
    content = settings.model_dump(mode="json", exclude={*FolderOutput.model_fields, "resume"})
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def _our_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if path.name in _OURS]


def _changes(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted({*old, *new} - _MAY_CHANGE):
            yield from _changes(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        yield key


def changed_settings(settings: FolderOutput, folder: Path) -> list[str]:
    old, new = (
        yaml.safe_load(text) for text in ((folder / CONFIG).read_bytes(), config_text(settings))
    )
    return list(_changes(old, new))


def _continues(settings: FolderOutput, is_study: bool) -> bool:
    """A study always takes up its earlier work, and a single run when told to."""
    wanted = (is_study or getattr(settings, "resume", False)) and not settings.overwrite
    if not wanted or settings.out is None or not (settings.out / CONFIG).exists():
        return False
    free = set() if is_study else _MAY_CHANGE_IN_ONE_RUN
    if changed := [key for key in changed_settings(settings, settings.out) if key not in free]:
        raise InputError(
            f"{settings.out} holds work with other settings ({examples(changed)}). To continue it, "
            "repeat those of its config.yaml; or choose another out=, or overwrite=true."
        )
    return True


def check_folder(settings: FolderOutput, *, is_study: bool = False) -> None:
    """Refuse, before any work is done, a folder whose results would be lost."""
    folder = settings.out
    if folder is None or not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"out={folder} is a file, but this command writes a folder.")
    if _continues(settings, is_study):
        return
    present = _our_files(folder)
    if present and not settings.overwrite:
        unfinished = hasattr(settings, "resume") and not (folder / REPORT).exists()
        raise InputError(
            f"{folder} already holds {examples(path.name for path in present)}. Choose another "
            f"out=, or add {'resume=true or ' if unfinished else ''}overwrite=true."
        )
    for path in _paths_in(settings.model_dump(exclude={"out", "cache"})):
        inside = (path.resolve().is_relative_to(ours.resolve()) for ours in present)
        if path.resolve() == folder.resolve() or any(inside):
            raise InputError(f"{path} is an input, and overwriting would remove it. Change out=.")


def check_file(settings: Settings, *outputs: Path | None) -> None:
    """Refuse to write over an input, or over a file of a run folder."""
    inputs = list(_paths_in(settings.model_dump(exclude={"out", "cache"})))
    for out in (path for path in outputs if path and path.exists()):
        if not out.is_file():
            raise InputError(f"out={out} is not a plain file, but this command writes one.")
        in_a_run = out.name in _OURS and (out.parent / "model.json").exists()
        if in_a_run or any(out.samefile(path) for path in inputs):
            raise InputError(f"{out} is one of the inputs, or part of a run. Choose another out=.")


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
def output_folder(settings: FolderOutput, label: str, *, is_study: bool = False) -> Iterator[Path]:
    """The folder, locked and holding the config. Earlier results stay only if continued."""
    folder = settings.out or _new_folder(label)
    check_folder(settings, is_study=is_study)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another seqenh process is writing to {folder}.") from None
    with lock:
        check_folder(settings, is_study=is_study)
        # The report goes first and the config last, so that an interruption misleads no one.
        earlier = [] if _continues(settings, is_study) else _our_files(folder)
        for path in [folder / REPORT, *sorted(earlier, key=lambda path: path.name == CONFIG)]:
            remove(path)
        for partial in list(folder.glob(f"{PARTIAL_PREFIX}*")):
            remove(partial)
        write_text(folder / CONFIG, config_text(settings))
        yield folder
