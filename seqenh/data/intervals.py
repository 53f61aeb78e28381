"""Overlaps between tables of chrom, start and end (0-based, half-open)."""

import numpy as np
import pandas as pd

_CHROM_STRIDE = 1 << 42  # past any coordinate, so chromosomes can lie end to end on one axis


def _on_one_axis(spans: pd.DataFrame, chroms: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    origins = chroms.get_indexer(spans["chrom"]).astype(np.int64) * _CHROM_STRIDE
    return origins + spans["start"].to_numpy(np.int64), origins + spans["end"].to_numpy(np.int64)


def overlaps(spans: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Whether each of `spans` shares a base with any of `others`."""
    chroms = pd.Index(others["chrom"].unique())
    starts, ends = _on_one_axis(spans, chroms)
    other_starts, other_ends = _on_one_axis(others, chroms)
    order = np.argsort(other_starts)
    reach = np.concatenate([[np.iinfo(np.int64).min], np.maximum.accumulate(other_ends[order])])
    return reach[np.searchsorted(other_starts[order], ends)] > starts


def clusters(spans: pd.DataFrame, *, touching: bool = False) -> np.ndarray:
    """A number for each span, shared by those joined by a chain of overlaps (or of contacts)."""
    starts, ends = _on_one_axis(spans, pd.Index(spans["chrom"].unique()))
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order]) + touching
    numbers = np.zeros(len(spans), np.int64)
    numbers[order[1:]] = np.cumsum(starts[order[1:]] >= reach[:-1])
    return numbers


def hulls(spans: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    """The span that covers all rows of each number, indexed by that number."""
    return spans.groupby(numbers).agg(
        chrom=("chrom", "first"), start=("start", "min"), end=("end", "max")
    )
