"""How much each base of a sequence adds to a model's value, and which stretches add most."""

import warnings
from typing import NamedTuple

import numpy as np
import torch

from seqenh.analysis.mutagenesis import mutant_values
from seqenh.data.shuffle import dinucleotide_shuffle
from seqenh.features.onehot import OneHot, one_hot
from seqenh.io.sequences import N, Sequences
from seqenh.models.device import exact_convolutions
from seqenh.models.ensemble import leaves
from seqenh.models.motif_scan import Excess
from seqenh.models.neural import NeuralModel
from seqenh.models.plain import plain_module
from seqenh.models.pooling import Exp, Log
from seqenh.models.trained import TrainedModel

_STRETCH, _SHORTEST_STRETCH, _STRETCHES = 10, 6, 3
_WEAKEST_STRETCH = 0.3  # as a share of the best stretch
_WEAKEST_END = 0.2  # as a share of its stretch's best base


class Attribution(NamedTuple):
    hypothetical: np.ndarray  # (4, length): what each base would add at each position
    effects: np.ndarray | None = None  # of mutagenesis: (4, length) changes in the value
    error: float | None = None  # of DeepLIFT: how far the sum is from what it should explain

    def observed(self, codes: np.ndarray) -> np.ndarray:
        return np.where(codes < N, self.hypothetical[codes & 3, np.arange(len(codes))], 0)


def by_mutagenesis(model: TrainedModel, codes: np.ndarray, value: float) -> Attribution:
    effects = mutant_values(model, codes)[..., 0].T - value
    effects[codes[codes < N], np.flatnonzero(codes < N)] = 0
    return Attribution(effects - effects.mean(axis=0), effects)


def why_no_deeplift(model: TrainedModel, length: int | None = None) -> str | None:
    for leaf, _ in leaves(model):
        if not isinstance(leaf, NeuralModel):
            return "the model is not a network"
        if not isinstance(leaf.encoder, OneHot):
            return "no gradient reaches the bases through fold changes"
        if leaf.network.lstm is not None:
            return "it has no rule for a BiLSTM"
        if length is not None and not leaf.takes_whole(length):
            return f"the model does not take {length:,} bp in one piece"
    return None


def by_deeplift(
    model: TrainedModel, codes: np.ndarray, value: float, shuffles: int, rng: np.random.Generator
) -> Attribution:
    from tangermeme.deep_lift_shap import _nonlinear, deep_lift_shap

    copies = Sequences(codes, np.zeros(shuffles, np.int64), np.full(shuffles, len(codes)))
    references = dinucleotide_shuffle(copies, rng)
    networks = [m for m, _ in leaves(model) if isinstance(m, NeuralModel)]
    # Its warnings are about N and about convergence, which is measured here for each record.
    with warnings.catch_warnings(action="ignore"), exact_convolutions():
        found = deep_lift_shap(
            plain_module(model),
            one_hot(torch.from_numpy(codes)[None]).contiguous(),
            references=one_hot(torch.from_numpy(references.codes).view(shuffles, -1)).contiguous()[
                None
            ],
            batch_size=max(
                min(network.bases_per_batch for network in networks) // (4 * len(codes)), 1
            ),
            hypothetical=True,
            additional_nonlinear_ops=dict.fromkeys([Exp, Log, Excess], _nonlinear),
            only_warn=True,
            device=networks[0].device,
        )
    attribution = Attribution(found[0].cpu().numpy())
    gap = value - model.values(references).mean()
    return attribution._replace(error=float(abs(attribution.observed(codes).sum() - gap)))


def strongest_stretches(importances: np.ndarray) -> list[tuple[int, int]]:
    """The starts and ends of the few short stretches that add most, the strongest first."""
    if len(importances) < _STRETCH:
        return []
    sums = np.convolve(importances, np.ones(_STRETCH), "valid")
    found: list[tuple[int, int]] = []
    floor = max(_WEAKEST_STRETCH * sums.max(), 0)
    while len(found) < _STRETCHES and sums.max() > floor:
        first = int(sums.argmax())
        own = importances[first : first + _STRETCH]
        strong = np.flatnonzero(own >= _WEAKEST_END * own.max())
        start = min(int(strong[0]), _STRETCH - _SHORTEST_STRETCH)
        found.append((first + start, first + max(int(strong[-1]) + 1, start + _SHORTEST_STRETCH)))
        sums[max(first - _STRETCH + 1, 0) : first + _STRETCH] = -np.inf
    return found
