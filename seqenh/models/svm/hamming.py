"""Kernels between two words that depend only on how many of their bases differ.

With two bits per base such a kernel is a function of the words' XOR, so the Walsh-Hadamard
transform diagonalises it. Its eigenvalues are Krawtchouk sums, computed here in exact integers.
"""

from functools import cache
from math import comb

import numpy as np
import torch
from scipy.linalg import hadamard

_BITS_PER_PASS = 5  # larger matrices cost more arithmetic than they save in passes over memory


def _krawtchouk(length: int, values: list[int]) -> list[int]:
    """From values by distance to eigenvalues by order. Done twice, it multiplies by 4**length."""

    def polynomial(degree: int, at: int) -> int:
        return sum(
            (-1) ** i * 3 ** (degree - i) * comb(at, i) * comb(length - at, degree - i)
            for i in range(degree + 1)
        )

    return [
        sum(value * polynomial(degree, at) for degree, value in enumerate(values))
        for at in range(length + 1)
    ]


def _squared(length: int, values: list[int]) -> list[int]:
    """The inner product of two words that have each been spread over others by `values`."""
    return _krawtchouk(length, [value**2 for value in _krawtchouk(length, values)])


def _relative(values: list[int]) -> np.ndarray:
    return np.array([value / values[0] for value in values])


def gapped_weights(length: int, informative: int, most: int) -> np.ndarray:
    """How many gapped k-mers two words share, by distance up to `most`, relative to distance 0."""
    return _relative([comb(length - distance, informative) for distance in range(most + 1)])


def estimated_weights(length: int, informative: int, most: int) -> np.ndarray:
    """Ghandi et al.'s (2014) filter that estimates word counts, cut where it turns negative."""
    spread = _krawtchouk(length, [1] * (informative + 1))
    cut = next((distance for distance, value in enumerate(spread) if value <= 0), len(spread))
    return _relative(_squared(length, spread[:cut])[: most + 1])


def mismatch_weights(length: int, mismatches: int) -> np.ndarray:
    """How many words lie within `mismatches` of both of two words."""
    return _relative(_squared(length, [1] * (mismatches + 1))[: 2 * mismatches + 1])


def eigenvalues(length: int, weights: np.ndarray) -> torch.Tensor:
    """(4**length,) factors that stand for the kernel between two transforms."""
    by_order = np.array(_krawtchouk(length, weights.tolist())) / 4**length
    orders = np.zeros(1, np.uint8)
    for _ in range(length):
        orders = (np.array([0, 1, 1, 1], np.uint8)[:, None] + orders).ravel()
    return torch.from_numpy(by_order.astype(np.float32)[orders])


@cache
def _hadamard(bits: int, device: torch.device) -> torch.Tensor:
    return torch.from_numpy(hadamard(2**bits, np.float32)).to(device)


def convolve(values: torch.Tensor, factors: torch.Tensor, scratch: torch.Tensor) -> None:
    """Apply a kernel in place to each run of `len(factors)` values. `scratch` is as large."""
    bits = len(factors).bit_length() - 1
    passes = -(-bits // _BITS_PER_PASS)
    source, target = values, scratch
    for transform in range(2):
        done = 0
        for left in range(passes, 0, -1):
            step = -(-(bits - done) // left)
            matrix, size = _hadamard(step, values.device), 2**step
            if done:
                shape = -1, size, 2**done
                torch.matmul(matrix, source.view(shape), out=target.view(shape))
            else:
                torch.mm(source.view(-1, size), matrix, out=target.view(-1, size))
            done += step
            source, target = target, source
        if transform == 0:
            source.view(-1, len(factors)).mul_(factors)
