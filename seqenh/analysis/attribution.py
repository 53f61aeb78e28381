"""How much each base of a sequence adds to a model's value."""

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


class Attribution(NamedTuple):
    hypothetical: np.ndarray  # (4, length): what each base would add at each position
    effects: np.ndarray | None = None  # of mutagenesis: (4, length) changes in the value
    error: float = 0.0  # of DeepLIFT: how far the sum is from what it should explain

    def observed(self, codes: np.ndarray) -> np.ndarray:
        return np.where(codes < N, self.hypothetical[codes & 3, np.arange(len(codes))], 0)


def _value(model: TrainedModel, codes: np.ndarray) -> float:
    return model.values(Sequences.packed(codes, np.array([len(codes)]))).item()


def by_mutagenesis(model: TrainedModel, codes: np.ndarray) -> Attribution:
    effects = mutant_values(model, codes)[..., 0].T - _value(model, codes)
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
    model: TrainedModel, codes: np.ndarray, shuffles: int, rng: np.random.Generator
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
    gap = _value(model, codes) - model.values(references).mean()
    return attribution._replace(error=float(abs(attribution.observed(codes).sum() - gap)))
