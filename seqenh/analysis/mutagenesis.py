"""Every single-base change of a sequence, recomputing only what the change can reach."""

import numba
import numpy as np
import torch
from torch.nn import functional

from seqenh.io.sequences import N, Sequences, reverse_complement
from seqenh.models.blocks import Block
from seqenh.models.ensemble import through_members
from seqenh.models.network import Network
from seqenh.models.neural import NeuralModel
from seqenh.models.svm import pairs
from seqenh.models.svm.model import SvmModel
from seqenh.models.svm.words import spans_of
from seqenh.models.trained import TrainedModel

_BASES_PER_BATCH = 1 << 22
_VALUES_PER_BATCH = {"cpu": 1 << 22, "cuda": 1 << 27}

# A patch is each mutant's first changed position, and its (mutants, span, ...) values from there.
Patch = tuple[torch.Tensor, torch.Tensor]


def _spliced(
    reference: torch.Tensor, firsts: torch.Tensor, size: int, patch: Patch
) -> torch.Tensor:
    """Each mutant's `size` positions from its first: the reference's, with the patch laid over."""
    starts, values = patch
    places = firsts[:, None] + torch.arange(size, device=firsts.device)
    pieces = reference.index_select(0, places.flatten()).unflatten(0, places.shape)
    offsets = (starts - firsts)[:, None] + torch.arange(values.shape[1], device=firsts.device)
    mutants, inside = (offsets < size).nonzero(as_tuple=True)
    pieces[mutants, offsets[mutants, inside]] = values[mutants, inside]
    return pieces


def _by_position(hidden: torch.Tensor, mutants: int) -> torch.Tensor:
    """Rows that belong to one mutant, as with shared channels, move behind the position."""
    return hidden.unflatten(0, (mutants, -1)).transpose(1, 2)


def _through_block(block: Block, reference: torch.Tensor, patch: Patch) -> Patch:
    starts, values = patch
    count, reach = block.output_length(len(reference)), block.input_length(1)
    span = min((values.shape[1] + reach - 2) // block.stride + 1, count)
    firsts = ((starts - reach) // block.stride + 1).clamp(0, count - span)
    pieces = _spliced(reference, firsts * block.stride, block.input_length(span), patch)
    return firsts, _by_position(block.fast(pieces.transpose(1, 2).flatten(0, 1)), len(starts))


def _first_patch(
    model: NeuralModel, codes: torch.Tensor, positions: torch.Tensor, bases: torch.Tensor
) -> Patch:
    context, trim = model.encoder.context, model.encoder.trim
    length = len(codes) - 2 * trim
    span = min(2 * context + 1, length)
    starts = (positions - trim - context).clamp(0, length - span)
    padded = functional.pad(codes, (context, context), value=N)
    pieces = _spliced(
        padded, starts, span + 2 * (trim + context), (positions + context, bases[:, None])
    )
    inputs = model.inputs(pieces)[..., context : context + span]
    return starts, _by_position(model.network.entering(inputs), len(starts))


class _Finisher:
    """Logits from a patch of the trunk's (position, channel) values."""

    def __init__(self, network: Network, hidden: torch.Tensor) -> None:
        self.network, self.hidden, pooling = network, hidden, network.pooling
        self.values_per_mutant = (
            32 * hidden.shape[1] if network.takes_any_length else hidden.numel()
        )
        # What lies before and after a patch is summed up once. Subtracting the patch from a total
        # would lose the rest of the sequence beside one strong site.
        if network.takes_any_length and pooling.takes_max:
            floor = hidden.new_full((1, hidden.shape[1]), -torch.inf)
            self.peaks = [
                torch.cat([floor, side]).cummax(0).values for side in (hidden, hidden.flip(0))
            ]
        if network.takes_any_length and pooling.means:
            self.weights = pooling.weights(hidden[None])[0].T
            terms = self.weights[..., None] * hidden[:, None]
            self.sums = [
                functional.pad(side, (0, 0, 0, 0, 1, 0)).cumsum(0)
                for side in (terms, terms.flip(0))
            ]

    def __call__(self, patch: Patch) -> torch.Tensor:
        (starts, values), network = patch, self.network
        if not network.takes_any_length:
            return network.finish(
                _spliced(self.hidden, torch.zeros_like(starts), len(self.hidden), patch)
            )
        after, pooled = len(self.hidden) - starts - values.shape[1], []
        if network.pooling.takes_max:
            pooled.append(
                values.amax(1).maximum(self.peaks[0][starts]).maximum(self.peaks[1][after])
            )
        if network.pooling.means:
            weights = self.weights[
                starts[:, None] + torch.arange(values.shape[1], device=starts.device)
            ]
            sums = weights.transpose(1, 2) @ values + self.sums[0][starts] + self.sums[1][after]
            pooled.append(sums.flatten(1))
        return network.head(network.pooling.lower(torch.cat(pooled, dim=1)))


def _of_strand(model: NeuralModel, sequence: np.ndarray) -> np.ndarray:
    network, codes = model.network, torch.from_numpy(sequence).to(model.device)
    hidden, references = network.entering(model.inputs(codes[None])), []
    for block in network.each_block():
        references.append(_by_position(hidden, 1)[0].contiguous())
        hidden = block.fast(hidden)
    hidden = network.lifted(hidden, 1)
    finish = _Finisher(network, hidden[0])
    result = network.finish(hidden).repeat(len(codes), 4, 1)

    changes = (codes[:, None] != torch.arange(4, device=model.device)).nonzero()
    size = max(_VALUES_PER_BATCH[model.device.type] // finish.values_per_mutant, 1)
    for positions, bases in (batch.T for batch in changes.split(size)):
        patch = _first_patch(model, codes, positions, bases.to(torch.uint8))
        for block, reference in zip(network.each_block(), references, strict=True):
            patch = _through_block(block, reference, patch)
        lifted = network.lifted(patch[1].transpose(1, 2).flatten(0, 1), len(positions))
        result[positions, bases] = finish((patch[0], lifted))
    return result.cpu().numpy().astype(float)


def _each_in_full(model: TrainedModel, codes: np.ndarray) -> np.ndarray:
    size, results = max(_BASES_PER_BATCH // len(codes), 1), []
    for first in range(0, 4 * len(codes), size):
        changes = np.arange(first, min(first + size, 4 * len(codes)))
        mutants = np.tile(codes, (len(changes), 1))
        mutants[np.arange(len(changes)), changes // 4] = changes % 4
        results.append(
            model.values(Sequences.packed(mutants.ravel(), np.full(len(changes), len(codes))))
        )
    return np.concatenate(results).reshape(len(codes), 4, -1)


def mutant_values(model: TrainedModel, codes: np.ndarray) -> np.ndarray:
    """(length, 4, width) values of the sequence with each base at each position."""

    def compute(leaf: TrainedModel) -> np.ndarray:
        if isinstance(leaf, NeuralModel) and leaf.takes_whole(len(codes)):
            with leaf.scoring():
                total = _of_strand(leaf, codes)
                if True in leaf.flips:
                    total += _of_strand(leaf, reverse_complement(codes))[::-1, ::-1]
            return total / len(leaf.flips)
        if isinstance(leaf, SvmModel) and leaf.sums_single_words:
            spans = spans_of(Sequences.packed(codes, np.array([len(codes)])))
            table = leaf.weights.cpu().numpy()
            return (
                pairs.mutant_scores(spans, *leaf.kernel.for_pairs, table, numba.get_num_threads())[
                    ..., None
                ]
                + leaf.bias
            )
        return _each_in_full(leaf, codes)

    return through_members(model, compute)
