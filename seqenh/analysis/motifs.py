"""The motifs that a model learned: from its first-layer filters, or from its top k-mers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeGuard

import numpy as np
import pandas as pd
import torch
from torch.nn import functional

from seqenh.analysis.kmers import kmer_motifs, ranked_kmers
from seqenh.data.dataset import Dataset
from seqenh.features.onehot import OneHot, one_hot
from seqenh.io.meme import Motif, information
from seqenh.io.sequences import Sequences
from seqenh.models.device import exact_convolutions
from seqenh.models.ensemble import leaves
from seqenh.models.motif_scan import ScanModel
from seqenh.models.neural import NetworkModel
from seqenh.models.trained import KmerWeights, TrainedModel

TOP_SHARE = 0.05
_MOST_SAMPLE_BASES = 3_000_000
# Tomtom finds near-uniform columns highly similar to everything, so they are kept from it.
_FEWEST_SITES = 10
_FLANK_BITS = 0.2
_FEWEST_BITS = 3.0
_NARROWEST = 4


@dataclass(frozen=True)
class Learned:
    """Motifs from the one that speaks most for enhancers to the one that speaks most against."""

    motifs: list[Motif]
    importances: list[float]
    method: str  # a sentence on where they come from, or on why there are none

    def table(self) -> pd.DataFrame:
        rows = [(motif.id, motif.name) for motif in self.motifs]
        return pd.DataFrame(rows, columns=["motif", "name"]).assign(importance=self.importances)


def motif_sample(dataset: Dataset) -> Dataset:
    """The rows that filters are read on: validation, or training if there is none. Never test."""
    rows = dataset.part("val") if len(dataset.part("val")) else dataset.part("train")
    share = _MOST_SAMPLE_BASES / rows.sequences.lengths.sum()
    rng = np.random.default_rng(0)
    chosen = [
        rng.permutation(members)[: int(np.ceil(share * len(members)))]
        for members in (np.flatnonzero(rows.labels == label) for label in (0, 1))
    ]
    sample = rows.take(np.sort(np.concatenate(chosen)))
    return Dataset(sample.table, sample.sequences)


@torch.no_grad()
def filter_counts(model: NetworkModel, sequences: Sequences) -> np.ndarray:
    """(filters, 4, width) base counts of the patches that pass half of each filter's maximum."""
    conv = next(model.network.each_block()).conv
    width, pieces = conv.kernel_size[0], model.central_pieces(sequences)

    def responses() -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for flip in model.flips:
            for _, codes, _ in model.batches(pieces, flip=flip):
                patches = (
                    one_hot(codes).unfold(2, width, 1).transpose(1, 2).flatten(2).flatten(0, 1)
                )
                # Padding is N, and a patch with an N is no site.
                patches = patches[patches.sum(dim=1) == width]
                if len(patches):
                    yield patches, functional.linear(patches, conv.weight.flatten(1), conv.bias)

    highest = torch.zeros(conv.out_channels, device=model.device)
    for _, activations in responses():
        highest = torch.maximum(highest, activations.amax(dim=0))
    counts = torch.zeros_like(conv.weight).flatten(1)
    for patches, activations in responses():
        counts += activations.gt_(highest / 2).T @ patches
    return counts.view_as(conv.weight).cpu().numpy()


def _contrast(labels: np.ndarray) -> np.ndarray:
    """Weights on the rows that give the gap between the classes' means."""
    return np.where(labels == 1, 1 / labels.sum(), -1 / (labels == 0).sum())


def filter_importances(model: NetworkModel, sample: Dataset, weights: np.ndarray) -> np.ndarray:
    """Each filter's part in the gap between the mean logits of positives and of negatives.

    This is gradient times activation, which is exact when only pooling and a linear layer follow.
    Scaling a filter's weights scales its activation, so the weights' gradient gives it directly.
    `weights` are those of the network's outputs in the logit.
    """
    conv = next(model.network.each_block()).conv
    contrast = _contrast(sample.labels)[:, None] * weights
    totals = torch.zeros(conv.out_channels, device=model.device)
    model.network.eval()
    if model.network.lstm is not None:
        model.network.lstm.train()  # cuDNN gives gradients only then; it has no dropout
    for rows, codes, lengths in model.batches(model.central_pieces(sample.sequences), flip=False):
        gap = (
            model.network.fast(codes, lengths) * torch.from_numpy(contrast[rows]).to(totals)
        ).sum()
        weight, bias = conv.parameters()
        for_weight, for_bias = torch.autograd.grad(gap, [weight, bias])
        totals += ((for_weight * weight).sum((1, 2)) + for_bias * bias).detach()
    return totals.cpu().numpy()


def _informative_core(counts: np.ndarray) -> np.ndarray | None:
    sites = counts[:, 0].sum()
    if sites < _FEWEST_SITES:
        return None
    probabilities = counts.astype(float) / counts.sum(axis=0)
    bits = information(probabilities) - 3 / (2 * np.log(2) * sites)  # less what chance gives
    strong = np.flatnonzero(bits >= _FLANK_BITS)
    if (
        not len(strong)
        or strong[-1] - strong[0] + 1 < _NARROWEST
        or bits[strong].sum() < _FEWEST_BITS
    ):
        return None
    return probabilities[:, strong[0] : strong[-1] + 1]


def _filter_motifs(model: NetworkModel, sample: Dataset, weights: np.ndarray) -> Learned:
    with exact_convolutions():
        counts = filter_counts(model, sample.sequences)
        importances = filter_importances(model, sample, weights)
    motifs, kept = [], []
    for number in np.argsort(-importances, kind="stable"):
        if (core := _informative_core(counts[number])) is not None:
            consensus = "".join("ACGT"[base] for base in core.argmax(axis=0))
            motifs.append(
                Motif(f"filter{number}", consensus, core, round(counts[number, :, 0].sum()))
            )
            kept.append(float(importances[number]))
    method = (
        "Each motif sums the sites that drive a first-layer filter past half of its maximum; "
        f"{len(counts) - len(motifs)} of {len(counts)} filters were dead or too vague to keep. "
        "Importance is the filter's part in the gap between the classes' mean logits."
    )
    return Learned(motifs, kept, method)


def _top_kmer_motifs(table: KmerWeights, share: float, most: int | None) -> Learned:
    ranked = ranked_kmers(table)
    top = ranked[: int(np.ceil(share * len(ranked)))][:most]
    method = (
        f"The motifs are the {len(top):,} {table.k}-mers of {len(ranked):,} that speak most for "
        "enhancers. Importance is the k-mer's weight."
    )
    return Learned(kmer_motifs(top, table.k), table.weights[top].tolist(), method)


def has_filters(model: TrainedModel) -> TypeGuard[NetworkModel]:
    return (
        isinstance(model, NetworkModel)
        and isinstance(model.encoder, OneHot)
        and not model.settings.share_channels
        and (model.settings.widths or [0])[0] >= _NARROWEST
    )


def learned_motifs(
    model: TrainedModel, sample: Dataset, *, top: float = TOP_SHARE, most: int | None = None
) -> Learned:
    """Filters where the model has them, or else the `top` share of its k-mers, up to `most`."""
    for leaf, weights in leaves(model):
        if has_filters(leaf):
            return _filter_motifs(leaf, sample, weights)
        if table := leaf.kmer_weights():
            return _top_kmer_motifs(table, top, most)
    return Learned(
        [], [], "This model has neither learned sequence filters nor k-mer weights to show."
    )


def given_motifs(model: TrainedModel, sample: Dataset) -> Learned | None:
    """The known motifs that the model scans with, if any, by their part in its logits."""
    scan, weights = next(
        (pair for pair in leaves(model) if isinstance(pair[0], ScanModel)), (None, None)
    )
    if not isinstance(scan, ScanModel):
        return None
    with scan.scoring():
        terms = scan.terms(scan.pooled(sample.sequences)).cpu().numpy()
        parts = (_contrast(sample.labels) @ terms) * (weights @ scan.linear.weight.cpu().numpy())
    by_filter = parts.reshape(-1, scan.block.conv.out_channels).sum(axis=0)
    motifs = scan.motifs()
    order = np.argsort(-by_filter[: len(motifs)], kind="stable")
    method = (
        f"These {len(motifs):,} motifs of {Path(scan.settings.motifs).name} were given to the "
        "model, which learned only how much each counts. Importance is the motif's part in the gap "
        f"between the classes' mean logits: {by_filter[: len(motifs)].sum():.2f} in all, beside "
        f"{by_filter[len(motifs) :].sum():.2f} for short words. Similar motifs share their part."
    )
    return Learned([motifs[index] for index in order], by_filter[order].tolist(), method)
