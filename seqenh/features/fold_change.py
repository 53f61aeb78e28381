"""SeqEnhDL's features: at each position, the enrichment in enhancers of the k-mer centred there."""

from itertools import accumulate

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.features.kmers import count_kmers
from seqenh.io.sequences import N, Sequences
from seqenh.progress import progress
from seqenh.settings.features import FoldChangeSettings

RAW_FLOOR = 0.001  # SeqEnhDL's value for a k-mer that no positive holds
ALL_TRAINING_ROWS = 0  # the table for rows that no table has counted
_UNKNOWN_BITS = 32  # a window's N flags ride above its two-bit bases in one int64


class FoldChange(nn.Module):
    """Holds one table per cross-fitting fold after the main one; only the main one is saved.

    A table is the values of all k-mers for each k in turn, then one value for k-mers with an N.
    """

    tables: torch.Tensor

    def __init__(self, settings: FoldChangeSettings, folds: int = 0) -> None:
        super().__init__()
        self.settings = settings
        self.channels, self.trim = len(settings.ks), settings.trim
        self.context = max(settings.ks) // 2  # how far to either side a position's features look
        self.origins = [0, *accumulate(4**k for k in settings.ks)]
        tables = torch.empty(1 + folds, self.origins[-1] + 1)
        tables[:, -1] = 0.0 if settings.scale == "log" else RAW_FLOOR
        self.register_buffer("tables", tables, persistent=False)

    def table(self, channel: int, fold: int = ALL_TRAINING_ROWS) -> torch.Tensor:
        return self.tables[fold, self.origins[channel] : self.origins[channel + 1]]

    def forward(self, codes: torch.Tensor, folds: torch.Tensor | None = None) -> torch.Tensor:
        """(batch, length) codes to (batch, len(ks), length - 2 * trim), by each row's table."""
        widest = max(self.settings.ks)
        before, after = (widest - 1) // 2, widest // 2
        padded = functional.pad(codes, (before, after), value=N).long()
        padded = padded[:, self.trim : padded.shape[1] - self.trim]
        symbols = (padded & 3) | (padded >> 2 << _UNKNOWN_BITS)
        length = symbols.shape[1] - widest + 1
        windows = symbols[:, :length].clone()
        for offset in range(1, widest):
            windows.mul_(4).add_(symbols[:, offset : offset + length])

        entries = []
        for origin, k in zip(self.origins, self.settings.ks, strict=False):
            mask = 4**k - 1
            kmers = (windows >> 2 * (after - k // 2)) & (mask | mask << _UNKNOWN_BITS)
            entries.append(torch.where(kmers > mask, self.origins[-1], kmers + origin))
        index = torch.stack(entries, dim=2)
        if folds is not None:
            index += folds[:, None, None] * self.tables.shape[1]
        return torch.take(self.tables, index).transpose(1, 2)


def _counts(sequences: Sequences, k: int, settings: FoldChangeSettings) -> np.ndarray:
    """Occurrences of the k-mers that are centred on an untrimmed position."""
    left = max(settings.trim - (k - 1) // 2, 0)
    right = max(settings.trim - k // 2, 0)
    lengths = np.maximum(sequences.lengths - left - right, 0)
    core = Sequences(sequences.codes, sequences.starts + left, lengths)
    return count_kmers(core, k, both_strands=settings.merge_strands)


def _values(
    found: np.ndarray, background: np.ndarray, settings: FoldChangeSettings
) -> torch.Tensor:
    in_positives, in_controls = (torch.from_numpy(part).float() for part in (found, background))
    depth = int(found.sum()) / max(int(background.sum()), 1)
    if settings.scale == "log":
        expected = in_controls.mul_(depth).add_(settings.pseudocount)
        return in_positives.add_(settings.pseudocount).div_(expected).log_()
    ratios = in_positives / (in_controls.clamp_(min=1) * depth)
    return torch.where(in_positives > 0, ratios.mul_(1000).add_(0.5).floor_() / 1000, RAW_FLOOR)


def fit_fold_change(
    settings: FoldChangeSettings, dataset: Dataset, controls: Dataset | None, seed: int
) -> tuple[FoldChange, np.ndarray]:
    """The tables, and for each training row the table that it must be encoded with.

    A training positive encoded by a table that counted it is recognisable by that alone, and the
    network learns nothing else. So its table leaves out its fold, which holds its whole group.
    """
    training = dataset.part("train")
    as_published = settings.protocol == "as_published"
    source = dataset if as_published else training
    positives = source.take(source.labels == 1)
    if controls is None:
        background = source.take(source.labels == 0)
    else:
        background = controls.take(np.isin(controls.groups, source.groups))

    folds = 0 if as_published else settings.folds
    groups, counted = np.unique(training.groups), np.unique(positives.groups)
    if len(counted) < 2 and folds:
        raise InputError("cross-fitting needs training positives from two independent groups.")
    # Groups with positives are dealt first, so that every fold gets its share of them.
    rng = np.random.default_rng(seed)
    order = np.concatenate(
        [rng.permutation(counted), rng.permutation(np.setdiff1d(groups, counted))]
    )
    fold_of_group = np.full(dataset.groups.max() + 1, ALL_TRAINING_ROWS)
    if folds:
        fold_of_group[order] = 1 + np.arange(len(order)) % folds

    encoder = FoldChange(settings, folds)
    for channel, k in enumerate(progress(settings.ks, "counting k-mers")):
        totals = [_counts(side.sequences, k, settings) for side in (positives, background)]
        encoder.table(channel).copy_(_values(totals[0], totals[1], settings))
        for fold in range(1, folds + 1):
            found, expected = (
                total
                - _counts(side.sequences.take(fold_of_group[side.groups] == fold), k, settings)
                for total, side in zip(totals, (positives, background), strict=True)
            )
            encoder.table(channel, fold).copy_(_values(found, expected, settings))
    return encoder, fold_of_group[training.groups]
