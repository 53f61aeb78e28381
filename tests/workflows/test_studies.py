"""cv, compare, transfer, contrast, evaluate, sharing and train_features."""

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK_SVM, SMALL_DEMO, bed, build, metrics, random_dna, tsv, write_records
from scipy.stats import fisher_exact, mannwhitneyu
from sklearn.metrics import roc_auc_score

import seqenh
from seqenh.data.dataset import Dataset
from seqenh.io.feature_files import read_feature_files

NAMES = ["demo", "demo_near", "demo_liver"]


def test_cv_tests_each_row_once_continues_and_predicts_the_mean(simulated, tmp_path):
    regions = tmp_path / "r.bed"
    regions.write_text(simulated[1].read_text())
    arguments = [
        "cv",
        *bed(simulated[0], regions),
        "data.tile=true",
        "data.window=100",
        *QUICK_SVM,
        "folds=3",
        f"out={tmp_path}/cv",
    ]
    out = seqenh.run(*arguments)
    rows, scored = tsv(out / "dataset.tsv"), tsv(out / "predictions.tsv")
    assert scored["name"].tolist() == rows["name"].tolist()
    assert scored.groupby(rows["group"])["fold"].nunique().max() == 1
    assert set(scored.groupby("fold")["label"].mean()) == {0.5}
    each = [roc_auc_score(own["label"], own["score"]) for _, own in scored.groupby("fold")]
    assert metrics(out)["mean"]["auroc"] == pytest.approx(np.mean(each))
    assert metrics(out)["test"]["auroc"] == pytest.approx(
        roc_auc_score(scored["label"], scored["score"])
    )
    folds, text = sorted(out.glob("fits/*")), random_dna(np.random.default_rng(0), 100)
    mean = np.mean([seqenh.load(fold).predict(text) for fold in folds])
    assert seqenh.load(out).predict(text)[0] == pytest.approx(mean, abs=1e-6)

    stamps = [(fold / "model.json").stat().st_mtime_ns for fold in folds]
    (folds[1] / "report.html").unlink()
    pd.testing.assert_frame_equal(tsv(seqenh.run(*arguments) / "predictions.tsv"), scored)
    assert [
        (f / "model.json").stat().st_mtime_ns == s for f, s in zip(folds, stamps, strict=True)
    ] == [True, False, True]
    with pytest.raises(seqenh.InputError, match=r"other settings .'seed'"):
        seqenh.run(*arguments, "seed=1")
    regions.write_text(simulated[1].read_text().split("\n", 1)[1])
    with pytest.raises(seqenh.InputError, match="input files have changed"):
        seqenh.run(*arguments)


def test_compare_tells_a_good_model_from_a_poor_one(simulated, tmp_path):
    out = seqenh.run(
        "compare",
        "models=[naive_bayes,spectrum_svm]",
        *bed(*simulated),
        "split.test=0.3",
        "database=null",
        f"out={tmp_path}/1",
    )
    areas = tsv(out / "comparison.tsv").set_index("model")["auroc"]
    difference = tsv(out / "differences.tsv").iloc[0]
    assert difference["difference"] == pytest.approx(areas["naive_bayes"] - areas["spectrum_svm"])
    assert difference["high"] < 0
    assert difference["p_holm"] < 0.01
    again = seqenh.run("compare", "--config", f"{out}/config.yaml", f"out={tmp_path}/2")
    assert (again / "differences.tsv").read_text() == (out / "differences.tsv").read_text()


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transfer")
    (folder / "d.csv").write_text("a;b;distance\ndemo;demo_near;0,1\ndemo_liver;demo;0\n")
    return seqenh.run(
        *(
            "transfer",
            f"datasets=[{','.join(NAMES)}]",
            "data.enhancers=900",
            "split=random",
            "split.test=0.4",
            *QUICK_SVM,
        ),
        *(
            f"divergence={folder}/d.csv",
            "groups={species:[demo,demo_near],cells:[demo,demo_liver]}",
            f"out={folder}/out",
        ),
    )


@pytest.mark.xdist_group("tomtom")
def test_transfer_scores_all_sources_on_the_same_unseen_rows(grid):
    cells = tsv(grid / "transfer.tsv").set_index(["source", "target"])
    scored = tsv(grid / "predictions.tsv")
    for key, own in scored.groupby(["source", "target"]):
        assert cells.loc[key, "auroc"] == pytest.approx(roc_auc_score(own["label"], own["score"]))
    assert set(scored.groupby(["target", "name"]).size()) == {3}
    blood = tsv(grid / "fits/demo/dataset.tsv")
    seen = set(blood.loc[blood["split"] != "test", "name"])
    liver_test = tsv(grid / "fits/demo_liver/predictions.tsv")
    assert seen & set(liver_test["name"])
    assert not seen & set(scored.loc[scored["target"] == "demo_liver", "name"])

    relative = cells["relative_auroc"]
    assert relative["demo", "demo"] == 1
    assert relative["demo_near", "demo"] > relative["demo_liver", "demo"] + 0.05
    assert cells.loc[("demo_near", "demo"), "divergence"] == 0.1
    sides = ([relative["demo", other], relative[other, "demo"]] for other in NAMES[1:])
    assert tsv(grid / "group_tests.tsv")["p_value"][0] == pytest.approx(mannwhitneyu(*sides).pvalue)


@pytest.mark.xdist_group("tomtom")
def test_related_species_share_their_planted_factors(grid, tmp_path):
    levels = {"GATA1": 9, "GATA2": 9, "GATA3": 0, "HNF4A": 0, "CTCF": 3, "SOX2": 0, "REST": 0}
    (tmp_path / "e.tsv").write_text(
        "gene\tBlood\n" + "".join(f"{g}\t{v}\n" for g, v in levels.items())
    )
    runs = f"runs=[{grid}/fits/demo,{grid}/fits/demo_near]"
    out = seqenh.run(
        "sharing",
        runs,
        "database=JASPAR2014",
        f"expression={tmp_path}/e.tsv",
        "tissue=blood",
        f"out={tmp_path}/s",
    )
    found = metrics(out)
    assert "GATA1" in found["shared"]
    assert "GATA1" not in found["bottom_shared"]
    assert found["random_sets"]["p_value"] < 0.05
    counts = pd.crosstab(
        [gene not in found["shared"] for gene in levels], [not level for level in levels.values()]
    )
    assert found["expression"]["p_value"] == pytest.approx(
        fisher_exact(counts, alternative="greater").pvalue
    )


def test_contrast_drops_shared_regions_and_evens_the_windows(tmp_path):
    folders = [
        seqenh.run(
            "prepare",
            f"data={name}",
            "data.enhancers=600",
            f"data.window={window}",
            f"out={tmp_path}/{name}",
        )
        for name, window in (("demo", 200), ("demo_liver", 260))
    ]
    out = seqenh.run(
        "contrast", f"datasets=[{folders[0]},{folders[1]}]", *QUICK_SVM, f"out={tmp_path}/out"
    )
    pair, rows = tsv(out / "contrast.tsv").iloc[0], tsv(out / "fits/demo_vs_demo_liver/dataset.tsv")
    assert (pair["shared"], len(rows), set(rows["length"])) == (96, 1104, {200})
    assert pair["auroc"] > 0.75


def test_evaluate_on_its_own_data_scores_only_the_test_rows(demo_run, tmp_path):
    out = seqenh.run("evaluate", f"run={demo_run}", *SMALL_DEMO, f"out={tmp_path}")
    pd.testing.assert_frame_equal(
        tsv(out / "predictions.tsv"), tsv(demo_run / "predictions.tsv"), atol=1e-6
    )
    assert len(tsv(out / "dropped.tsv")) == (tsv(demo_run / "dataset.tsv")["split"] != "test").sum()


def test_evaluate_finds_training_rows_under_other_names(demo_run, tmp_path):
    rng = np.random.default_rng(0)
    seen = list(Dataset.from_archive(demo_run).part("train").sequences.texts())
    path = write_records(
        tmp_path / "p.fa",
        [text[30:] for text in seen[:40]] + [random_dna(rng, 170) for _ in range(60)],
    )
    out = seqenh.run(
        "evaluate",
        f"run={demo_run}",
        "data=fasta",
        f"data.positives={path}",
        "negatives=shuffle",
        f"out={tmp_path}/e",
    )
    assert metrics(out)["test"]["positives"] == 60


def test_pooled_orthologues_share_a_split(tmp_path):
    own = [
        build(f"data={name}", "data.enhancers=300", "split=random", "seed=1").table
        for name in ("demo", "demo_far")
    ]
    first, second = (
        table.loc[table["label"] == 1, ["chrom", "start", "end", "name"]] for table in own
    )
    pairs = first.assign(other=second["name"].to_numpy()[::-1])[:100]
    pairs.assign(name="peak" + pairs.index.astype(str)).to_csv(
        tmp_path / "o.tsv", sep="\t", index=False
    )
    pooled = [
        "data=pooled",
        "data.sets=[demo,demo_far]",
        "data.enhancers=300",
        "split=random",
        "seed=1",
    ]

    def together(*more):
        splits = build(*pooled, *more).table.set_index("name")["split"]
        sides = (
            splits.reindex("demo:" + pairs["name"]),
            splits.reindex("demo_far:" + pairs["other"]),
        )
        return (sides[0].reset_index(drop=True) == sides[1].reset_index(drop=True)).dropna().mean()

    assert together() < 0.9
    assert together(f"data.orthologues={tmp_path}/o.tsv") == 1


def test_seqenhdls_files_train_in_either_layout_and_say_that_they_may_leak(tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300)
    features = (rng.random((300, 4, 50)) + 0.5 * labels[:, None, None]).round(3)
    np.savetxt(tmp_path / "y", np.c_[labels, 1 - labels], "%d", "\t")
    for layout, array in (("k_major", features), ("position_major", features.swapaxes(1, 2))):
        np.savetxt(tmp_path / layout, array.reshape(300, -1), "%.3f", "\t")
        read, truth = read_feature_files(tmp_path / layout, tmp_path / "y", layout, 4)
        np.testing.assert_allclose(read, features, atol=1e-6)
        np.testing.assert_array_equal(truth, labels)
    files = [
        f"{part}_{kind}={tmp_path}/{name}"
        for part in ("train", "test")
        for kind, name in (("features", "k_major"), ("labels", "y"))
    ]
    out = seqenh.run(
        "train_features", *files, "layout=k_major", "model.batch_size=16", f"out={tmp_path}/r"
    )
    assert metrics(out)["test"]["auroc"] > 0.95
    assert "may leak" in (out / "report.html").read_text()
