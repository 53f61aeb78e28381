"""Dividing rows among splits: by chromosome, by long block, or by group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.data.groups import footprints, position_groups
from seqenh.data.intervals import hulls
from seqenh.errors import InputError, examples
from seqenh.io.contigs import map_names
from seqenh.settings.data import SplitSettings

Shares = dict[str, float]

_BLOCKS = 50  # how many to aim for, each with as many rows as the next
_WORST_CHROMOSOME_MISFIT = 0.5  # how far from its share a split of whole chromosomes may be
_FAR_END = 1 << 41


@dataclass(frozen=True)
class Partition:
    """Each row's split, and the spans (chrom, start, end, split) that its negatives may use."""

    splits: np.ndarray
    territory: pd.DataFrame | None  # None: anywhere on the row's chromosome
    note: str


def holdout_shares(settings: SplitSettings) -> Shares:
    shares = {"test": settings.test, "val": settings.val}
    shares["train"] = 1 - settings.val - settings.test
    return {split: share for split, share in shares.items() if share > 0}


def deal(
    units: np.ndarray, labels: np.ndarray, shares: Shares, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """A split for each row, such that units stay whole and each class is divided by `shares`.

    Also returns the misfit: the largest relative error in any split's count of either class.
    """
    _, units = np.unique(units, return_inverse=True)
    counts = np.stack([np.bincount(units, labels == label) for label in np.unique(labels)], axis=1)
    wanted = np.array(list(shares.values())) / sum(shares.values())
    classes_held = (counts > 0) @ (1 + np.arange(counts.shape[1]))
    strata = [np.flatnonzero(classes_held == held) for held in np.unique(classes_held)]

    best, least = np.zeros(len(counts), np.int64), np.inf
    # A few large units need many deals to fall evenly; many small ones need one.
    for _ in range(int(np.clip(20_000 // len(counts), 1, 400))):
        dealt = np.empty(len(counts), np.int64)
        for stratum in strata:
            order = rng.permutation(stratum)
            sizes = counts[order].sum(axis=1)
            middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
            dealt[order] = np.searchsorted(np.cumsum(wanted)[:-1], middles)
        got = np.stack([np.bincount(dealt, column, len(wanted)) for column in counts.T], axis=1)
        misfit = np.abs(got / counts.sum(axis=0) / wanted[:, None] - 1).max()
        if misfit < least:
            best, least = dealt, misfit
    return np.array(list(shares), dtype=object)[best[units]], least


def _blocks(table: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's block, and the blocks' spans. They tile the chromosomes and cut no group."""
    groups = position_groups(table)
    spans = hulls(footprints(table), groups).assign(rows=np.bincount(groups))
    spans = spans.sort_values(["chrom", "start"])
    by_chrom = spans.groupby("chrom")["rows"]
    totals = by_chrom.transform("sum")
    pieces = np.maximum(np.round(totals / len(table) * _BLOCKS), 1)
    spans["piece"] = (by_chrom.cumsum() - spans["rows"]) * pieces // totals
    spans["block"] = spans.groupby(["chrom", "piece"]).ngroup()

    blocks = hulls(spans, spans["block"].to_numpy())
    neighbours = blocks.groupby("chrom")
    starts = ((neighbours["end"].shift(1) + blocks["start"]) // 2).fillna(0)
    ends = ((blocks["end"] + neighbours["start"].shift(-1)) // 2).fillna(_FAR_END)
    blocks = blocks.assign(start=starts.astype(np.int64), end=ends.astype(np.int64))
    return spans["block"].sort_index().to_numpy()[groups], blocks


def _whole_chromosomes(table: pd.DataFrame, splits: np.ndarray) -> pd.DataFrame:
    spans = pd.DataFrame({"chrom": table["chrom"].to_numpy(), "split": splits}).drop_duplicates()
    return spans.assign(start=0, end=_FAR_END)


def _by_position(table: pd.DataFrame, shares: Shares, rng: np.random.Generator) -> Partition:
    labels = table["label"].to_numpy()
    splits, misfit = deal(pd.factorize(table["chrom"])[0], labels, shares, rng)
    if misfit <= _WORST_CHROMOSOME_MISFIT:
        return Partition(splits, _whole_chromosomes(table, splits), "Split by whole chromosomes.")
    row_blocks, blocks = _blocks(table)
    splits, _ = deal(row_blocks, labels, shares, rng)
    blocks["split"] = pd.Series(splits).groupby(row_blocks).first()
    note = f"Split into {len(blocks)} long blocks, as the chromosomes are too few or uneven."
    return Partition(splits, blocks, note)


def _named_chromosomes(table: pd.DataFrame, settings: SplitSettings) -> pd.Series:
    """The split of each row on a chromosome that the user set aside."""
    chosen: dict[str, str] = {}
    present = table["chrom"].dropna().unique()
    for split, names in {"val": settings.val_chroms, "test": settings.test_chroms}.items():
        if names and table["chrom"].isna().any():
            raise InputError(f"split.{split}_chroms needs chrom:start-end in every record's name.")
        spelling = map_names(names, present)
        for name in names:
            if name not in spelling:
                raise InputError(
                    f"split.{split}_chroms names {name!r}, but the data lies on "
                    f"{examples(present, 30)}."
                )
            if chosen.setdefault(spelling[name], split) != split:
                raise InputError(f"{name} is in both split.val_chroms and split.test_chroms.")
    return table["chrom"].map(chosen)


def partition(
    dataset: Dataset, settings: SplitSettings, shares: Shares, rng: np.random.Generator
) -> Partition:
    """Split the rows that have no split yet. `shares` of splits already filled are passed over."""
    table = dataset.table
    named = _named_chromosomes(table, settings)
    splits = table["split"].fillna(named).to_numpy(object, copy=True)
    free = pd.isna(splits)
    open_shares = {name: share for name, share in shares.items() if name not in set(splits[~free])}
    if "train" in open_shares:
        open_shares["train"] += 1 - sum(open_shares.values())
    if not free.any():
        raise InputError("the chromosomes set aside hold every row, so none is left to train on.")

    rest = table[free].reset_index(drop=True)
    if settings.method == "random" or rest["chrom"].isna().any():
        splits[free], _ = deal(rest["group"].to_numpy(), rest["label"].to_numpy(), open_shares, rng)
        return Partition(splits, None, "Split at random, with related rows kept together.")
    placed = _by_position(rest, open_shares, rng)
    splits[free] = placed.splits
    set_aside = _whole_chromosomes(table[named.notna()], named.dropna().to_numpy())
    return Partition(splits, pd.concat([placed.territory, set_aside]), placed.note)


def check_classes(dataset: Dataset, splits: set[str]) -> None:
    """Refuse a dataset in which any of `splits` could not be learned from or scored."""
    for split in sorted(splits):
        labels = dataset.part(split).labels
        positives, negatives = int(labels.sum()), int((labels == 0).sum())
        if not positives or not negatives:
            raise InputError(
                f"the {split} split has {positives} positives and {negatives} negatives (of "
                f"{len(dataset):,} rows in {len(set(dataset.groups)):,} independent groups), but "
                "needs both. Bring more regions, hold out a larger share, or use split=random."
            )
