"""Finding the rows of one dataset that repeat rows of another, by coordinates or by sequence."""

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.data.intervals import overlaps
from seqenh.data.similarity import repeats_a_higher_rank
from seqenh.io.contigs import plain_name
from seqenh.io.sequences import Sequences, reverse_complement

_PROBE = 20  # bases that two overlapping rows of one assembly must have in common
_PROBED_PAIRS = 200


def _located(dataset: Dataset) -> list[pd.DataFrame]:
    """The spans of each pooled source, indexed by row."""
    table = dataset.table[dataset.table["chrom"].notna()]
    spans = table[["start", "end"]].astype(np.int64).assign(chrom=table["chrom"].map(plain_name))
    if "source" in table:
        return [part for _, part in spans.groupby(table["source"].fillna(""))]
    return [spans] if len(spans) else []


def _other_assembly(
    spans: pd.DataFrame, own: Sequences, other_spans: pd.DataFrame, others: Sequences
) -> bool:
    """Whether rows that share coordinates plainly differ in their bases there."""
    pairs = pd.merge_asof(
        spans.reset_index(names="row").assign(at=lambda t: t["end"] - _PROBE).sort_values("at"),
        other_spans.reset_index(names="row").assign(at=lambda t: t["start"]).sort_values("at"),
        on="at",
        by="chrom",
    ).dropna()
    agreements = []
    for pair in pairs.itertuples():
        first, last = max(pair.start_x, pair.start_y), min(pair.end_x, pair.end_y)
        bases, theirs = own[pair.row_x], others[int(pair.row_y)]
        is_exact = (len(bases), len(theirs)) == (
            pair.end_x - pair.start_x,
            pair.end_y - pair.start_y,
        )
        if last - first < _PROBE or not is_exact:
            continue
        at = int((first + last - _PROBE) // 2 - pair.start_x)
        # Either record may hold the reverse strand.
        probes = (
            strand[at : at + _PROBE].tobytes() for strand in (bases, reverse_complement(bases))
        )
        text = theirs.tobytes() + reverse_complement(theirs).tobytes()
        agreements.append(any(probe in text for probe in probes))
        if len(agreements) == _PROBED_PAIRS:
            break
    return bool(agreements) and bool(np.mean(agreements) < 0.25)


def shares_sequence(rows: Sequences, others: Sequences) -> np.ndarray:
    if not len(rows) or not len(others):
        return np.zeros(len(rows), bool)
    ranks = np.repeat([0, 1], [len(rows), len(others)])
    return repeats_a_higher_rank(Sequences.join([rows, others]), ranks)[: len(rows)]


def repeats(rows: Dataset, others: Dataset) -> np.ndarray:
    """Whether each row repeats one of `others`. Another assembly's coordinates do not count."""
    found = shares_sequence(rows.sequences, others.sequences)
    for spans in _located(rows):
        for other_spans in _located(others):
            met = spans[overlaps(spans, other_spans)]
            if len(met) and not _other_assembly(met, rows.sequences, other_spans, others.sequences):
                found[met.index] = True
    return found


def without_repeats_of(
    dataset: Dataset, others: Dataset, splits: list[str], reason: str
) -> Dataset:
    """The dataset without those rows of `splits` that repeat one of `others`."""
    unwanted = dataset.table["split"].isin(splits).to_numpy(copy=True)
    unwanted[unwanted] = repeats(dataset.take(unwanted), others)
    return dataset.drop(unwanted, reason)
