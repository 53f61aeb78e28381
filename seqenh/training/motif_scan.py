"""Fitting the weights of a motif scan: ridge regression, from sums gathered in one pass."""

import logging
from collections.abc import Iterator

import numpy as np
import torch

from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.io.databases import load_database
from seqenh.models.ensemble import leaves
from seqenh.models.motif_scan import ScanModel
from seqenh.models.trained import TrainedModel
from seqenh.progress import progress
from seqenh.settings.commands import TrainSettings
from seqenh.settings.models import ScanSettings

log = logging.getLogger(__name__)

_ROWS_PER_CHUNK = 4096
_MOST_MOTIFS = 2000  # memory grows with the square of this
# How large a motif's and a word's weights are expected to be, in the order of the terms.
_PRIOR_SIZES = {
    "best": (0.6, 0.6),
    "even": (1.0, 2.0),
    "central": (1.0, 2.0),
    "even excess": (0.7, 1.0),
    "central excess": (0.7, 1.0),
}
_EVIDENCE_WEIGHT = 0.5


def _chunks(parts: list[Dataset], seed: int) -> Iterator[Dataset]:
    """Each chunk is a fair sample of all the parts."""
    rng = np.random.default_rng(seed)
    count = -(-sum(map(len, parts)) // _ROWS_PER_CHUNK)
    shares = [np.array_split(rng.permutation(len(part)), count) for part in parts]
    for rows in progress(zip(*shares, strict=True), "scanning for motifs", total=count):
        yield Dataset.join([part.take(np.sort(own)) for part, own in zip(parts, rows, strict=True)])


def _moments(
    model: ScanModel, parts: list[Dataset], seed: int, *, standardise: bool
) -> tuple[torch.Tensor, torch.Tensor]:
    """The means and the covariance of the terms, with the targets after them."""
    size = model.linear.in_features + model.width
    sums = torch.zeros(size, dtype=torch.float64, device=model.device)
    products = sums.new_zeros(size, size)
    for number, rows in enumerate(_chunks(parts, seed)):
        pooled = model.pooled(rows.sequences)
        if standardise and number == 0:
            model.terms.mean.copy_(pooled.mean(0))
            model.terms.spread.copy_(pooled.std(0).clamp(min=0.01))
        columns = torch.cat([model.terms(pooled), torch.from_numpy(rows.targets).to(pooled)], dim=1)
        sums += columns.sum(0)
        for first in range(0, size, 512):  # the upper half alone
            band = slice(first, first + 512)
            products[band, first:] += columns[:, band].T @ columns[:, first:]
    count = sum(map(len, parts))
    means, products = sums / count, products.triu_()
    return means, products.add_(products.triu(1).T).div_(count).addr_(means, means, alpha=-1)


def _ridge(
    covariance: torch.Tensor,
    with_target: torch.Tensor,
    variance: float,
    sizes: torch.Tensor,
    count: int,
    penalty: float,
) -> torch.Tensor:
    """Weights are penalised less where a term tells the classes apart by itself."""
    spreads = covariance.diagonal().clamp(min=1e-4)
    evidence = count * with_target.square() / spreads / variance
    priors = sizes.square() * (1 + _EVIDENCE_WEIGHT * evidence).sqrt()
    penalised = covariance.clone()
    penalised.diagonal().add_(penalty * priors.sum() / count * spreads / priors)
    return torch.cholesky_solve(with_target[:, None], torch.linalg.cholesky(penalised))[:, 0]


def fit_scan(
    parts: list[Dataset],
    own: ScanSettings,
    settings: TrainSettings,
    start: TrainedModel | None,
    device: torch.device,
) -> ScanModel:
    """Its values rank sequences, but need calibrating. An earlier model's weights are the prior."""
    training = parts[0]
    earlier = next(
        (m for m, _ in (leaves(start) if start else []) if isinstance(m, ScanModel)), None
    )
    if earlier:
        model = ScanModel(earlier.settings, earlier.titles, training.window, training.outputs)
        model.block.load_state_dict(earlier.block.state_dict())
        model.terms.load_state_dict(earlier.terms.state_dict())
    else:
        motifs = load_database(own.motifs, settings.cache)
        if len(motifs) > _MOST_MOTIFS:
            raise InputError(
                f"{own.motifs} has {len(motifs):,} motifs; a scan takes {_MOST_MOTIFS:,}."
            )
        model = ScanModel.unfitted(own, motifs, training.window, training.outputs)
    count = sum(map(len, parts))
    log.info("Scanning %s rows with %s known motifs", f"{count:,}", f"{len(model.titles):,}")

    with model.to(device).scoring():
        means, moments = _moments(model, parts, settings.seed, standardise=earlier is None)
        terms = model.linear.in_features
        covariance = moments[:terms, :terms]
        is_word = torch.arange(model.block.conv.out_channels, device=device) >= len(model.titles)
        sizes = torch.cat(
            [torch.where(is_word, word, motif) for motif, word in _PRIOR_SIZES.values()]
        )
        for output, column in enumerate(range(terms, len(means))):
            with_target, prior = moments[:terms, column], torch.zeros_like(means[:terms])
            if earlier:
                own_row = output if earlier.outputs == model.outputs else slice(None)
                prior = earlier.linear.weight[own_row].view(-1, terms).mean(0).to(means)
                prior *= (prior @ with_target / (prior @ covariance @ prior)).clamp(min=0)
            unexplained, variance = with_target - covariance @ prior, float(moments[column, column])
            weights = prior + _ridge(covariance, unexplained, variance, sizes, count, own.penalty)
            model.linear.weight[output] = weights
            model.linear.bias[output] = -weights @ means[:terms]
    return model
