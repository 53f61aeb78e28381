"""Which rows are one piece of evidence, and keeping such rows out of each other's splits."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from seqenh.data.dataset import Dataset
from seqenh.data.intervals import clusters, overlaps
from seqenh.data.similarity import related_pairs, repeats_a_higher_rank


def footprints(table: pd.DataFrame) -> pd.DataFrame:
    """For rows with coordinates, the span of the window and the region that it was cut from."""
    located = table[table["chrom"].notna()]
    return pd.DataFrame(
        {
            "chrom": located["chrom"],
            "start": np.minimum(located["start"], located.get("source_start", located["start"])),
            "end": np.maximum(located["end"], located.get("source_end", located["end"])),
        }
    )


def chains(rows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Pairs that link all rows with the same number."""
    _, first, which = np.unique(numbers, return_index=True, return_inverse=True)
    return np.c_[rows, rows[first[which]]]


def components(size: int, pairs: np.ndarray) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(np.int64)


def _position_pairs(table: pd.DataFrame) -> np.ndarray:
    spans = footprints(table)
    # Enhancers that touch are pieces of one, as segmentations cut them.
    positives = spans[table.loc[spans.index, "label"] == 1]
    return np.concatenate(
        [
            chains(spans.index.to_numpy(), clusters(spans)),
            chains(positives.index.to_numpy(), clusters(positives, touching=True)),
        ]
    )


def position_groups(table: pd.DataFrame) -> np.ndarray:
    """A number for each row, shared by those that overlap or are cut from one enhancer."""
    return components(len(table), _position_pairs(table))


def grouped(dataset: Dataset) -> Dataset:
    """With rows grouped by position and by shared sequence."""
    pairs = [_position_pairs(dataset.table), related_pairs(dataset.sequences)]
    return dataset.assign(group=components(len(dataset), np.concatenate(pairs)))


def without_leaks(dataset: Dataset) -> Dataset:
    """Remove one of any two rows that repeat each other from different splits.

    A drawn negative gives way to a row of the user's, and otherwise train to val to test. A
    dropped positive takes its negatives along, so the classes stay matched.
    """
    table = dataset.table
    drawn = (table["drawn_for"] >= 0).to_numpy()
    order = table["split"].replace({"train": "0", "val": "1", "test": "2"})
    ranks = pd.factorize(order, sort=True)[0]
    ranks = np.where(drawn, ranks, ranks + ranks.max() + 1)
    leaking = repeats_a_higher_rank(dataset.sequences, ranks)

    # Drawn windows overlap nothing, but the user's own train and test files may.
    given = table[table["chrom"].notna() & ~drawn]
    given_ranks = ranks[given.index]
    for rank in np.unique(given_ranks)[:-1]:
        own, above = given[given_ranks == rank], given[given_ranks > rank]
        leaking[own.index[overlaps(own, above)]] = True

    orphaned = table["drawn_for"].isin(table.loc[leaking, "id"]).to_numpy()
    if repeats := int((leaking & drawn).sum()):
        dataset = dataset.noting(f"Drawn negatives left out as copies of other rows: {repeats:,}.")
    kept = ~(drawn & (leaking | orphaned))
    return dataset.take(kept).drop(leaking[kept], "shares sequence with a held-out row")
