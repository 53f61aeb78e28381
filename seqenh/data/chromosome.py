"""A chromosome as bit sets, so that a window's GC, repeat share and freedom cost almost nothing."""

from typing import NamedTuple

import numba
import numpy as np

from seqenh.data.windows import GAP
from seqenh.io.genome import Genome
from seqenh.io.sequences import SOFT_MASK, N

_BLOCK = 1 << 20  # a multiple of 64, and small enough to stay in cache
_ONE = np.uint64(1)


class Chromosome(NamedTuple):
    """`strong` and `masked` are (words, 2): 64 bases' bits, and how many are set before them."""

    length: int
    strong: np.ndarray  # G or C
    masked: np.ndarray
    blocked: np.ndarray  # (words,) bases that no negative may touch


def _with_counts(bits: np.ndarray) -> np.ndarray:
    counts = np.bitwise_count(bits)
    return np.stack([bits, np.cumsum(counts, dtype=np.uint64) - counts], axis=1)


def load_chromosome(genome: Genome, chrom: str, *, block_repeats: bool) -> Chromosome:
    length = genome.lengths[chrom]
    strong, masked, unknown = np.zeros((3, length // 64 + 2), np.uint64)
    for start in range(0, length, _BLOCK):
        codes = genome.read(chrom, start, min(start + _BLOCK, length))
        flags = ((codes + 1) & 2) > 0, codes >= SOFT_MASK, codes == N
        for bits, flag in zip((strong, masked, unknown), flags, strict=True):
            packed = np.packbits(flag, bitorder="little")
            bits.view(np.uint8)[start // 8 :][: len(packed)] = packed
    blocked = masked.copy() if block_repeats else np.zeros_like(masked)
    _block_gaps(unknown, blocked)
    return Chromosome(length, _with_counts(strong), _with_counts(masked), blocked)


@numba.njit(cache=True, inline="always")
def _below(position: int) -> np.uint64:
    return (_ONE << np.uint64(position & 63)) - _ONE


@numba.njit(cache=True, inline="always")
def _count_before(bits: np.ndarray, position: int) -> int:
    word = bits[position >> 6, 0] & _below(position)
    count = np.int64(bits[position >> 6, 1])
    while word:  # LLVM turns this loop into one popcount instruction
        word &= word - _ONE
        count += 1
    return int(count)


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


@numba.njit(cache=True)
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
