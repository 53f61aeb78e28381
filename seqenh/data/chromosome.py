"""A chromosome as bit sets, so that a window's GC, repeat share and freedom cost almost nothing."""

from typing import NamedTuple

import numba
import numpy as np

from seqenh.data.windows import GAP
from seqenh.io.genome import Genome
from seqenh.popcount import popcount

_BLOCK = 1 << 20  # a multiple of 64, and small enough to stay in cache
_ZERO, _ONE = np.uint64(0), np.uint64(1)


class Chromosome(NamedTuple):
    """`strong` and `masked` are (words, 2): 64 bases' bits, and how many are set before them."""

    length: int
    strong: np.ndarray  # G or C
    masked: np.ndarray
    blocked: np.ndarray  # (words,) bases that no negative may touch


def load_chromosome(genome: Genome, chrom: str, *, block_repeats: bool) -> Chromosome:
    length = genome.lengths[chrom]
    words = length // 64 + 2
    strong, masked = np.empty((2, words, 2), np.uint64)
    unknown = np.empty(words, np.uint64)
    for start in range(0, 64 * words, _BLOCK):
        codes = genome.read(chrom, min(start, length), min(start + _BLOCK, length))
        if len(codes) < _BLOCK:
            codes = np.append(
                codes, np.zeros(min(64 * words - start, _BLOCK) - len(codes), np.uint8)
            )
        _set_bits(codes.view(np.uint64), start // 64, strong, masked, unknown)
    blocked = masked[:, 0].copy() if block_repeats else np.zeros_like(unknown)
    _block_gaps(unknown, blocked)
    return Chromosome(length, strong, masked, blocked)


@numba.njit(cache=True, inline="always")
def _lowest_bits(eight_codes: np.uint64) -> np.uint8:
    """The lowest bit of each byte, gathered into one byte."""
    bits = eight_codes & np.uint64(0x0101010101010101)
    bits |= bits >> np.uint64(7)
    bits |= bits >> np.uint64(14)
    return np.uint8(bits | bits >> np.uint64(28))


@numba.njit(cache=True, nogil=True)
def _set_bits(
    codes: np.ndarray, first: int, strong: np.ndarray, masked: np.ndarray, unknown: np.ndarray
) -> None:
    """`codes` holds eight to a number. A code's bit 2 means N, and its bit 3 lower case."""
    flags = np.empty((3, len(codes)), np.uint8)
    for index in range(len(codes)):
        eight = codes[index]
        flags[0, index] = _lowest_bits(eight ^ eight >> _ONE)
        flags[1, index] = _lowest_bits(eight >> np.uint64(3))
        flags[2, index] = _lowest_bits(eight >> np.uint64(2))
    words = flags.view(np.uint64)
    for index in range(words.shape[1]):
        at = first + index
        strong[at, 0], masked[at, 0], unknown[at] = (
            words[0, index],
            words[1, index],
            words[2, index],
        )
        strong[at, 1] = strong[at - 1, 1] + popcount(strong[at - 1, 0]) if at else _ZERO
        masked[at, 1] = masked[at - 1, 1] + popcount(masked[at - 1, 0]) if at else _ZERO


@numba.njit(cache=True, inline="always")
def _below(position: int) -> np.uint64:
    return (_ONE << np.uint64(position & 63)) - _ONE


@numba.njit(cache=True, inline="always")
def _count_before(bits: np.ndarray, position: int) -> np.int64:
    word = position >> 6
    return np.int64(bits[word, 1] + popcount(bits[word, 0] & _below(position)))


@numba.njit(cache=True, inline="always")
def share(bits: np.ndarray, start: int, length: int) -> float:
    return (_count_before(bits, start + length) - _count_before(bits, start)) / length


@numba.njit(cache=True, inline="always")
def _part_of_word(word: int, start: int, end: int) -> np.uint64:
    mask = ~_below(start) if word == start >> 6 else ~np.uint64(0)
    return mask & _below(end) if word == end >> 6 else mask


@numba.njit(cache=True)
def is_free(blocked: np.ndarray, start: int, end: int) -> bool:
    for word in range(start >> 6, (end >> 6) + 1):
        if blocked[word] & _part_of_word(word, start, end):
            return False
    return True


@numba.njit(cache=True)
def block(blocked: np.ndarray, start: int, end: int) -> None:
    for word in range(start >> 6, (end >> 6) + 1):
        blocked[word] |= _part_of_word(word, start, end)


@numba.njit(cache=True)
def block_all(blocked: np.ndarray, spans: np.ndarray) -> None:
    for index in range(len(spans)):
        block(blocked, spans[index, 0], spans[index, 1])


@numba.njit(cache=True, nogil=True)
def _block_gaps(unknown: np.ndarray, blocked: np.ndarray) -> None:
    run = 0
    for word in range(len(unknown)):
        if unknown[word] == 0 and run == 0:
            continue
        for bit in range(64):
            if unknown[word] >> np.uint64(bit) & _ONE:
                run += 1
                continue
            if run >= GAP:
                block(blocked, 64 * word + bit - run, 64 * word + bit)
            run = 0
