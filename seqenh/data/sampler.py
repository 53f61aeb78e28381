"""Finding free windows on one chromosome: matched to a target, or next to an enhancer."""

from typing import NamedTuple

import numba
import numpy as np

from seqenh.data.chromosome import Chromosome, block, is_free, share

NOT_FOUND = -1

# A search starts out wanting an exact match and settles for the full tolerance by this try.
# Taking the first window within tolerance would pull every negative towards the genome's mean.
_PICKY_TRIES = 2000
_MOST_TRIES = 30_000
_FAILURES_BEFORE_GIVING_UP = 3


class Requests(NamedTuple):
    """One entry for each window wanted, served in order."""

    length: np.ndarray
    gc: np.ndarray
    repeat: np.ndarray
    kind: np.ndarray  # requests of a kind are so alike that they run out of windows together


@numba.njit(cache=True)
def _search(
    chromosome: Chromosome,
    spans: np.ndarray,
    target: tuple[int, float, float],
    tolerance: tuple[float, float],
    rng: np.random.Generator,
) -> int:
    length, gc, repeat = target
    _, strong, masked, blocked = chromosome
    room = np.cumsum(np.maximum(spans[:, 1] - spans[:, 0] - length + 1, 0))
    for attempt in range(min(_MOST_TRIES, 4 * room[-1])):
        place = int(rng.random() * room[-1])
        span = np.searchsorted(room, place + 1)
        start = spans[span, 1] - length - (room[span] - 1 - place)
        ease = min(attempt / _PICKY_TRIES, 1.0) if tolerance[0] < 1 else 1.0
        if abs(share(strong, start, length) - gc) > ease * tolerance[0] + 1e-6:
            continue
        if tolerance[1] < 1 and abs(share(masked, start, length) - repeat) > ease * tolerance[1]:
            continue
        if is_free(blocked, start, start + length):
            return start
    return NOT_FOUND


@numba.njit(cache=True, nogil=True)
def find_matched(
    chromosome: Chromosome,
    spans: np.ndarray,
    requests: Requests,
    tolerance: tuple[float, float],
    rng: np.random.Generator,
) -> np.ndarray:
    """A start within `spans` for each request, or NOT_FOUND. A tolerance of 1 matches anything."""
    starts = np.full(len(requests.length), NOT_FOUND)
    failures = np.zeros(requests.kind.max() + 1, np.int64)
    for index in range(len(starts)):
        kind, length = requests.kind[index], requests.length[index]
        if failures[kind] >= _FAILURES_BEFORE_GIVING_UP:
            continue
        target = length, requests.gc[index], requests.repeat[index]
        start = starts[index] = _search(chromosome, spans, target, tolerance, rng)
        if start == NOT_FOUND:
            failures[kind] += 1
        else:
            failures[kind] = 0
            block(chromosome.blocked, start, start + length)
    return starts


@numba.njit(cache=True)
def find_flanking(
    chromosome: Chromosome,
    spans: np.ndarray,
    enhancers: np.ndarray,
    lengths: np.ndarray,
    reach: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """A start within `reach` lengths of each (start, end) in `enhancers`, or NOT_FOUND.

    Places lie end to end outwards from the enhancer: free placement would jam at three quarters.
    """
    starts = np.full(len(lengths), NOT_FOUND)
    for index, length in enumerate(lengths):
        left, right = enhancers[index, 0], enhancers[index, 1]
        low, high = spans[np.searchsorted(spans[:, 0], max(left, 0) + 1) - 1]
        for place in rng.permutation(2 * reach):
            step = place // 2 * length
            start = right + step if place % 2 else left - step - length
            if low <= start <= high - length and is_free(chromosome.blocked, start, start + length):
                starts[index] = start
                block(chromosome.blocked, start, start + length)
                break
    return starts
