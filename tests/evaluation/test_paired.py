import numpy as np
import pytest
from scipy.stats import norm

from seqenh.evaluation.paired import holm, paired_differences


def delong_p(labels, first, second):
    wins = [(s[labels == 1, None] > s[labels == 0]).astype(float) for s in (first, second)]
    gaps = wins[0] - wins[1]
    variance = sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1))
    return 2 * norm.sf(abs(gaps.mean()) / variance**0.5)


def test_p_values_agree_with_delongs_and_respect_groups():
    rng = np.random.default_rng(1)
    labels, shared = np.arange(600) % 2, rng.normal(size=600)
    scores = {
        name: gain * labels + shared + 0.5 * rng.normal(size=600)
        for name, gain in (("a", 1), ("b", 0.95))
    }
    ours = paired_differences(labels, scores, np.arange(600))["p_value"][0]
    assert ours == pytest.approx(delong_p(labels, *scores.values()), abs=0.03)
    copies = {name: np.tile(own, 5) for name, own in scores.items()}
    grouped = paired_differences(np.tile(labels, 5), copies, np.tile(np.arange(600), 5))
    assert grouped["p_value"][0] == pytest.approx(ours)


def test_holm():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])
