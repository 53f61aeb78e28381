"""Negatives made by shuffling positives while keeping every dinucleotide count."""

import numba
import numpy as np

from seqenh.data.dataset import Dataset, described
from seqenh.data.negatives import counts_for_ratio, negatives_for
from seqenh.io.sequences import Sequences


@numba.njit(cache=True)
def _shuffle_in_place(sequence: np.ndarray, rng: np.random.Generator) -> None:
    """A uniformly random Eulerian walk over the graph of neighbouring bases."""
    degree = np.zeros(5, np.int64)
    successors = np.empty((5, len(sequence)), np.uint8)
    for index in range(len(sequence) - 1):
        base = sequence[index]
        successors[base, degree[base]] = sequence[index + 1]
        degree[base] += 1

    # The walk uses every edge if the last exits form a tree into the final base (Wilson's method).
    final = sequence[-1]
    in_tree = degree == 0
    in_tree[final] = True
    last_exit = np.zeros(5, np.int64)
    for origin in range(5):
        base = origin
        while not in_tree[base]:
            last_exit[base] = int(rng.random() * degree[base])
            base = successors[base, last_exit[base]]
        base = origin
        while not in_tree[base]:
            in_tree[base] = True
            base = successors[base, last_exit[base]]

    for base in range(5):
        exits = successors[base]
        for slot in range(degree[base] - 1, 0, -1):
            is_last_exit = base != final and slot == degree[base] - 1
            other = last_exit[base] if is_last_exit else int(rng.random() * (slot + 1))
            exits[slot], exits[other] = exits[other], exits[slot]

    degree[:] = 0
    for index in range(1, len(sequence)):
        base = sequence[index - 1]
        sequence[index] = successors[base, degree[base]]
        degree[base] += 1


@numba.njit(cache=True)
def _shuffle_each(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, rng: np.random.Generator
) -> None:
    for row in range(len(starts)):
        if lengths[row] > 2:
            _shuffle_in_place(codes[starts[row] : starts[row] + lengths[row]], rng)


def dinucleotide_shuffle(sequences: Sequences, rng: np.random.Generator) -> Sequences:
    shuffled = Sequences.join([sequences])
    _shuffle_each(shuffled.codes, shuffled.starts, shuffled.lengths, rng)
    return shuffled


def with_shuffled_negatives(positives: Dataset, ratio: float, rng: np.random.Generator) -> Dataset:
    counts = counts_for_ratio(len(positives), ratio, rng)
    sources = positives.take(np.repeat(np.arange(len(positives)), counts))
    turns = sources.table.groupby("id").cumcount() + 1
    table = negatives_for(sources.table).assign(
        name=sources.table["name"] + "_shuffle" + turns.astype(str),
        chrom=None,
        start=None,
        end=None,
    )
    shuffles = described(table, dinucleotide_shuffle(sources.sequences, rng), soft_masked=False)
    return Dataset.join([positives, shuffles])
