"""The rows that a run has learned from. It keeps them, so that no later test can count them."""

from pathlib import Path

import numpy as np

from seqenh.data.build import Prepared
from seqenh.data.dataset import ARCHIVE, Dataset
from seqenh.data.repeats import without_repeats_of
from seqenh.data.splits import check_classes
from seqenh.errors import InputError
from seqenh.io.files import atomic
from seqenh.models.storage import member_runs

_ALSO_SEEN = "also_seen"  # controls, spare negatives, and all that an earlier run had seen


def seen_rows(folder: Path) -> Dataset:
    parts = []
    for number, run in enumerate(member_runs(folder)):
        dataset = Dataset.from_archive(run)
        if number < 2:  # any two folds have seen every row between them
            parts.append(dataset.take(dataset.table["split"] != "test"))
            if (run / _ALSO_SEEN).exists():
                parts.append(Dataset.from_archive(run / _ALSO_SEEN))
    return Dataset.join(parts)


def unseen_by(run: Path, dataset: Dataset, splits: list[str]) -> Dataset:
    present = set(splits) & set(dataset.table["split"])
    dataset = without_repeats_of(dataset, seen_rows(run), splits, "the earlier run learned from it")
    try:
        check_classes(dataset, present)
    except InputError as error:
        raise InputError(f"without the rows that {run} learned from, {error}") from error
    return dataset


def check_unchanged(dataset: Dataset, folder: Path) -> None:
    """Work that is taken up again must meet the rows that it started with."""
    kept = Dataset.from_archive(folder)
    same = len(kept) == len(dataset) and all(
        (kept.table[column] == dataset.table[column]).all() for column in ("name", "label", "split")
    )
    if not same or not all(
        np.array_equal(kept.sequences[r], dataset.sequences[r]) for r in range(len(kept))
    ):
        raise InputError(
            f"the input files have changed since {folder} was begun. Use another out=."
        )


def keep_dataset(dataset: Dataset, folder: Path) -> None:
    if (folder / ARCHIVE).exists():
        check_unchanged(dataset, folder)
    else:
        dataset.archive(folder)


def keep_rows(prepared: Prepared, init: Path | None, folder: Path) -> None:
    keep_dataset(prepared.dataset, folder)
    others = [prepared.training_spares]
    if controls := prepared.controls:
        others.append(
            controls.take(np.isin(controls.groups, prepared.dataset.part("train").groups))
        )
    if init:  # its coordinates may be another genome's
        earlier = seen_rows(init)
        sources = earlier.table.reindex(columns=["source"])["source"].astype("string").fillna("")
        others.append(earlier.assign(source="init:" + sources))
    if any(others) and not (folder / _ALSO_SEEN).exists():
        with atomic(folder / _ALSO_SEEN) as scratch:
            joined = Dataset.join([part for part in others if part])
            Dataset(joined.table, joined.sequences).archive(scratch)
