import numpy as np
import pytest
import torch
from helpers import SMALL_DEMO, bed, build, fasta, fitted, held_out_auroc, random_dna, settings
from sklearn.metrics import log_loss, roc_auc_score

from seqenh.data.build import Prepared, prepare
from seqenh.features.fold_change import fit_fold_change
from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach
from seqenh.training.datamodule import SequenceDataModule, Serving
from seqenh.training.epochs import Diverged
from seqenh.training.fit import fit
from seqenh.training.fitted import Job


@pytest.mark.parametrize("features", ["onehot", "fold_change"])
@pytest.mark.parametrize("model", ["cnn", "bilstm", "mlp"])
def test_no_signal_scores_near_chance(noise, model, features):
    result = fitted(*noise, f"model={model}", f"features={features}", "trainer.max_epochs=3")
    assert held_out_auroc(*result) == pytest.approx(0.5, abs=0.06)


def test_the_published_protocol_finds_signal_in_noise_and_says_so(noise):
    published = ["model=cnn", "features=fold_change", "features.protocol=as_published"]
    result, dataset = fitted(*noise, *published, "trainer.max_epochs=3")
    assert held_out_auroc(result, dataset) > 0.99
    assert "Inflated" in result.model.notes[0]


@pytest.mark.parametrize(
    "pair", ["bilstm onehot", "cnn fold_change", "bilstm fold_change", "mlp fold_change"]
)
def test_planted_motifs_are_learned(pair, device):
    model, features = pair.split()
    chosen = [f"model={model}", f"features={features}", f"trainer.accelerator={device.type}"]
    assert held_out_auroc(*fitted(*SMALL_DEMO, *chosen, "trainer.max_epochs=8")) > 0.8


def test_test_rows_reach_nothing_and_the_seed_repeats_the_run(simulated):
    overrides = ["model=cnn", "features=fold_change", "features.ks=[5,7]", "trainer.max_epochs=2"]
    chosen = settings("train", *bed(*simulated), *overrides, "trainer.accelerator=cpu")
    states = []
    for corrupt in (False, True):
        prepared = prepare(chosen, controls=3)
        dataset = prepared.dataset
        if corrupt:
            for rows in (dataset.part("test"), prepared.controls.part("test")):
                for row in range(len(rows)):
                    rows.sequences[row][:] = 0
            dataset = dataset.assign(label=dataset.labels ^ (dataset.table["split"] == "test"))
        states.append(fit(Prepared(dataset, prepared.controls), chosen, Job()).model.state()[1])
    torch.testing.assert_close(*states, atol=0, rtol=0)


def test_training_stops_early_and_keeps_the_best_weights(noise):
    overrides = ["model=cnn", "model.patience=2", "model.learning_rate=0.02"]
    result, dataset = fitted(*noise, *overrides, "trainer.precision=32-true")
    best, validation = min(result.history, key=lambda e: e["val/loss"]), dataset.part("val")
    assert len(result.history) == best["epoch"] + 2
    scores = result.model.score(validation.sequences)
    assert log_loss(validation.labels, scores) == pytest.approx(best["val/loss"], abs=1e-4)
    assert roc_auc_score(validation.labels, scores) == pytest.approx(best["val/auroc"], abs=1e-3)


def test_probabilities_keep_the_training_ratio_under_class_weights(simulated):
    overrides = ["negatives.ratio=4", "model=mlp", "trainer.max_epochs=8"]
    result, dataset = fitted(*bed(*simulated), *overrides)
    assert result.model.score(dataset.sequences).mean() == pytest.approx(0.2, abs=0.05)


def test_padding_does_not_show_a_fixed_window_the_length(tmp_path):
    rng = np.random.default_rng(0)
    classes = ([random_dna(rng, length) for _ in range(600)] for length in (60, 120))
    overrides = ["model=cnn", "model.pooling=flatten", "trainer.max_epochs=4", "split.test=0.5"]
    result = fitted(*fasta(tmp_path, *classes), *overrides)
    assert held_out_auroc(*result) == pytest.approx(0.5, abs=0.08)


def test_mixed_precision_learns_as_fp32_does(device):
    chosen = ["model=cnn", "trainer.max_epochs=2", f"trainer.accelerator={device.type}"]
    chosen += ["model.filters=[32,16]", "model.widths=[8,3]", "model.pools=[4,2]"]
    losses = [
        fitted(*SMALL_DEMO, *chosen, f"trainer.precision={precision}")[0].history[-1]
        for precision in ("32-true", "bf16-mixed")
    ]
    assert losses[0]["val/loss"] == pytest.approx(losses[1]["val/loss"], abs=0.02)


def test_divergence_is_an_error(simulated):
    with pytest.raises(Diverged):
        fitted(*bed(*simulated), "model=mlp", "model.learning_rate=1e30")


def test_the_datamodule_serves_each_row_once_as_either_features(simulated):
    dataset = build(*bed(*simulated))
    features = settings("train", "features=fold_change").features
    for encoder, folds in ((OneHot(), None), fit_fold_change(features, dataset, None, 0)):
        module = SequenceDataModule(dataset, Serving(Reach(200, 200), 50), encoder, folds)
        batches = list(module.train_dataloader())
        assert len(batches) == len(module.train_dataloader())
        inputs = torch.cat([batch.inputs for batch in batches])
        assert inputs.unique(dim=0).shape == inputs.shape == (len(dataset.part("train")), 4, 200)
