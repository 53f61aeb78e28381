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
def _words(spans: Spans, row: int, spelling: Spelling) -> tuple[np.ndarray, np.ndarray]:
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
            for index in np.flatnonzero(sequence >= N):
                found[max(index - length - gap + 1, 0) : index + 1] = (gaps + 1) * size
    middle = count // 2
    for index in range(max(middle - len(profile) + 1, 0), min(middle + len(profile), count)):
        weights[index] = profile[abs(index - middle)]
    return words, weights


@_inlined
def _add(spans: Spans, row: int, spelling: Spelling, amount: np.float32, table: np.ndarray) -> None:
    words, weights = _words(spans, row, spelling)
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
        words, weights = _words(spans, row, spelling)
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
        words[place], weights[place] = _words(spans, row, spelling)


@numba.extending.intrinsic
def _popcount(context, value):  # type: ignore[no-untyped-def]
    """At the value's own width: numba would widen it to 64 bits, a quarter of the lanes."""
    return value(value), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@numba.njit(cache=True)
def _bit_planes(words: np.ndarray, length: int) -> np.ndarray:
    """(2, 2, words): the low and the high bits of each word's bases, for either strand."""
    planes = np.zeros((2, 2, len(words)), np.uint16)
    for place in range(length):
        for bit in range(2):
            forward, reverse = planes[0, bit], planes[1, bit]
            for index in range(len(words)):
                value = words[index] >> (2 * place + bit) & 1
                forward[index] |= value << place
                reverse[index] |= (1 - value) << (length - 1 - place)
    return planes


@_parallel
def sum_word_pairs(
    spans: Spans, spelling: Spelling, by_distance: np.ndarray, strands: int
) -> np.ndarray:
    """Each sequence's kernel with itself, from the distances between all pairs of its words."""
    sums, near = np.zeros(len(spans.starts)), np.uint16(len(by_distance))
    for row in numba.prange(len(sums)):
        words, weights = _words(spans, row, spelling)
        known = words < 4**spelling.length
        planes, weights = _bit_planes(words[known], spelling.length), weights[known]
        # Few pairs are near. One vectorised pass marks them, and a second skips 32 at a time.
        marks = np.zeros(len(weights) // 32 * 32 + 32, np.uint8)
        runs, total = marks.view(np.uint64), 0.0
        for strand in range(strands):
            marks[:] = 0
            lows, highs = planes[strand, 0], planes[strand, 1]
            for one in range(len(weights)):
                low, high = planes[0, 0, one], planes[0, 1, one]
                # Whole vectors, as far as there are words; the marks past `one` are not read.
                for other in range(min((one | 63) + 1, len(weights))):
                    distance = _popcount(np.uint16((low ^ lows[other]) | (high ^ highs[other])))
                    marks[other] = np.uint8(distance + 1) if distance < near else np.uint8(0)
                found = 0.0
                for run in range(0, one // 8 + 1, 4):
                    if runs[run] | runs[run + 1] | runs[run + 2] | runs[run + 3]:
                        for part in range(run, run + 4):
                            bits = runs[part]
                            while bits:
                                byte = _popcount(~bits & (bits - np.uint64(1))) >> np.uint64(3)
                                bits &= ~(np.uint64(255) << (byte << np.uint64(3)))
                                mate = 8 * part + np.int64(byte)
                                times = (mate < one) + (mate <= one)
                                found += times * by_distance[marks[mate] - 1] * weights[mate]
                total += found * weights[one]
        sums[row] = total
    return sums
