import numpy as np
import pandas as pd
import pytest
import torch
from helpers import (
    SMALL_DEMO,
    bed,
    build,
    coverage,
    fitted,
    held_out_auroc,
    metrics,
    random_dna,
    reverse_complement,
    settings,
    tsv,
)
from sklearn.linear_model import Ridge

import seqenh
from seqenh.data.dataset import Dataset
from seqenh.data.repeats import repeats
from seqenh.features.onehot import one_hot
from seqenh.training.ensemble import blend
from seqenh.training.fit import prepare_for
from seqenh.training.motif_scan import _ridge


def test_the_whole_number_scan_equals_a_plain_convolution(default_run, device):
    network = seqenh.load(default_run, device=device.type).members[0].network.eval()
    codes = torch.randint(5, (3, 333), dtype=torch.uint8, device=device)
    block, dna = network.blocks[0], one_hot(codes)
    strands = torch.maximum(block.conv(dna), block.conv(dna.flip(1, 2)).flip(2))
    expected = torch.nn.functional.max_pool1d(strands, 8).relu()
    torch.testing.assert_close(block.fast(codes).transpose(1, 2), expected, atol=1e-2, rtol=0)
    torch.testing.assert_close(network.fast(codes), network(dna), atol=1e-4, rtol=1e-3)


def test_the_ridge_equals_scikit_learns_on_rescaled_terms():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(200, 30)) * rng.uniform(0.5, 3, 30)
    labels = (terms[:, 0] + rng.normal(size=200) > 0).astype(float)
    scales = (1 + 200 * np.corrcoef(terms.T, labels)[-1, :-1] ** 2 / 2) ** 0.25
    factors = scales / terms.std(axis=0)
    expected = Ridge(2 * (scales**2).sum()).fit(terms * factors, labels).coef_ * factors
    moments = torch.from_numpy(np.cov(terms.T, labels, bias=True))
    ours = _ridge(moments[:-1, :-1], moments[:-1, -1], labels.var(), torch.ones(30), 200, 2.0)
    np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_the_blend_recovers_true_logits_at_the_training_ratio():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50_000, 2)) * [5, 1]
    labels = (rng.logistic(size=len(values)) < values @ [0.1, 1.5]).astype(int)
    weights, bias = blend(values, labels, 0.2)
    np.testing.assert_allclose([*weights, bias], [0.1, 1.5, np.log(0.25)], atol=0.05)


def test_given_and_learned_motifs_are_kept_apart_and_both_count(default_run):
    members, test = metrics(default_run)["training"]["members"], metrics(default_run)["test"]
    assert test["auroc"] > 0.9
    assert min(member["share"] for member in members.values()) > 0.1
    assert tsv(default_run / "known_motifs.tsv")["name"][0] == "GATA"
    assert "MOTIF m20" not in (default_run / "motifs.meme").read_text()
    scored = tsv(default_run / "predictions.tsv")
    assert scored["score"].mean() == pytest.approx(scored["label"].mean(), abs=0.05)


def test_scores_ignore_strand_and_company(default_run):
    model, rng = seqenh.load(default_run), np.random.default_rng(0)
    texts = [random_dna(rng, length) for length in (30, 200, 203, 1500)]
    alone = [model.predict(reverse_complement(text))[0] for text in texts]
    np.testing.assert_allclose(model.predict(texts), alone, atol=1e-5)


@pytest.mark.parametrize("more", ["split.val=0", "features=fold_change"])
def test_no_signal_scores_near_chance(noise, few_motifs, more):
    result, dataset = fitted(*noise, *few_motifs, more, "trainer.max_epochs=2")
    assert held_out_auroc(result, dataset) == pytest.approx(0.5, abs=0.06)
    assert result.model.score(dataset.part("test").sequences).std() < 0.1


def test_spare_negatives_lie_in_training_ground_and_change_no_row(simulated):
    prepared = prepare_for(settings("train", *bed(*simulated)))
    rows, spares = prepared.dataset.table, prepared.training_spares.table
    pd.testing.assert_frame_equal(rows, build(*bed(*simulated)).table)
    training = rows[(rows["split"] == "train") & (rows["label"] == 1)]
    assert len(spares) == 3 * len(training)
    assert not set(spares["chrom"]) & set(rows.loc[rows["split"] != "train", "chrom"])
    depth = coverage(pd.concat([rows, spares]), dict.fromkeys(rows["chrom"], 100_000))
    assert max(own.max() for own in depth.values()) == 1
    assert spares["gc"].mean() == pytest.approx(training["gc"].mean(), abs=0.005)


def test_several_cell_types_get_an_output_each(few_motifs, tmp_path):
    sets = ["data=multi", "data.sets=[demo,demo_liver]", "data.enhancers=1200"]
    run = seqenh.run(
        "train", *sets, *few_motifs, "trainer.max_epochs=12", "database=null", f"out={tmp_path}/r"
    )
    outputs = metrics(run)["test"]["outputs"]
    assert min(outputs["demo"]["auroc"], outputs["demo_liver"]["auroc"]) > 0.85
    filler = random_dna(np.random.default_rng(0), 60)
    (tmp_path / "in.fa").write_text(
        "".join(f">{w}\n{(filler + w) * 3}\n" for w in ("AGATAAGA", "ATTGCGCAAT"))
    )
    both = tsv(seqenh.run("predict", f"run={run}", f"input={tmp_path}/in.fa", f"out={tmp_path}/b"))
    assert (both["score:demo"] > both["score:demo_liver"]).tolist() == [True, False]
    one = tsv(
        seqenh.run(
            "predict",
            f"run={run}",
            f"input={tmp_path}/in.fa",
            "output=demo_liver",
            f"out={tmp_path}/o",
        )
    )
    np.testing.assert_allclose(one["score"], both["score:demo_liver"], atol=1e-6)
    with pytest.raises(seqenh.InputError, match="output=: demo, demo_liver"):
        seqenh.run("explain", f"run={run}", f"input={tmp_path}/in.fa", f"out={tmp_path}/e")


def test_fine_tuning_starts_from_the_run_and_tests_nothing_that_it_saw(demo_run, tmp_path):
    arguments = [
        *SMALL_DEMO,
        "split=random",
        "split.test=0.4",
        "trainer.max_epochs=1",
        "database=null",
    ]
    tuned = seqenh.run(
        "train", *arguments, f"init={demo_run}", "model.learning_rate=1e-6", f"out={tmp_path}/1"
    )
    assert metrics(tuned)["test"]["auroc"] > 0.9
    earlier, test = tsv(demo_run / "dataset.tsv"), tsv(tuned / "predictions.tsv")
    assert not set(test["name"]) & set(earlier.loc[earlier["split"] != "test", "name"])
    # A run keeps what its forebears saw, though its own data is other.
    second = seqenh.run(
        "train",
        "data=demo_liver",
        "data.enhancers=200",
        *arguments[-2:],
        f"init={demo_run}",
        f"out={tmp_path}/2",
    )
    assert repeats(
        Dataset.from_archive(demo_run).part("train"), seqenh.workflows.seen.seen_rows(second)
    ).all()


def test_the_default_model_keeps_what_it_knew_when_fine_tuned(default_run, tmp_path):
    few = [
        "data=demo",
        "data.enhancers=100",
        "split.test=0.4",
        "split.val=0.3",
        "trainer.max_epochs=1",
        "database=null",
    ]
    run = seqenh.run("train", *few, f"init={default_run}", f"out={tmp_path}")
    assert min(member["val_auroc"] for member in metrics(run)["training"]["members"].values()) > 0.7
