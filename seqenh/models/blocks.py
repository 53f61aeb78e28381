"""One block of convolution, max-pool, ReLU and dropout, in a plain form and a fast one."""

from typing import Any

import numba
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from seqenh.features.onehot import one_hot
from seqenh.models import fourier, kernels

# Convolving a few sequences at a time keeps their full-length activation in cache, and spares the
# page faults of mapping a large one anew at every step.
_CHUNK_VALUES = 1 << 20
_WORD_BASES = one_hot(torch.cartesian_prod(*[torch.arange(5)] * kernels.WORD)).flatten(1)


class Block(nn.Module):
    """`forward` is made of ordinary modules, for attribution and export. `fast` computes the same.

    Pooling comes before ReLU, which gives the same result from a fraction of the values.
    """

    def __init__(self, inputs: int, filters: int, width: int, pool: int, dropout: float) -> None:
        super().__init__()
        self.width, self.stride = width, max(pool, 1)
        self.conv = nn.Conv1d(inputs, filters, width)
        self.pool = nn.MaxPool1d(pool) if pool > 1 else nn.Identity()
        self.relu = nn.ReLU()
        self.dropout = nn.Dropout(dropout)

    def output_length(self, length: Any) -> Any:
        return (length - self.width + 1) // self.stride

    def input_length(self, outputs: Any) -> Any:
        return outputs * self.stride + self.width - 1

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        weight, bias = self.conv.parameters()
        return weight, bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """(batch, channels, length) in and out."""
        return self.dropout(self.relu(self.pool(self.conv(inputs))))

    def fast(self, inputs: torch.Tensor) -> torch.Tensor:
        """(batch, length, channels) in and out; (batch, length) base codes stand for one-hot."""
        is_codes = inputs.dtype == torch.uint8
        if inputs.is_cpu and is_codes:
            return _LookupBlock.apply(inputs.contiguous(), word_tables(*self.filters()), self)
        if inputs.is_cpu:
            return _ConvBlock.apply(inputs.float().contiguous(), *self.filters(), self)
        return self.channels_last(one_hot(inputs).transpose(1, 2) if is_codes else inputs)

    def channels_last(self, values: torch.Tensor) -> torch.Tensor:
        """The block in the layout that GPU convolutions are fastest in."""
        hidden = _convolve(values, *self.filters())
        if self.stride > 1:
            hidden = functional.max_pool2d(hidden, (1, self.stride))
        return self.dropout(hidden.relu()).squeeze(2).transpose(1, 2)


def word_tables(weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """(parts, 5**WORD, filters): each run of WORD columns' response to every possible word."""
    weight = functional.pad(weight, (0, -weight.shape[2] % kernels.WORD))
    parts = weight.unflatten(2, (-1, kernels.WORD)).permute(2, 1, 3, 0).flatten(1, 2)
    with torch.autocast("cpu", enabled=False):
        return _WORD_BASES @ parts + bias / len(parts)


def _convolve(
    values: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    """(batch, length, channels) to channels-last (batch, filters, 1, length)."""
    kernel = weight.unsqueeze(2).contiguous(memory_format=torch.channels_last)
    return functional.conv2d(values.unsqueeze(1).permute(0, 3, 1, 2), kernel, bias)


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _outputs(block: Block, inputs: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
    # NumPy asks for huge pages, so its large arrays fault far less often than torch's.
    shape = len(inputs), block.output_length(inputs.shape[1]), block.conv.out_channels
    return np.empty(shape, np.float32), np.empty(shape, np.uint8)


def _finish(context: Any, block: Block, out: np.ndarray, winners: np.ndarray) -> torch.Tensor:
    """Apply dropout, and keep what the backward pass needs."""
    context.winners, context.pool, context.scale = winners, block.stride, 1.0
    if block.training and block.dropout.p > 0:
        context.scale = 1 / (1 - block.dropout.p)
        # Sixteen raw bits per value cost a tenth of what torch's Bernoulli sampler does.
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(out.size // 4 + 1)
        cutoff, scale = round(block.dropout.p * 2**16), np.float32(context.scale)
        kernels.drop(out.reshape(-1), winners.reshape(-1), bits.view(np.uint16), cutoff, scale)
    return torch.from_numpy(out)


class _LookupBlock(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, codes: torch.Tensor, tables: torch.Tensor, block: Block
    ) -> torch.Tensor:
        out, winners = _outputs(block, codes)
        kernels.lookup_and_pool(_array(codes), _array(tables), block.stride, out, winners)
        context.codes, context.shape = _array(codes), tables.shape
        return _finish(context, block, out, winners)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor, None]:
        sums = np.zeros((numba.get_num_threads(), *context.shape), np.float32)
        kernels.lookup_gradient(
            context.codes, _array(gradient), context.winners, context.pool, sums
        )
        return None, torch.from_numpy(sums).sum(0) * context.scale, None


class _ConvBlock(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, values: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, block: Block
    ) -> torch.Tensor:
        out, winners = _outputs(block, values)
        step = max(_CHUNK_VALUES // (values.shape[1] * len(weight)), numba.get_num_threads())
        spectral = fourier.FourierFilters(weight, bias) if fourier.pays(values, weight) else None
        for first in range(0, len(values), step):
            rows = slice(first, first + step)
            if spectral:
                hidden = spectral(values[rows])
            else:
                hidden = _convolve(values[rows], weight, bias).float().squeeze(2).transpose(1, 2)
            kernels.pool_rows(_array(hidden), block.stride, out[rows], winners[rows])
        context.save_for_backward(values, weight)
        return _finish(context, block, out, winners)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        values, weight = context.saved_tensors
        winners, pool, scale = context.winners, context.pool, context.scale
        arriving = _array(gradient)
        filters = _array((weight * scale).transpose(1, 2).flatten(1))

        for_values = None
        if context.needs_input_grad[0]:
            for_values = torch.from_numpy(np.zeros(values.shape, np.float32))
            kernels.input_gradient(arriving, winners, pool, filters, for_values.numpy())
        sums = np.zeros((numba.get_num_threads(), *filters.shape), np.float32)
        kernels.filter_gradient(_array(values), arriving, winners, pool, sums)
        for_weight = torch.from_numpy(sums).sum(0).unflatten(1, (weight.shape[2], -1))
        for_bias = (gradient * torch.from_numpy(winners != kernels.INACTIVE)).sum((0, 1))
        return for_values, (for_weight * scale).transpose(1, 2), for_bias * scale, None
