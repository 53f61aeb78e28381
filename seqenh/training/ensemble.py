"""Fitting the default model: its members, then their blend and calibration."""

import logging
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import logit

from seqenh.data.build import Prepared
from seqenh.data.combine import holding_out
from seqenh.evaluation.metrics import auroc
from seqenh.models.ensemble import Ensemble
from seqenh.models.trained import TrainedModel
from seqenh.settings.commands import TrainSettings
from seqenh.settings.models import EnsembleSettings
from seqenh.training.fitted import Fitted, Job
from seqenh.training.motif_scan import fit_scan
from seqenh.training.ranks import is_helper

log = logging.getLogger(__name__)

_HELD_OUT = 0.1  # of the training rows, where no validation rows were asked for
# A few hundred rows measure the network's best share poorly, so it is drawn towards a usual one.
_USUAL_SHARE, _SHARE_SPREAD = 0.15, 0.12


def blend(values: np.ndarray, labels: np.ndarray, share: float) -> tuple[np.ndarray, float]:
    """Weights for one or two columns, and a bias, that give logits at a `share` of positives."""
    centres, spreads = values.mean(axis=0), values.std(axis=0) + 1e-4
    standard, signs = (values - centres) / spreads, 2 * labels - 1

    def weights_of(slope: float, second: float) -> np.ndarray:
        return slope * np.array([1 - second, second] if values.shape[1] == 2 else [1.0])

    def loss(guess: np.ndarray) -> float:
        slope, second, bias = guess
        misfit = np.logaddexp(0, -signs * (standard @ weights_of(slope, second) + bias)).sum()
        # The slope's own penalty keeps it finite on rows that separate perfectly.
        priors = ((second - _USUAL_SHARE) / _SHARE_SPREAD) ** 2 / 2 + slope**2 / 50
        return float(misfit + priors) / len(labels)

    bounds = [(0.01, None), (0, 1), (None, None)]
    slope, second, bias = minimize(loss, [1, _USUAL_SHARE, 0], bounds=bounds, tol=1e-10).x
    weights = weights_of(slope, second) / spreads
    return weights, float(bias - weights @ centres + logit(share) - logit(labels.mean()))


def fit_ensemble(
    prepared: Prepared,
    own: EnsembleSettings,
    settings: TrainSettings,
    job: Job,
    device: torch.device,
) -> Fitted:
    if not len(prepared.dataset.part("val")):
        log.info("A tenth of the training rows is set aside for stopping and calibration")
        prepared = replace(
            prepared, dataset=holding_out(prepared.dataset, _HELD_OUT, settings.seed)
        )
    training, validation = (prepared.dataset.part(split) for split in ("train", "val"))

    members: dict[str, TrainedModel] = {}
    facts, history = {}, []
    if network := own.network:
        from seqenh.training.networks import fit_network

        fitted = fit_network(prepared, network, settings, job)
        if is_helper(settings.trainer):
            return fitted
        members[network.name] = fitted.model.to(device)
        facts = fitted.facts
        history = fitted.history
    if own.scan:
        parts = [training, *filter(None, [prepared.training_spares])]
        members = {own.scan.name: fit_scan(parts, own.scan, settings, job.start, device)} | members

    values = np.stack([member.values(validation.sequences) for member in members.values()], axis=2)
    labels, shares = validation.targets.T, training.targets.mean(axis=0)
    weights, biases = zip(*map(blend, values.swapaxes(0, 1), labels, shares), strict=True)
    mixing = np.concatenate([np.diag(column) for column in np.transpose(weights)])
    model = Ensemble(list(members.values()), mixing, np.array(biases), outputs=training.outputs)

    sizes = (np.array(weights) * values.std(axis=0)).mean(axis=0) + 1e-12
    facts["members"] = {
        name: {
            "share": float(size / sizes.sum()),
            "val_auroc": float(np.mean(list(map(auroc, labels, own_values)))),
        }
        for name, size, own_values in zip(members, sizes, values.T, strict=True)
    }
    for name, found in facts["members"].items():
        log.info(
            "%s: validation auROC %.3f, %.0f%% of the blend",
            name,
            found["val_auroc"],
            100 * found["share"],
        )
    return Fitted(model, facts, history)
