import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import SMALL_DEMO, bed, build, metrics, read_records, tsv, write_records
from sklearn.metrics import average_precision_score, roc_auc_score
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import seqenh
from seqenh.data.dataset import Dataset

QUICK = ["model=cnn", "trainer.max_epochs=1", "database=null"]


def test_the_files_agree_with_one_another(demo_run):
    rows, scored = tsv(demo_run / "dataset.tsv"), tsv(demo_run / "predictions.tsv")
    assert list(rows)[:7] == ["name", "chrom", "start", "end", "label", "split", "gc"]
    assert scored["name"].tolist() == rows.loc[rows["split"] == "test", "name"].tolist()
    test = metrics(demo_run)["test"]
    assert test["auroc"] == pytest.approx(roc_auc_score(scored["label"], scored["score"]))
    assert test["auprc"] == pytest.approx(average_precision_score(scored["label"], scored["score"]))
    assert 0.85 < test["auroc_ci"][0] < test["auroc"] < test["auroc_ci"][1]
    assert (demo_run / "last.ckpt").exists()
    events = EventAccumulator(str(demo_run / "tensorboard")).Reload()
    assert len(events.Scalars("val/auroc")) == metrics(demo_run)["training"]["epochs"]


def test_the_report_stands_alone_and_calls_the_demo_simulated(demo_run):
    page = (demo_run / "report.html").read_text()
    assert "simulated" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )


def test_a_moved_run_predicts_its_test_scores(demo_run, tmp_path):
    moved = shutil.copytree(demo_run, tmp_path / "a b=é,c")
    texts = list(build(*SMALL_DEMO).part("test").sequences.texts())
    write_records(tmp_path / "in.fa", texts)
    out = seqenh.run("predict", f"run={moved}", f"input={tmp_path}/in.fa", f"out={moved}/s.tsv")
    expected = tsv(demo_run / "predictions.tsv")["score"]
    np.testing.assert_allclose(tsv(out)["score"], expected, atol=1e-6)
    np.testing.assert_allclose(seqenh.load(moved).predict(texts), expected, atol=1e-6)


def test_fold_change_tables_travel_with_the_model(simulated, tmp_path):
    run = seqenh.run("train", *bed(*simulated), *QUICK, "features=fold_change", f"out={tmp_path}")
    texts = build(*bed(*simulated)).part("test").sequences.texts()
    scores = tsv(run / "predictions.tsv")["score"]
    np.testing.assert_allclose(seqenh.load(run).predict(texts), scores, atol=1e-6)


def test_a_saved_config_repeats_the_run(simulated, tmp_path):
    chosen = [*bed(*simulated), *QUICK, "seed=5", "trainer.accelerator=cpu"]
    first = seqenh.run("train", *chosen, f"out={tmp_path}/1")
    again = seqenh.run("train", "--config", f"{first}/config.yaml", f"out={tmp_path}/2")
    for name in ("config.yaml", "dataset.tsv", "predictions.tsv", "model.safetensors"):
        assert (first / name).read_bytes() == (again / name).read_bytes()


def test_results_are_overwritten_only_when_asked(simulated, tmp_path):
    arguments = ["prepare", *bed(*simulated), f"out={tmp_path}"]
    (tmp_path / "mine.txt").write_text("keep")
    before = tsv(seqenh.run(*arguments) / "dataset.tsv")
    with pytest.raises(seqenh.InputError, match="overwrite=true"):
        seqenh.run(*arguments, "seed=1")
    assert not tsv(seqenh.run(*arguments, "seed=1", "overwrite=true") / "dataset.tsv").equals(
        before
    )
    assert (tmp_path / "mine.txt").read_text() == "keep"


def test_overwriting_never_removes_an_input(simulated, tmp_path):
    seqenh.run("prepare", *bed(*simulated), f"out={tmp_path}")
    files = [f"data.{name}={tmp_path / name}.fa" for name in ("positives", "negatives")]
    with pytest.raises(seqenh.InputError, match="is an input"):
        seqenh.run("train", "data=fasta", *files, f"out={tmp_path}", "overwrite=true")


def test_prepare_writes_the_dataset_and_keeps_names_text(simulated, tmp_path):
    (tmp_path / "r.bed").write_text(
        simulated[1].read_text() + "chr1\t0\t9\t<script>\nchr1\t1\t9\t=1+1\n"
    )
    chosen = bed(simulated[0], tmp_path / "r.bed")
    out = seqenh.run("prepare", *chosen, f"out={tmp_path}/set")
    exported, built = Dataset.from_archive(out), build(*chosen)
    pd.testing.assert_frame_equal(exported.table, built.table)
    assert list(exported.sequences.texts()) == list(built.sequences.texts())
    assert "<script>" not in (out / "report.html").read_text()
    assert tsv(out / "dropped.tsv")["name"].tolist() == ["<script>", "'=1+1"]


def test_no_held_out_rows(simulated, tmp_path):
    run = seqenh.run(
        "train", *bed(*simulated), *QUICK, "split.val=0", "split.test=0", f"out={tmp_path}"
    )
    assert set(tsv(run / "dataset.tsv")["split"]) == {"train"}
    assert "test" not in metrics(run)


def test_every_record_gets_a_score_or_a_reason(demo_run, tmp_path):
    records = [("a x", "ACGT" * 50), ("a y", "N" * 99), ("b", ""), ("c", "ACG"), ("d", "acgu" * 50)]
    path = write_records(tmp_path / "in.fa", records)
    table = tsv(seqenh.run("predict", f"run={demo_run}", f"input={path}", f"out={tmp_path}/o"))
    assert table["name"].tolist() == list("aabcd")
    assert table["score"].isna().tolist() == table["status"].str.startswith("no score").tolist()
    assert table["score"].notna().tolist() == [True, False, False, False, True]
    assert table["score"][0] == pytest.approx(table["score"][4])


def test_regions_are_scored_in_input_order(demo_run, simulated, tmp_path):
    (tmp_path / "r.bed").write_text("2\t5000\t5050\tmine\n1\t0\t10\nUn\t1\t2\n1\t900\t1500\n")
    arguments = [f"run={demo_run}", f"input={tmp_path}/r.bed", f"genome={simulated[0]}"]
    genome, model = read_records(simulated[0]), seqenh.load(demo_run)
    table = tsv(seqenh.run("predict", *arguments, "window=model", f"out={tmp_path}/o"))
    assert table["name"].tolist() == ["mine", "1:0-10", "Un:1-2", "1:900-1500"]
    expected = model.predict([genome["chr2"][4925:5125], "", "", genome["chr1"][1100:1300]])
    np.testing.assert_allclose(table["score"], expected, atol=1e-6)
    whole = tsv(seqenh.run("predict", *arguments, f"out={tmp_path}/o"))
    assert whole["score"][3] == pytest.approx(model.predict(genome["chr1"][900:1500])[0], abs=1e-6)
