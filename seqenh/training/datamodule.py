"""Serving batches. Base codes sit on the device, and whole batches are cut and encoded there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch

from seqenh.data.dataset import Dataset
from seqenh.features.fold_change import FoldChange
from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach, cut_batch

_BATCHES_SORTED_TOGETHER = 16  # by length, so that little of a batch is padding
_GPU_MEMORY_FOR_CODES = 0.25


class Batch(NamedTuple):
    """With `strands` 2, the second half of `inputs` is the reverse complement of the first."""

    inputs: torch.Tensor  # (rows, channels, length) features, or (rows, length) base codes
    lengths: torch.Tensor | None  # where rows differ
    labels: torch.Tensor  # (rows, outputs)
    strands: int


@dataclass(frozen=True)
class Serving:
    reach: Reach
    batch_size: int
    both_strands: bool = False
    shift: int = 0
    seed: int = 0
    negatives: int | None = None  # how many to draw afresh for each epoch; None: all


def chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


class Loader:
    """Stands in for a DataLoader, whose per-item work is what this module avoids."""

    def __init__(self, batches: Callable[[], Iterator[Batch]], count: int) -> None:
        self._batches, self._count = batches, count

    def __iter__(self) -> Iterator[Batch]:
        return self._batches()

    def __len__(self) -> int:
        return self._count


class SequenceDataModule(pl.LightningDataModule):
    """Serves what `encoder` makes of each window, or base codes if it is None.

    `folds` names each training row's fold-change table. Training batches depend only on the seed,
    the epoch and the rank.
    """

    def __init__(
        self,
        dataset: Dataset,
        serving: Serving,
        encoder: OneHot | FoldChange | None,
        folds: np.ndarray | None = None,
    ) -> None:
        super().__init__()
        self.serving, self.encoder, self.folds = serving, encoder, folds
        self.parts = {split: dataset.part(split) for split in ("train", "val", "test")}
        self.codes = torch.from_numpy(dataset.sequences.codes)
        self.device, self.rank, self.ranks = torch.device("cpu"), 0, 1

    def setup(self, stage: str) -> None:
        if self.trainer is None:
            return
        self.device = self.trainer.strategy.root_device
        self.rank, self.ranks = self.trainer.global_rank, self.trainer.world_size
        if self.encoder is not None:
            self.encoder.to(self.device)
        if self.device.type == "cuda":
            free, _ = torch.cuda.mem_get_info(self.device)
            if len(self.codes) < _GPU_MEMORY_FOR_CODES * free:
                self.codes = self.codes.to(self.device)

    def train_dataloader(self) -> Loader:
        return Loader(self._training_batches, len(self._training_rows(0)))

    def val_dataloader(self) -> Loader:
        return self._in_order(self.parts["val"])

    def test_dataloader(self) -> Loader:
        return self._in_order(self.parts["test"])

    def _training_rows(self, epoch: int) -> list[np.ndarray]:
        part, serving = self.parts["train"], self.serving
        rng = np.random.default_rng([serving.seed, epoch])
        order = rng.permutation(len(part))
        if serving.negatives is not None:
            negative = part.labels[order] == 0
            order = rng.permutation(order[~negative | (np.cumsum(negative) <= serving.negatives)])
        # Every rank must take as many steps as the others, so a few rows may come twice.
        order = np.resize(order, -(-len(order) // self.ranks) * self.ranks)[self.rank :: self.ranks]
        extents = serving.reach.extents(part.sequences.lengths[order])
        runs = np.arange(len(order)) // (serving.batch_size * _BATCHES_SORTED_TOGETHER)
        return chunks(order[np.lexsort([extents, runs])], serving.batch_size)

    def _training_batches(self) -> Iterator[Batch]:
        part, serving = self.parts["train"], self.serving
        epoch = self.trainer.current_epoch if self.trainer else 0
        batches, labels = self._training_rows(epoch), part.targets
        rng = np.random.default_rng([serving.seed, epoch, 1 + self.rank])
        for index in rng.permutation(len(batches)):
            rows = batches[index]
            flips = (rng.random(len(rows)) < 0.5) & serving.both_strands
            shifts = rng.integers(-serving.shift, serving.shift + 1, len(rows))
            folds = None if self.folds is None else self._on_device(self.folds[rows])
            inputs, lengths = self._encode(part, rows, rng.random(len(rows)), flips, shifts, folds)
            yield Batch(inputs, lengths, self._on_device(labels[rows]), 1)

    def _in_order(self, part: Dataset) -> Loader:
        """Each row once, without augmentation. Ranks may get unequal shares."""
        order = np.argsort(part.sequences.lengths, kind="stable")[self.rank :: self.ranks]
        strands, labels = 1 + self.serving.both_strands, part.targets
        pieces = chunks(order, max(self.serving.batch_size, 128))

        def batches() -> Iterator[Batch]:
            for rows in pieces:
                flips = np.repeat(np.arange(strands), len(rows))
                inputs, lengths = self._encode(part, np.tile(rows, strands), 0.5, flips)
                yield Batch(inputs, lengths, self._on_device(labels[rows]), strands)

        return Loader(batches, len(pieces))

    def _encode(
        self,
        part: Dataset,
        rows: np.ndarray,
        crops: np.ndarray | float,
        flips: np.ndarray,
        shifts: np.ndarray | None = None,
        folds: torch.Tensor | None = None,
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """`crops` places the window within an over-long row, from 0 (its start) to 1 (its end)."""
        whole = part.sequences.lengths[rows]
        extents = self.serving.reach.extents(whole)
        lengths = np.minimum(whole, extents)
        starts = part.sequences.starts[rows] + ((whole - lengths + 1) * crops).astype(np.int64)
        shifts = shifts if self.serving.shift else None
        codes = cut_batch(self.codes, starts, lengths, extents, flips=flips, shifts=shifts)
        inputs, trim = codes.to(self.device), 0
        if self.encoder is not None:
            inputs, trim = self.encoder(inputs, folds), self.encoder.trim
        return inputs, self._on_device(extents - 2 * trim) if np.ptp(extents) else None

    def _on_device(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)
