"""CPU loops behind the fused convolution blocks. Arrays are (batch, position, channel).

A pooled value's `winner` is the offset in its pool that it came from, or INACTIVE if ReLU or
dropout zeroed it. That byte is all that the backward pass needs of the full-length activation.
"""

import numba
import numpy as np

from seqenh.io.sequences import N

INACTIVE = 255
WORD = 4  # bases per look-up: 5**4 rows of filters stay in the second-level cache
SHELF = 128
_inlined = numba.njit(cache=True, fastmath=True, inline="always")
_parallel = numba.njit(cache=True, fastmath=True, parallel=True)


@_inlined
def _words(codes: np.ndarray) -> np.ndarray:
    """The base-5 number of the WORD bases from each position on, with N past the end."""
    words = np.empty(len(codes), np.int64)
    word = 5**WORD - 1
    for position in range(len(codes) - 1, -1, -1):
        word = words[position] = min(codes[position], N) * 5 ** (WORD - 1) + word // 5
    return words


@_inlined
def _compete(values: np.ndarray, offset: int, best: np.ndarray, winner: np.ndarray) -> None:
    """One step of max-pooling. Starting `best` at zero makes it ReLU as well."""
    for channel in range(len(values)):
        value, held, holder = values[channel], best[channel], winner[channel]
        wins = value > held
        best[channel] = value if wins else held
        winner[channel] = np.uint8(offset) if wins else holder


@_inlined
def _open_pool(best: np.ndarray, winner: np.ndarray) -> None:
    for channel in range(len(best)):
        best[channel] = 0
        winner[channel] = INACTIVE


@_parallel
def lookup_and_pool(
    codes: np.ndarray, tables: np.ndarray, pool: int, out: np.ndarray, winners: np.ndarray
) -> None:
    """Convolve one-hot DNA by summing rows of `tables`, (parts, 5**WORD, channels), and pool."""
    for row in numba.prange(len(codes)):
        words = _words(codes[row])
        total = np.empty(out.shape[2], np.float32)
        for place in range(out.shape[1]):
            best, winner = out[row, place], winners[row, place]
            _open_pool(best, winner)
            for offset in range(pool):
                position = place * pool + offset
                first = tables[0, words[position]]
                for channel in range(len(total)):
                    total[channel] = first[channel]
                for part in range(1, len(tables)):
                    addend = tables[part, words[position + part * WORD]]
                    for channel in range(len(total)):
                        total[channel] += addend[channel]
                _compete(total, offset, best, winner)


@_parallel
def lookup_whole_numbers(
    codes: np.ndarray, tables: np.ndarray, pool: int, unit: np.float32, out: np.ndarray
) -> None:
    """`lookup_and_pool` for fixed filters of four parts, in int16, which is twice as many lanes.

    `tables` is (shelves, 4, 5**WORD, 2 * SHELF): a cacheful of filters, then their mirror images.
    """
    for job in numba.prange(len(tables) * len(codes)):
        shelf, row = job // len(codes), job % len(codes)
        words, table = _words(codes[row]), tables[shelf]
        best = np.empty(2 * SHELF, np.int16)
        for place in range(out.shape[1]):
            best[:] = 0
            for at in range(place * pool, (place + 1) * pool):
                a, b = table[0, words[at]], table[1, words[at + WORD]]
                c, d = table[2, words[at + 2 * WORD]], table[3, words[at + 3 * WORD]]
                for i in range(2 * SHELF):
                    best[i] = max(best[i], np.int16(a[i] + b[i] + c[i] + d[i]))
            target = out[row, place, shelf * SHELF : (shelf + 1) * SHELF]
            for i in range(len(target)):
                target[i] = np.float32(max(best[i], best[SHELF + i])) * unit


@_parallel
def pool_rows(values: np.ndarray, pool: int, out: np.ndarray, winners: np.ndarray) -> None:
    for row in numba.prange(len(values)):
        for place in range(out.shape[1]):
            best, winner = out[row, place], winners[row, place]
            _open_pool(best, winner)
            for offset in range(pool):
                _compete(values[row, place * pool + offset], offset, best, winner)


@_parallel
def drop(
    out: np.ndarray, winners: np.ndarray, noise: np.ndarray, cutoff: int, scale: np.float32
) -> None:
    """Dropout over flat arrays: zero where the uint16 `noise` is below `cutoff`."""
    for index in numba.prange(len(out)):
        kept, value, winner = noise[index] >= cutoff, out[index], winners[index]
        out[index] = value * scale if kept else np.float32(0)
        winners[index] = winner if kept else np.uint8(INACTIVE)


@_parallel
def lookup_gradient(
    codes: np.ndarray, gradient: np.ndarray, winners: np.ndarray, pool: int, out: np.ndarray
) -> None:
    """Add the tables' gradient to `out`, which has one copy of the tables for each thread."""
    for thread in numba.prange(len(out)):
        tables = out[thread]
        passed = np.empty(gradient.shape[2], np.float32)
        for row in range(thread, len(codes), len(out)):
            words = _words(codes[row])
            for place in range(gradient.shape[1]):
                arriving, winner = gradient[row, place], winners[row, place]
                for offset in range(pool):
                    for channel in range(len(passed)):
                        value = arriving[channel]
                        passed[channel] = value if winner[channel] == offset else np.float32(0)
                    for part in range(len(tables)):
                        target = tables[part, words[place * pool + offset + part * WORD]]
                        for channel in range(len(passed)):
                            target[channel] += passed[channel]


@_inlined
def _add_rows(
    target: np.ndarray, source: np.ndarray, starts: np.ndarray, weights: np.ndarray, count: int
) -> None:
    """target += weights[i] * source[starts[i]:] for i < count; four at a time, to save stores."""
    size = len(target)
    for i in range(0, count - 3, 4):
        a, b = source[starts[i] : starts[i] + size], source[starts[i + 1] : starts[i + 1] + size]
        c = source[starts[i + 2] : starts[i + 2] + size]
        d = source[starts[i + 3] : starts[i + 3] + size]
        wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for j in range(size):
            target[j] += wa * a[j] + wb * b[j] + wc * c[j] + wd * d[j]
    for i in range(count - count % 4, count):
        a, wa = source[starts[i] : starts[i] + size], weights[i]
        for j in range(size):
            target[j] += wa * a[j]


@_parallel
def input_gradient(
    gradient: np.ndarray, winners: np.ndarray, pool: int, filters: np.ndarray, out: np.ndarray
) -> None:
    """Add a pooled convolution's gradient to `out`. `filters` is (channels, width * inputs).

    Only a pool's winner passes any gradient on, so this skips nine tenths of the dense product.
    """
    channels, size = filters.shape
    inputs, flat_filters = out.shape[2], filters.reshape(-1)
    for row in numba.prange(len(gradient)):
        flat = out[row].reshape(-1)
        starts = np.empty((pool + 1, channels), np.int64)
        weights = np.empty((pool + 1, channels), np.float32)
        counts = np.empty(pool + 1, np.int64)
        for place in range(gradient.shape[1]):
            counts[:] = 0
            for channel in range(channels):
                offset = min(winners[row, place, channel], pool)
                starts[offset, counts[offset]] = channel * size
                weights[offset, counts[offset]] = gradient[row, place, channel]
                counts[offset] += 1
            for offset in range(pool):
                first = (place * pool + offset) * inputs
                target = flat[first : first + size]
                _add_rows(target, flat_filters, starts[offset], weights[offset], counts[offset])


@_parallel
def filter_gradient(
    values: np.ndarray, gradient: np.ndarray, winners: np.ndarray, pool: int, out: np.ndarray
) -> None:
    """Add the filters' gradient to `out`, (threads, channels, width * inputs)."""
    stretch = 32  # pooled places whose input stays in cache while every filter visits it
    inputs, places = values.shape[2], gradient.shape[1]
    for thread in numba.prange(len(out)):
        starts, weights = np.empty(stretch, np.int64), np.empty(stretch, np.float32)
        for row in range(thread, len(values), len(out)):
            flat = values[row].reshape(-1)
            for first in range(0, places, stretch):
                for channel in range(gradient.shape[2]):
                    count = 0
                    for place in range(first, min(first + stretch, places)):
                        offset = winners[row, place, channel]
                        starts[count] = (place * pool + offset) * inputs
                        weights[count] = gradient[row, place, channel]
                        count += offset != INACTIVE
                    _add_rows(out[thread, channel], flat, starts, weights, count)
