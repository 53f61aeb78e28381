import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import Ranking, baselines_of, evaluate, performance


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 6), st.integers(0, 3))))
def test_areas_equal_scikit_learns_with_ties_and_weights(rows):
    labels, scores, weights = np.array([(0, 2, 1), (1, 2, 1), *rows]).T
    counts = Ranking(labels, scores).counts(weights)
    assert counts.auroc == pytest.approx(
        reference.roc_auc_score(labels, scores, sample_weight=weights)
    )
    expected = reference.average_precision_score(labels, scores, sample_weight=weights)
    assert counts.auprc == pytest.approx(expected)


def test_intervals_have_the_sampling_width_and_copies_do_not_narrow_them():
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    samples = labels + rng.normal(size=(300, 300))
    true_width = 3.92 * np.std([reference.roc_auc_score(labels, scores) for scores in samples])
    for copies in (1, 8):
        columns = (np.tile(column, copies) for column in (labels, samples[0], np.arange(300)))
        assert np.ptp(performance(*columns).auroc_interval) == pytest.approx(true_width, rel=0.2)


def test_calls_and_baselines():
    rng, labels = np.random.default_rng(0), np.arange(200) % 2
    scores, gc = (labels + rng.normal(size=200) for _ in range(2))
    table = pd.DataFrame({"label": labels, "group": range(200), "gc": gc, "length": 9})
    # In training, GC points the other way; the baseline must not peek at the scored rows.
    training = Dataset(table.assign(gc=-gc), None)
    baselines = baselines_of(Dataset(table, None), training)
    summary = evaluate(labels, scores, np.arange(200), 0.5, baselines).summary()
    assert summary["accuracy"] == reference.accuracy_score(labels, scores >= 0.5)
    assert summary["mcc"] == pytest.approx(reference.matthews_corrcoef(labels, scores >= 0.5))
    assert summary["f1"] == pytest.approx(reference.f1_score(labels, scores >= 0.5))
    assert list(summary["baselines"]) == ["gc_only"]
    assert summary["baselines"]["gc_only"]["auroc"] == pytest.approx(
        reference.roc_auc_score(labels, -gc)
    )
