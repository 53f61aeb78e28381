"""Fitting a k-mer SVM, and choosing its C on validation rows."""

import logging
from typing import Any, NamedTuple

import numpy as np
import torch

from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.evaluation.metrics import auroc
from seqenh.models.svm.embedding import Embedding
from seqenh.models.svm.model import SvmModel, embed
from seqenh.models.svm.solver import solve
from seqenh.models.svm.words import WordKernel
from seqenh.settings.models import SvmSettings
from seqenh.training.fitted import Fitted

log = logging.getLogger(__name__)


class Margin(NamedTuple):
    weights: torch.Tensor
    bias: float
    facts: dict[str, Any]
    cautions: tuple[str, ...]


def fit_margin(
    embedding: Embedding, labels: np.ndarray, costs: torch.Tensor, tolerance: float, steps: int
) -> Margin:
    signs = torch.from_numpy(2.0 * labels - 1).to(costs)
    solution = solve(embedding, signs, costs, tolerance=tolerance, most_steps=steps)
    facts = {
        "device": costs.device.type,
        "converged": solution.violation < tolerance,
        "steps": solution.steps,
        "support_vectors": int(solution.coefficients.count_nonzero()),
    }
    caution = (
        f"The SVM has not converged: after {solution.steps:,} steps its error is "
        f"{solution.violation:.2g}, against a tolerance of {tolerance:g}. Lower model.C or raise "
        "model.max_steps."
    )
    weights = embedding.combine(solution.coefficients).clone()
    return Margin(weights, solution.bias, facts, () if facts["converged"] else (caution,))


def fit_svm(dataset: Dataset, settings: SvmSettings, device: torch.device) -> Fitted:
    training, validation = dataset.part("train"), dataset.part("val")
    if len(settings.C) > 1 and not len(validation):
        raise InputError("choosing among values of model.C needs validation rows. Set split.val.")
    log.info("Training %s on %s rows", settings.name, f"{len(training):,}")
    kernel, labels = WordKernel(settings, device), training.labels
    embedding = embed(settings, kernel, training.sequences)
    positive = (labels == 0).sum() / labels.sum() if settings.class_weights else 1.0
    class_weights = torch.from_numpy(np.where(labels == 1, positive, 1.0)).to(device)

    def fit(cost: float) -> Margin:
        costs = cost * class_weights
        margin = fit_margin(embedding, labels, costs, settings.tolerance, settings.max_steps)
        return margin._replace(facts=margin.facts | {"C": cost})

    if len(settings.C) == 1:
        best = fit(settings.C[0])
    else:
        held_out = embed(settings, kernel, validation.sequences)
        tried: list[dict[str, float]] = []
        for cost in sorted(set(settings.C)):
            margin = fit(cost)
            area = auroc(validation.labels, held_out.score(margin.weights).cpu().numpy())
            log.info("C = %g: validation auROC %.3f", cost, area)
            if all(area > earlier["val_auroc"] for earlier in tried):
                best = margin
            tried.append({"C": cost, "val_auroc": area})
        best.facts["tried"] = tried
    model = SvmModel(settings, best.weights, best.bias, training.window)
    model.notes = best.cautions
    return Fitted(model, best.facts)
