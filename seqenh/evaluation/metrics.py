"""How well scores separate the classes, with intervals and baselines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from seqenh.data.dataset import Dataset

GRID = np.linspace(0, 1, 201)  # false-positive rates for ROC curves, recalls for PR curves
_RESAMPLED_ROWS = 30_000_000  # bounds the bootstrap's work; large sets have narrow intervals anyway


class Ranking:
    """Rows in order of falling score, from which any resample's curves take one pass."""

    def __init__(self, labels: np.ndarray, scores: np.ndarray) -> None:
        self.order = np.argsort(-scores, kind="stable")
        self.labels = labels[self.order]
        ordered = scores[self.order]
        self.tie_ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))

    def counts(self, weights: np.ndarray | None = None) -> "Counts":
        weights = np.ones(len(self.order), np.int64) if weights is None else weights[self.order]
        called = np.cumsum(weights)[self.tie_ends]
        true = np.cumsum(weights * self.labels)[self.tie_ends]
        return Counts(np.append(0, true), np.append(0, called - true))


class Counts(NamedTuple):
    """True and false positives at each threshold, from none called to all."""

    true: np.ndarray
    false: np.ndarray

    @property
    def precision(self) -> np.ndarray:
        return self.true / np.maximum(self.true + self.false, 1)

    @property
    def auroc(self) -> float:
        return float(np.trapezoid(self.true, self.false) / self.true[-1] / self.false[-1])

    @property
    def auprc(self) -> float:
        """Average precision. A trapezoid area would flatter it."""
        return float((np.diff(self.true) * self.precision[1:]).sum() / self.true[-1])

    @property
    def roc_curve(self) -> np.ndarray:
        return np.interp(GRID * self.false[-1], self.false, self.true / self.true[-1])

    @property
    def pr_curve(self) -> np.ndarray:
        return self.precision[np.searchsorted(self.true, np.maximum(GRID * self.true[-1], 0.5))]


def auroc(labels: np.ndarray, scores: np.ndarray) -> float:
    return Ranking(labels, scores).counts().auroc


def resamples(labels: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Row weights for each bootstrap draw. Groups are drawn whole, as their rows are related."""
    _, members = np.unique(groups, return_inverse=True)
    size, rng = members.max() + 1, np.random.default_rng(0)
    for _ in range(int(np.clip(_RESAMPLED_ROWS // len(labels), 200, 1000))):
        weights = np.bincount(rng.integers(size, size=size), minlength=size)[members]
        if 0 < weights @ labels < weights.sum():
            yield weights


def interval(draws: Any) -> np.ndarray:
    """The central 95% of the draws, along the first axis."""
    return np.quantile(draws, [0.025, 0.975], axis=0)


@dataclass(frozen=True)
class Performance:
    """A ranking's areas and curves, each with its 95% interval."""

    counts: Counts
    auroc_interval: np.ndarray
    auprc_interval: np.ndarray
    roc_band: np.ndarray  # (2, len(GRID))
    pr_band: np.ndarray

    def summary(self) -> dict[str, Any]:
        return {
            "auroc": self.counts.auroc,
            "auroc_ci": self.auroc_interval.tolist(),
            "auprc": self.counts.auprc,
            "auprc_ci": self.auprc_interval.tolist(),
        }


def performance(labels: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> Performance:
    ranking = Ranking(labels, scores)
    draws = [
        (counts.auroc, counts.auprc, counts.roc_curve, counts.pr_curve)
        for counts in map(ranking.counts, resamples(labels, groups))
    ]
    return Performance(ranking.counts(), *map(interval, zip(*draws, strict=True)))


@dataclass(frozen=True)
class Evaluation:
    model: Performance
    baselines: dict[str, Performance]
    calls: dict[str, Any]  # metrics of the yes-or-no calls at the model's threshold

    def summary(self) -> dict[str, Any]:
        baselines = {name: baseline.summary() for name, baseline in self.baselines.items()}
        return self.model.summary() | self.calls | {"baselines": baselines}


def _call_metrics(labels: np.ndarray, called: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    tn, fp, fn, tp = np.bincount(2 * labels + called, minlength=4).tolist()
    correct = (called == labels).astype(np.int64)
    accuracies = [weights @ correct / weights.sum() for weights in resamples(labels, groups)]
    spread = ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5
    return {
        "accuracy": (tp + tn) / len(labels),
        "accuracy_ci": interval(accuracies).tolist(),
        "precision": tp / max(tp + fp, 1),
        "recall": tp / (tp + fn),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn) / spread if spread else 0.0,
        "positives": tp + fn,
        "negatives": tn + fp,
    }


def baselines_of(rows: Dataset, training: Dataset) -> dict[str, Performance]:
    """Each baseline learns its direction from `training` alone."""
    baselines = {}
    for column in ("gc", "length"):
        values = rows.table[column].to_numpy(float)
        if column == "gc" or np.ptp(values) > 0:
            rises = auroc(training.labels, training.table[column].to_numpy(float)) >= 0.5
            signed = values if rises else -values
            baselines[f"{column}_only"] = performance(rows.labels, signed, rows.groups)
    return baselines


def evaluate(
    labels: np.ndarray,
    scores: np.ndarray,
    groups: np.ndarray,
    threshold: float,
    baselines: dict[str, Performance],
) -> Evaluation:
    calls = _call_metrics(labels, scores >= threshold, groups)
    return Evaluation(performance(labels, scores, groups), baselines, calls)
