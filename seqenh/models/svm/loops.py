"""CPU loops over the words of many sequences.

A word is `length` bases as a number. With `gaps`, its halves may also lie up to that many bases
apart, and each spacing has its own range of numbers. Words that span an N all get the one number
past the last, so tables have a spare entry and no loop needs a branch.
"""

from typing import NamedTuple

import numba
import numpy as np

from seqenh.io.sequences import N

_inlined = numba.njit(cache=True, fastmath=True, inline="always")
_parallel = numba.njit(cache=True, fastmath=True, parallel=True)


class Spelling(NamedTuple):
    length: int
    gaps: int
    profile: np.ndarray  # a word's weight by its distance from the middle; the last entry goes on


class Spans(NamedTuple):
    codes: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray


@numba.njit(cache=True)
def words_of(spans: Spans, row: int, spelling: Spelling) -> tuple[np.ndarray, np.ndarray]:
    """One sequence's words and their weights."""
    length, gaps, profile = spelling
    sequence = spans.codes[spans.starts[row] : spans.starts[row] + spans.lengths[row]]
    count, size = max(len(sequence) - length + 1, 0), 4**length
    words = np.full((gaps + 1) * count, (gaps + 1) * size, np.uint32)
    weights = np.full(len(words), profile[-1], np.float32)
    for gap in range(gaps + 1):
        found = words[gap * count : max((gap + 1) * count - gap, 0)][: max(count - gap, 0)]
        found[:] = gap
        for place in range(length):
            bases = sequence[place + (gap if 2 * place >= length else 0) :]
            for index in range(len(found)):
                found[index] = np.uint32(found[index] << 2) | (bases[index] & 3)
        if count and sequence.max() >= N:
            for at in np.flatnonzero(sequence >= N):
                found[max(at - length - gap + 1, 0) : at + 1] = (gaps + 1) * size
    middle = count // 2
    for index in range(max(middle - len(profile) + 1, 0), min(middle + len(profile), count)):
        weights[index] = profile[abs(index - middle)]
    return words, weights


@_inlined
def _add(spans: Spans, row: int, spelling: Spelling, amount: np.float32, table: np.ndarray) -> None:
    words, weights = words_of(spans, row, spelling)
    for index in range(len(words)):
        table[words[index]] += amount * weights[index]


@_parallel
def scatter(spans: Spans, spelling: Spelling, amounts: np.ndarray, tables: np.ndarray) -> None:
    """Add each sequence's amount to its words. `tables` has one row for each thread."""
    for thread in numba.prange(len(tables)):
        tables[thread] = 0
        for row in range(thread, len(amounts), len(tables)):
            if amounts[row] != 0:
                _add(spans, row, spelling, np.float32(amounts[row]), tables[thread])


@_parallel
def count_words(spans: Spans, spelling: Spelling, tables: np.ndarray) -> None:
    """Add each sequence's words to its own row of `tables`."""
    for row in numba.prange(len(tables)):
        _add(spans, row, spelling, np.float32(1), tables[row])


@_parallel
def gather(spans: Spans, spelling: Spelling, table: np.ndarray) -> np.ndarray:
    """The sum of the table over each sequence's words."""
    sums = np.empty(len(spans.starts))
    for row in numba.prange(len(sums)):
        words, weights = words_of(spans, row, spelling)
        total = 0.0
        for index in range(len(words)):
            total += table[words[index]] * weights[index]
        sums[row] = total
    return sums


@_parallel
def list_words(
    spans: Spans, spelling: Spelling, offsets: np.ndarray, words: np.ndarray, weights: np.ndarray
) -> None:
    for row in numba.prange(len(spans.starts)):
        place = slice(offsets[row], offsets[row + 1])
        words[place], weights[place] = words_of(spans, row, spelling)
