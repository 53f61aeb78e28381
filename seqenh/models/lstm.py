"""A BiLSTM on the CPU. Each thread takes a few rows of one direction through all their steps.

Arrays are (job, step, row, values). A step's `state` is its input, the last hidden values and a
one, so that all four gates come from a single product.
"""

from functools import cache
from typing import Any

import numba
import numpy as np
import scipy.linalg  # noqa: F401 (loads the BLAS that numba calls, for the controller to find)
import torch
from numpy.polynomial import Polynomial
from threadpoolctl import ThreadpoolController
from torch import nn
from torch.nn import functional

_MOST_ROWS_PER_JOB = 128
_inlined = numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
_compiled = numba.njit(cache=True, fastmath=True, error_model="numpy")
_parallel = numba.njit(cache=True, parallel=True)
_thread_pools = cache(ThreadpoolController)


def _lambert_fraction(terms: int) -> list[tuple[np.float32, ...]]:
    """tanh(x) / x as a ratio of two polynomials in x squared, with the highest power first."""
    above, below = Polynomial([1.0]), Polynomial([2.0 * terms - 1])
    for odd in range(2 * terms - 3, 0, -2):
        above, below = below, odd * below + Polynomial([0, 1]) * above
    return [
        tuple(np.divide(side.coef[::-1], below(0), dtype=np.float32)) for side in (above, below)
    ]


_ABOVE, _BELOW = _lambert_fraction(13)
_SATURATED, _HALF, _ONE = np.float32(8.8), np.float32(0.5), np.float32(1)


@_inlined
def _tanh(value: np.float32) -> np.float32:
    """As exact as float32, and unlike the library's it is vectorised."""
    value = min(max(value, -_SATURATED), _SATURATED)
    square, above, below = value * value, np.float32(0), np.float32(0)
    for power in range(len(_ABOVE)):
        above, below = above * square + _ABOVE[power], below * square + _BELOW[power]
    return value * above / below


@_compiled
def _advance(gates: np.ndarray, before: np.ndarray, cell: np.ndarray, hidden: np.ndarray) -> None:
    """One row's step. Its gates, in torch's order, are activated in place."""
    size = len(cell)
    admit, keep = gates[:size], gates[size : 2 * size]
    news, show = gates[2 * size : 3 * size], gates[3 * size :]
    for sigmoids in (gates[: 2 * size], show):
        for unit in range(len(sigmoids)):
            sigmoids[unit] = _HALF + _HALF * _tanh(_HALF * sigmoids[unit])
    for unit in range(size):
        news[unit] = _tanh(news[unit])
    for unit in range(size):
        cell[unit] = keep[unit] * before[unit] + admit[unit] * news[unit]
    for unit in range(size):
        hidden[unit] = show[unit] * _tanh(cell[unit])


@_compiled
def _retreat(
    gates: np.ndarray, before: np.ndarray, cell: np.ndarray,
    for_hidden: np.ndarray, for_cell: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    """One row's step backwards. `out` gets the gates' gradient, and `for_cell` moves on."""
    size = len(cell)
    admit, keep = gates[:size], gates[size : 2 * size]
    news, show = gates[2 * size : 3 * size], gates[3 * size :]
    for_admit, for_keep = out[:size], out[size : 2 * size]
    for_news, for_show = out[2 * size : 3 * size], out[3 * size :]
    for unit in range(size):
        squashed, passed = _tanh(cell[unit]), for_hidden[unit] * show[unit]
        for_cell[unit] += passed * (_ONE - squashed * squashed)
        for_show[unit] = passed * squashed * (_ONE - show[unit])
    for unit in range(size):
        admitted = for_cell[unit] * admit[unit]
        for_admit[unit] = admitted * news[unit] * (_ONE - admit[unit])
        for_news[unit] = admitted * (_ONE - news[unit] * news[unit])
    for unit in range(size):
        kept = for_cell[unit] * keep[unit]
        for_keep[unit] = kept * before[unit] * (_ONE - keep[unit])
        # A fading gradient would become subnormal, which is a hundred times slower.
        for_cell[unit] = kept if abs(kept) > np.float32(1e-25) else np.float32(0)


@_parallel
def _forward(states: np.ndarray, weights: np.ndarray, gates: np.ndarray, cells: np.ndarray) -> None:
    """`gates` and `cells` hold every step, or go round if no gradient will be asked for."""
    size, held = cells.shape[3], cells.shape[1]
    for job in numba.prange(len(states)):
        for step in range(states.shape[1] - 1):
            own, before, after = (
                gates[job, step % held],
                cells[job, step % held],
                cells[job, (step + 1) % held],
            )
            np.dot(states[job, step], weights[job], own)
            for row in range(len(own)):
                hidden = states[job, step + 1, row, -size - 1 : -1]
                _advance(own[row], before[row], after[row], hidden)


@_parallel
def _backward(
    states: np.ndarray, weights: np.ndarray, gates: np.ndarray, cells: np.ndarray,
    arriving: np.ndarray, for_inputs: np.ndarray, for_weights: np.ndarray,
) -> None:  # fmt: skip
    """`arriving` is the gradient of the hidden values of the last steps, or of all."""
    _, steps, rows, inputs = for_inputs.shape
    for job in numba.prange(len(states)):
        for_state, for_cells = np.zeros_like(states[job, 0]), np.zeros_like(cells[job, 0])
        for_gates, transposed = np.empty_like(gates[job, 0]), weights[job].T.copy()
        share, total = np.empty_like(weights[job]), for_weights[job].reshape(-1)
        for step in range(steps - 1, -1, -1):
            own, before, after = gates[job, step], cells[job, step], cells[job, step + 1]
            given = step - steps + arriving.shape[1]
            for row in range(rows):
                for_hidden = for_state[row, inputs:-1]
                if given >= 0:
                    _add(for_hidden, arriving[job, given, row])
                _retreat(
                    own[row], before[row], after[row], for_hidden, for_cells[row], for_gates[row]
                )
            np.dot(for_gates, transposed, for_state)
            np.dot(states[job, step].T, for_gates, share)
            _add(total, share.reshape(-1))
            for row in range(rows):
                _add(for_inputs[job, step, row], for_state[row, :inputs])


@_compiled
def _add(target: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += values[index]


class _Steps(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: torch.Tensor, weights: torch.Tensor, given: int, learns: bool
    ) -> torch.Tensor:
        """The hidden values of the last `given` steps."""
        (jobs, steps, rows, channels), size = inputs.shape, weights.shape[2] // 4
        states = np.zeros((jobs, steps + 1, rows, weights.shape[1]), np.float32)
        states[:, :-1, :, :channels], states[..., -1] = inputs.detach().numpy(), 1
        held = jobs, steps + 1 if learns else 2, rows
        gates, cells = (np.zeros((*held, width), np.float32) for width in (4 * size, size))
        context.arrays = states, weights.detach().contiguous().numpy(), gates, cells
        context.shapes = inputs.shape, weights.shape
        with _thread_pools().limit(limits=1, user_api="blas"):
            _forward(*context.arrays)
        return torch.from_numpy(states[:, -given:, :, channels:-1])

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        results = [np.zeros(shape, np.float32) for shape in context.shapes]
        with _thread_pools().limit(limits=1, user_api="blas"):
            _backward(*context.arrays, gradient.contiguous().numpy(), *results)
        return *map(torch.from_numpy, results), None, None


def bilstm(lstm: nn.LSTM, inputs: torch.Tensor, *, last_only: bool) -> torch.Tensor:
    """(batch, steps, both directions' values), or each direction's last step alone."""
    batch = len(inputs)
    parts = min(max(-(-batch // _MOST_ROWS_PER_JOB), numba.get_num_threads() // 2), batch)
    rows = functional.pad(inputs.float(), (0, 0, 0, 0, 0, -batch % parts))
    rows = rows.unflatten(0, (parts, -1)).transpose(1, 2)
    directions: Any = lstm.all_weights
    weights = torch.stack(
        [
            torch.cat([of_input.T, of_hidden.T, (a + b)[None]])
            for of_input, of_hidden, a, b in directions
        ]
    )
    hidden = _Steps.apply(
        torch.cat([rows, rows.flip(1)]),
        weights.repeat_interleave(parts, dim=0),
        1 if last_only else inputs.shape[1],
        torch.is_grad_enabled(),
    )
    ahead, back = hidden.transpose(1, 2).chunk(2)
    return torch.cat([ahead, back.flip(2)], dim=3).flatten(0, 1)[:batch]
