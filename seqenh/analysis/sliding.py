"""The values of all the windows along a stretch, with the work of overlapping ones done once."""

import math

import numba
import numpy as np
import torch
from torch.nn import functional

from seqenh.io.sequences import Sequences, reverse_complement
from seqenh.models.ensemble import leaves, through_members
from seqenh.models.neural import NeuralModel
from seqenh.models.svm import loops, pairs
from seqenh.models.svm.model import SvmModel
from seqenh.models.svm.words import spans_of
from seqenh.models.trained import TrainedModel

_WINDOWS_PER_STRIDE = 8
_BASES_PER_ROW = 8192  # a stretch is cut into rows, for the threads to share
_VALUES_PER_FINISH = 1 << 22


def windows_along(codes: np.ndarray, window: int, stride: int) -> Sequences:
    starts = np.arange(0, len(codes) - window + 1, stride)
    return Sequences(codes, starts, np.full(len(starts), window))


def natural_stride(model: TrainedModel) -> int:
    """Near an eighth of the window, and a multiple of the pooling, which shares the most work."""
    unit = math.lcm(*(m.network.stride for m, _ in leaves(model) if isinstance(m, NeuralModel)))
    return max(round(model.window / _WINDOWS_PER_STRIDE / unit), 1) * unit


def _long_trunk(model: NeuralModel, codes: torch.Tensor) -> torch.Tensor:
    """(position, channel) values of a whole stretch."""
    network, inputs = model.network, model.inputs(codes[None])[0]
    total = network.output_length(inputs.shape[-1])
    rows = max(total * network.stride // _BASES_PER_ROW, numba.get_num_threads())
    each = -(-total // rows)
    padded = functional.pad(inputs, (0, network.input_length(rows * each) - inputs.shape[-1]))
    pieces = padded.unfold(-1, network.input_length(each), each * network.stride).movedim(-2, 0)
    return network.trunk(pieces).flatten(0, 1)[:total]


def _with_own_edges(
    model: NeuralModel, hidden: torch.Tensor, windows: torch.Tensor
) -> torch.Tensor:
    """Fold changes near a window's ends must not see the bases beyond it, so they are redone."""
    network, trim, count = model.network, model.encoder.trim, hidden.shape[1]
    blind = model.encoder.context - trim
    hidden = hidden.clone(memory_format=torch.contiguous_format)
    left = min(-(-blind // network.stride), count)
    inputs = model.inputs(windows[:, : network.input_length(left) + 2 * trim + blind])
    hidden[:, :left] = network.trunk(inputs[..., : network.input_length(left)])
    right = max(network.output_length(windows.shape[1] - 2 * trim - blind), 0)
    if right < count:
        lead = min(blind, right * network.stride)
        hidden[:, right:] = network.trunk(
            model.inputs(windows[:, right * network.stride - lead :])[..., lead:]
        )
    return hidden


def _aligned(model: NeuralModel, codes: torch.Tensor, window: int, step: int) -> torch.Tensor:
    """One strand's windows at a step that is a multiple of the pooling."""
    network, windows = model.network, codes.unfold(0, window, step)
    count = network.output_length(window - 2 * model.encoder.trim)
    size = max(4 * model.bases_per_batch, min(16 * window, 200_000)) // step + 1
    results = []
    for first in range(0, len(windows), size):
        own = windows[first : first + size]
        shared = _long_trunk(model, codes[first * step : (first + len(own) - 1) * step + window])
        views = shared.unfold(0, count, step // network.stride).transpose(1, 2)
        batch = max(_VALUES_PER_FINISH // views[0].numel(), 1)
        for hidden, bases in zip(views.split(batch), own.split(batch), strict=True):
            if model.encoder.context > model.encoder.trim:
                hidden = _with_own_edges(model, hidden, bases)
            results.append(network.finish(hidden))
    return torch.cat(results)


def _of_network(model: NeuralModel, codes: np.ndarray, window: int, stride: int) -> np.ndarray:
    step = math.lcm(stride, model.network.stride)
    total = np.zeros(((len(codes) - window) // stride + 1, model.width))
    with model.scoring():
        for flip in model.flips:
            strand = torch.from_numpy(reverse_complement(codes) if flip else codes).to(model.device)
            target = total[::-1] if flip else total
            for phase in range(min(step // stride, len(total))):
                values = _aligned(model, strand[phase * stride :], window, step)
                target[phase :: step // stride] += values.cpu().numpy()
    return total / len(model.flips)


def _of_svm(model: SvmModel, codes: np.ndarray, window: int, stride: int) -> np.ndarray:
    spelling, by_distance, strands = model.kernel.for_pairs
    windows = windows_along(codes, window, stride)
    profile = loops.words_of(spans_of(windows), 0, spelling)[1]
    each = max(8 * _BASES_PER_ROW, 16 * window) // stride + 1
    starts = windows.starts[::each].copy()
    lengths = np.minimum((each - 1) * stride + window, len(codes) - starts)
    flat = spelling._replace(profile=np.ones(1, np.float32))
    out = np.empty((len(starts), each))
    table = model.weights.cpu().numpy()
    pairs.sliding_scores(
        loops.Spans(codes, starts, lengths), flat, by_distance, strands, table, profile, stride, out
    )
    return out.reshape(-1, 1)[: len(windows)] + model.bias


def sliding_values(model: TrainedModel, codes: np.ndarray, stride: int) -> np.ndarray:
    """What `model.values` gives for `windows_along(codes, model.window, stride)`."""
    window = model.window
    codes = codes[: len(codes) - (len(codes) - window) % stride]

    def compute(leaf: TrainedModel) -> np.ndarray:
        if isinstance(leaf, NeuralModel) and leaf.takes_whole(window):
            if math.lcm(stride, leaf.network.stride) < window:
                return _of_network(leaf, codes, window, stride)
        elif (
            isinstance(leaf, SvmModel)
            and leaf.sums_single_words
            and 2 * stride < window >= leaf.kernel.spelling.length
        ):
            return _of_svm(leaf, codes, window, stride)
        return leaf.values(windows_along(codes, window, stride))

    return through_members(model, compute)
