"""CPU loops over pairs of words, which give a sequence's norm under a kernel without gaps."""

from typing import NamedTuple

import numba
import numpy as np

from seqenh.models.svm.loops import Spans, Spelling, words_of
from seqenh.popcount import popcount

_compiled = numba.njit(cache=True, fastmath=True)
_parallel = numba.njit(cache=True, fastmath=True, parallel=True)
_SPARE = 64  # entries past the last word, so that loops can run over whole vectors


class Kernel(NamedTuple):
    spelling: Spelling
    by_distance: np.ndarray
    strands: int


@_compiled
def _bit_planes(words: np.ndarray, length: int) -> np.ndarray:
    """(2, 2, words): the low and the high bits of each word's bases, for either strand."""
    planes = np.zeros((2, 2, len(words) + _SPARE), np.uint16)
    for place in range(length):
        for bit in range(2):
            forward, reverse = planes[0, bit], planes[1, bit]
            for index in range(len(words)):
                value = words[index] >> (2 * place + bit) & 1
                forward[index] |= value << place
                reverse[index] |= (1 - value) << (length - 1 - place)
    return planes


@_compiled
def _scratch(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    marks = np.zeros(size // _SPARE * _SPARE + _SPARE, np.uint8)
    return marks, marks.view(np.uint64), np.empty(2 * size, np.int64), np.empty(2 * size)


@numba.njit(cache=True, fastmath=True, inline="always")
def _find_near(
    word: np.ndarray, planes: np.ndarray, first: int, last: int, kernel: Kernel, scratch: tuple
) -> int:
    """List the words from `first` to `last` that are near `word`, with their kernel values.

    Few are near. One vectorised pass marks them, and a second skips 32 marks at a time.
    """
    marks, runs, mates, values = scratch
    low = word[0]
    high = word[1]
    near = np.uint16(len(kernel.by_distance))
    count = last - first + 1
    found = 0
    for strand in range(kernel.strands):
        lows, highs = planes[strand, 0, first:], planes[strand, 1, first:]
        for other in range(((count - 1) | (_SPARE - 1)) + 1):
            distance = popcount(np.uint16((low ^ lows[other]) | (high ^ highs[other])))
            marks[other] = np.uint8(distance + 1) if distance < near else np.uint8(0)
        for run in range(0, (count + 7) // 8, 4):
            if runs[run] | runs[run + 1] | runs[run + 2] | runs[run + 3]:
                for part in range(run, run + 4):
                    bits = runs[part]
                    while bits:
                        byte = popcount(~bits & (bits - np.uint64(1))) >> np.uint64(3)
                        bits &= ~(np.uint64(255) << (byte << np.uint64(3)))
                        mate = 8 * part + np.int64(byte)
                        if mate < count:
                            mates[found] = first + mate
                            values[found] = kernel.by_distance[marks[mate] - 1]
                            found += 1
    return found


@_compiled
def _listed(
    spans: Spans, row: int, spelling: Spelling
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Words, their planes, and their weights, which are zero for words that span an N."""
    words, weights = words_of(spans, row, spelling)
    weights[words >= 4**spelling.length] = 0
    return words, _bit_planes(words, spelling.length), weights


@_compiled
def _product(
    planes: np.ndarray, weights: np.ndarray, other_planes: np.ndarray, other_weights: np.ndarray,
    kernel: Kernel, scratch: tuple, same: bool,
) -> float:  # fmt: skip
    """The kernel of two lists of words. Half the pairs will do if they are the `same`."""
    total, (_, _, mates, values) = 0.0, scratch
    for one in range(len(weights)):
        if weights[one] != 0:
            last = one if same else len(other_weights) - 1
            for pair in range(
                _find_near(planes[0, :, one], other_planes, 0, last, kernel, scratch)
            ):
                times = 2 if same and mates[pair] < one else 1
                total += times * values[pair] * weights[one] * other_weights[mates[pair]]
    return total


@_parallel
def squared_norms(
    spans: Spans, spelling: Spelling, by_distance: np.ndarray, strands: int
) -> np.ndarray:
    squares = np.zeros(len(spans.starts))
    for row in numba.prange(len(squares)):
        _, planes, weights = _listed(spans, row, spelling)
        kernel = Kernel(spelling, by_distance, strands)
        squares[row] = _product(
            planes, weights, planes, weights, kernel, _scratch(len(weights)), True
        )
    return squares


@_compiled
def _slide(
    spans: Spans,
    row: int,
    kernel: Kernel,
    table: np.ndarray,
    profile: np.ndarray,
    stride: int,
    out: np.ndarray,
) -> None:
    words, planes, known = _listed(spans, row, kernel.spelling)
    size, is_flat = len(profile), profile.min() == 1
    count, scratch = (len(words) - size) // stride + 1, _scratch(size)
    squares = np.zeros(count)
    steps = np.zeros(count + 1)
    (_, _, mates, values) = scratch
    for one in range(len(words)):
        if not known[one]:
            continue
        earliest = max(one - size + 1, 0)
        first = -(-earliest // stride)
        for pair in range(_find_near(planes[0, :, one], planes, earliest, one, kernel, scratch)):
            mate = mates[pair]
            value = (1 + (mate < one)) * values[pair] * known[mate]
            last = min(mate // stride, count - 1)
            if is_flat and first <= last:  # the pair counts alike in every window that holds it
                steps[first] += value
                steps[last + 1] -= value
            else:
                for window in range(first, last + 1):
                    squares[window] += (
                        value * profile[one - window * stride] * profile[mate - window * stride]
                    )
    squares += np.cumsum(steps)[:count]
    weights = table[words]
    for window in range(count):
        own, total = weights[window * stride : window * stride + size], 0.0
        for index in range(size):
            total += own[index] * profile[index]
        out[window] = total / np.sqrt(squares[window]) if squares[window] > 1e-6 else 0.0


@_parallel
def sliding_scores(
    spans: Spans, spelling: Spelling, by_distance: np.ndarray, strands: int,
    table: np.ndarray, profile: np.ndarray, stride: int, out: np.ndarray,
) -> None:  # fmt: skip
    """Fill each row of `out` with its span's windows. `profile` weighs the words of one window."""
    for row in numba.prange(len(out)):
        _slide(spans, row, Kernel(spelling, by_distance, strands), table, profile, stride, out[row])


@_compiled
def _mutate(
    sequence: Spans, kernel: Kernel, table: np.ndarray, first: int, step: int, out: np.ndarray
) -> None:
    spelling, length = kernel.spelling, kernel.spelling.length
    words, planes, weights = _listed(sequence, 0, spelling)
    profile = words_of(sequence, 0, spelling)[1]
    scratch = _scratch(max(len(words), 2 * length))
    total = (table[words].astype(np.float64) * weights).sum()
    square = _product(planes, weights, planes, weights, kernel, scratch, True)
    for position in range(first, len(out), step):
        start, end = max(position - length + 1, 0), min(position + 1, len(words))
        piece = sequence.codes[start : end + length - 1].copy()
        spans = Spans(piece, np.zeros(1, np.int64), np.full(1, len(piece), np.int64))
        for base in range(4):
            piece[position - start] = base
            new = words_of(spans, 0, spelling)[0]
            gained = np.where(new < 4**length, profile[start:end], np.float32(0))
            # The change is the new words less the old ones.
            changed = np.concatenate((new, words[start:end]))
            by = np.concatenate((gained, -weights[start:end]))
            own = _bit_planes(changed, length)
            mutant = square + 2 * _product(own, by, planes, weights, kernel, scratch, False)
            mutant += _product(own, by, own, by, kernel, scratch, True)
            out[position, base] = (total + (table[changed] * by).sum()) / np.sqrt(
                max(mutant, 1e-12)
            )


@_parallel
def mutant_scores(
    sequence: Spans,
    spelling: Spelling,
    by_distance: np.ndarray,
    strands: int,
    table: np.ndarray,
    threads: int,
) -> np.ndarray:
    """(length, 4) scores of the one sequence with each base at each position."""
    out = np.empty((len(sequence.codes), 4))
    for thread in numba.prange(threads):
        _mutate(
            sequence, Kernel(spelling, by_distance, strands), table, np.int64(thread), threads, out
        )
    return out
