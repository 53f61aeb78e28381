import numpy as np
import pandas as pd
import pytest
import torch
from helpers import (
    bed,
    fitted,
    held_out_auroc,
    kmers,
    random_dna,
    reverse_complement,
    settings,
    task,
)
from scipy.special import expit
from sklearn.svm import SVC

import seqenh
from seqenh.features.onehot import one_hot
from seqenh.models.storage import load_model, save_model
from seqenh.models.svm.model import embed
from seqenh.training.conventional import estimator

SVMS = [
    "spectrum_svm",
    "mismatch_svm",
    "gappy_svm",
    "poly_svm model.k=4",
    "gkm_svm model.l=8 model.k=5",
]
CONVENTIONAL = [
    "linear_svc",
    "rbf_svc model.gamma=scale",
    "decision_tree",
    "random_forest",
    "adaboost",
    "naive_bayes",
]


def chosen(case):
    return f"model={case}".split()


def reopened(model, folder):
    save_model(model, folder)
    return load_model(folder)


@pytest.mark.parametrize("case", SVMS)
def test_the_solver_agrees_with_libsvm(simulated, tmp_path, case, device):
    arguments = ["negatives.ratio=2", "model.C=3", "model.class_weights=true", "split.test=0.6"]
    result, dataset = fitted(
        *bed(*simulated), *chosen(case), *arguments, f"trainer.accelerator={device.type}"
    )
    model, train = result.model, np.flatnonzero(dataset.table["split"] == "train")
    embedding = embed(model.settings, model.kernel, dataset.sequences)
    units = torch.eye(len(dataset), dtype=torch.float64, device=device)[train]
    gram = (
        torch.stack([embedding.score(embedding.combine(unit)) for unit in units], 1).cpu().numpy()
    )
    labels = dataset.labels[train]
    reference = SVC(
        C=3, kernel="precomputed", class_weight={1: (1 - labels).sum() / labels.sum()}, tol=1e-5
    )
    expected = reference.fit(gram[train], labels).decision_function(gram)
    assert result.facts["converged"]
    np.testing.assert_allclose(
        reopened(model, tmp_path).score(dataset.sequences), expected, atol=5e-3
    )


@pytest.mark.parametrize("case", CONVENTIONAL)
def test_conventional_models_score_as_scikit_learn_does(simulated, tmp_path, case):
    result, dataset = fitted(*bed(*simulated), *chosen(case))
    own = settings("train", *chosen(case)).model

    def rows(part):
        codes = torch.from_numpy(np.stack([part.sequences[row] for row in range(len(part))]))
        return one_hot(codes).transpose(1, 2).flatten(1).numpy()

    train, test = dataset.part("train"), dataset.part("test")
    reference = (
        SVC(kernel="linear", C=own.C, tol=1e-5) if case == "linear_svc" else estimator(own, 0)
    )
    reference.fit(rows(train), train.labels)
    scores = reopened(result.model, tmp_path).score(test.sequences)
    if "svc" in case:
        np.testing.assert_allclose(scores, reference.decision_function(rows(test)), atol=3e-3)
    else:
        scores = expit(scores) if case == "naive_bayes" else scores
        np.testing.assert_allclose(scores, reference.predict_proba(rows(test))[:, 1], atol=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        *SVMS,
        *CONVENTIONAL,
        *(f"{case} features=fold_change features.ks=[5,9]" for case in CONVENTIONAL),
    ],
)
def test_no_signal_scores_near_chance(noise, case):
    assert held_out_auroc(*fitted(*noise, *chosen(case))) == pytest.approx(0.5, abs=0.06)


def test_a_fit_that_has_not_converged_says_so(simulated):
    result, _ = fitted(*bed(*simulated), *chosen(SVMS[-1]), "model.max_steps=2")
    assert not result.facts["converged"]
    assert "has not converged" in result.model.notes[0]


def test_c_is_chosen_on_validation_rows(simulated):
    facts = fitted(*bed(*simulated), "model=spectrum_svm", "model.C=[0.001,3,1000]")[0].facts
    assert facts["C"] == max(facts["tried"], key=lambda tried: tried["val_auroc"])["C"]
    with pytest.raises(seqenh.InputError, match="needs validation rows"):
        fitted(*bed(*simulated), "model=spectrum_svm", "model.C=[1,3]", "split.val=0")


def test_the_exported_table_adds_up_to_the_scores(svm_run, tmp_path):
    out = seqenh.run("export", f"run={svm_run}", f"out={tmp_path}/weights.txt")
    weights = pd.read_csv(out, sep="\t", header=None, index_col=0)[1].to_dict()
    assert len(weights) == (4**8 + 4**4) // 2
    model, text = seqenh.load(svm_run), random_dna(np.random.default_rng(0), 150)
    total = sum(weights[min(word, reverse_complement(word))] for word in kmers(text, 8))
    norm = model.kernel.norms(seqenh.io.sequences.Sequences.from_text([text]))[0]
    assert total / norm + model.bias == pytest.approx(model.predict(text)[0], abs=1e-4)
    assert np.isnan(model.predict("ACGTACGNACGTACG")[0])


@pytest.mark.parametrize("name", ["k562", "gm12878_chromhmm"])
def test_gkm_scores_equal_lsgkms(real_data, name):
    result, dataset = fitted(*task(real_data, name), "model=gkm_svm", "split.val=0")
    theirs = pd.read_csv(real_data / "tasks" / name / "lsgkm_test_scores.tsv", sep="\t")
    test = dataset.part("test")
    expected = theirs.set_index(theirs.columns[0]).iloc[:, -1][test.table["name"]]
    np.testing.assert_allclose(result.model.score(test.sequences), expected, atol=0.005)
