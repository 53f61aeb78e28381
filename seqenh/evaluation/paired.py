"""Whether models that scored the same rows really differ."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import erfc

from seqenh.evaluation.metrics import Ranking, interval, resamples


def holm(p_values: np.ndarray) -> np.ndarray:
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def paired_differences(
    labels: np.ndarray, scores: dict[str, np.ndarray], groups: np.ndarray
) -> pd.DataFrame:
    """For each pair and area: the difference, its 95% interval, and a two-sided p-value.

    All models meet the same bootstrap draws of groups. The p-value is that of the difference over
    its bootstrap standard error, and `p_holm` allows for the number of pairs.
    """
    rankings = [Ranking(labels, own) for own in scores.values()]

    def areas(weights: np.ndarray | None) -> list[tuple[float, float]]:
        return [(c.auroc, c.auprc) for c in (ranking.counts(weights) for ranking in rankings)]

    observed = np.array(areas(None))
    draws = np.array([areas(w) for w in resamples(labels, groups)])
    rows = []
    for area, metric in enumerate(("auroc", "auprc")):
        for (one, first), (other, second) in combinations(enumerate(scores), 2):
            gap, gaps = (
                part[..., one, area] - part[..., other, area] for part in (observed, draws)
            )
            p_value = erfc(abs(gap) / max(gaps.std(ddof=1), 1e-12) / 2**0.5)
            rows.append((metric, first, second, float(gap), *interval(gaps), p_value))
    table = pd.DataFrame(
        rows, columns=["metric", "first", "second", "difference", "low", "high", "p_value"]
    )
    return table.assign(
        p_holm=table.groupby("metric")["p_value"].transform(lambda p: holm(p.to_numpy()))
    )
