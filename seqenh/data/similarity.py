"""Finding records that share sequence, on either strand, without comparing all pairs."""

import numba
import numpy as np
import pandas as pd
from scipy import sparse

from seqenh.io.sequences import N, Sequences

WORD = 48  # long enough that most copies of a repeat family share none
# Shares of the shorter record. Grouping costs nothing and removal costs a row, so it takes more.
_RELATED = 0.25
_DUPLICATE = 0.45
_FEWEST_WORDS = 40  # sampled per record of median length
_WORD_BUDGET = 4_000_000  # a set with fewer words than this has all of them compared
_MOST_HOLDERS = 50  # a word in more records than this is a repeat, and links nothing
_PARTS = 8  # the words are searched in this many turns, to spare memory
_BASE_KEYS = np.random.default_rng(0).integers(0, 2**64, 5, dtype=np.uint64)
_COMPLEMENT_KEYS = _BASE_KEYS[[3, 2, 1, 0, 4]]


@numba.njit(cache=True, inline="always")
def _rotate(value: np.uint64, bits: int) -> np.uint64:
    return (value << np.uint64(bits)) | (value >> np.uint64(64 - bits))


@numba.njit(cache=True, parallel=True)
def _sketch(
    codes: np.ndarray, starts: np.ndarray, lengths: np.ndarray, limit: np.uint64, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Strand-neutral hashes: of each record's words that fall below `limit`, and of all of it."""
    words = np.zeros(slots[-1], np.uint64)
    wholes = np.zeros(len(starts), np.uint64)
    multiplier = np.uint64(0x9E3779B97F4A7C15)
    for row in numba.prange(len(starts)):
        sequence = codes[starts[row] : starts[row] + lengths[row]]
        forward = reverse = whole_forward = whole_reverse = np.uint64(0)
        slot, known = slots[row], 0
        for index in range(len(sequence)):
            code = sequence[index]
            mirrored = sequence[len(sequence) - 1 - index]
            whole_forward = _rotate(whole_forward, 23) * multiplier + _BASE_KEYS[code]
            whole_reverse = _rotate(whole_reverse, 23) * multiplier + _COMPLEMENT_KEYS[mirrored]
            forward = _rotate(forward, 1) ^ _BASE_KEYS[code]
            reverse = _rotate(reverse, 63) ^ _rotate(_COMPLEMENT_KEYS[code], WORD - 1)
            if index >= WORD:
                leaving = sequence[index - WORD]
                forward ^= _rotate(_BASE_KEYS[leaving], WORD)
                reverse ^= _rotate(_COMPLEMENT_KEYS[leaving], 63)
            known = 0 if code == N else known + 1
            word = (forward + reverse) * multiplier
            if word < limit and known >= WORD and slot < slots[row + 1]:
                words[slot] = word
                slot += 1
        wholes[row] = min(whole_forward, whole_reverse)
    return words, wholes


def _repeated(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the words that occur more than once stand, and a number for each such word."""
    found = []
    for part in range(_PARTS):
        places = np.flatnonzero((words.view(np.uint8)[::8] % _PARTS == part) & (words != 0))
        own = words[places]
        ordered = np.sort(own)
        twice = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
        found.append(places[pd.Index(twice).get_indexer(own) >= 0])
    places = np.concatenate(found)
    return places, pd.factorize(words[places])[0]


def _compare(sequences: Sequences, share: float) -> tuple[np.ndarray, np.ndarray]:
    """(pairs, 2) rows with `share` of the shorter in common, and each row's first equal row."""
    lengths = sequences.lengths
    rate = _FEWEST_WORDS / max(float(np.median(lengths)) - WORD, 1)
    rate = min(max(rate, _WORD_BUDGET / max(lengths.sum(), 1)), 0.9999)
    room = np.minimum(lengths, (1.5 * rate * lengths).astype(np.int64) + 8)
    slots = np.concatenate([[0], np.cumsum(room)])
    words, wholes = _sketch(
        sequences.codes, sequences.starts, lengths, np.uint64(rate * 2.0**64), slots
    )

    places, word_numbers = _repeated(words)
    holders = np.searchsorted(slots, places, "right") - 1
    holds = sparse.csc_array(
        (np.ones(len(places), np.int32), (holders, word_numbers)),
        shape=(len(sequences), word_numbers.max(initial=0) + 1),
    ).sign()
    holds = holds[:, holds.sum(axis=0) <= _MOST_HOLDERS]
    votes = sparse.triu(holds @ holds.T, k=1, format="coo")
    shorter = np.minimum(lengths[votes.row], lengths[votes.col])
    close = (votes.data >= 2) & (votes.data / rate + WORD - 1 >= share * shorter)

    _, first, copy_of = np.unique(wholes, return_index=True, return_inverse=True)
    return np.c_[votes.row[close], votes.col[close]], first[copy_of]


def related_pairs(sequences: Sequences) -> np.ndarray:
    """(pairs, 2) rows that link all records which are equal or have a long stretch in common."""
    pairs, first_equal = _compare(sequences, _RELATED)
    return np.concatenate([pairs, np.c_[np.arange(len(sequences)), first_equal]])


def repeats_a_higher_rank(sequences: Sequences, ranks: np.ndarray) -> np.ndarray:
    """Whether each record is largely or wholly the same as one of a higher rank."""
    pairs, first_equal = _compare(sequences, _DUPLICATE)
    highest = ranks.copy()
    np.maximum.at(highest, first_equal, ranks)
    highest = highest[first_equal]
    np.maximum.at(highest, pairs.ravel(), ranks[pairs[:, ::-1].ravel()])
    return highest > ranks
