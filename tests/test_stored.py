"""Folders that released versions wrote, on simulated data. Every later version must open them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import tsv

import seqenh
from seqenh.cli.compose import Request
from seqenh.cli.validate import settings_for
from seqenh.data.dataset import Dataset
from seqenh.workflows.seen import seen_rows

STORED = Path(__file__).parent / "stored"
RUNS = [path.parent for path in sorted(STORED.rglob("model.json"))]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: str(run.relative_to(STORED)))
def test_a_run_gives_its_scores_its_rows_and_its_settings(run):
    dataset, stored = Dataset.from_archive(run), tsv(run / "predictions.tsv")
    rows = dataset.part("test")
    assert rows.table["name"].tolist() == stored["name"].tolist()
    scores = seqenh.load(run).predict(rows.sequences.texts())
    np.testing.assert_allclose(scores, stored["score"], atol=1e-4)
    assert set(dataset.part("train").table["name"]) <= set(seen_rows(run).table["name"])
    assert settings_for(Request("train", saved=run / "config.yaml")).data.enhancers == 60


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/cv")))
def test_folds_are_averaged(folder):
    texts = ["ACGTTAGATAAGAC" * 9]
    each = [seqenh.load(fold).predict(texts) for fold in folder.glob("fits/*")]
    assert seqenh.load(folder).predict(texts) == pytest.approx(np.mean(each), abs=1e-6)


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/network")))
def test_a_network_trains_on_from_its_checkpoint(folder, tmp_path, caplog):
    out = shutil.copytree(folder, tmp_path / "run")
    again = ["--config", f"{folder}/config.yaml", f"cache={tmp_path}", "trainer.max_epochs=3"]
    with caplog.at_level("INFO", "seqenh"):
        seqenh.run("train", *again, "resume=true", f"out={out}")
    assert "Resuming" in caplog.text
    assert "Epoch 3" in caplog.text


@pytest.mark.parametrize("folder", sorted(STORED.glob("*/study")))
def test_a_study_goes_on(folder, tmp_path):
    out = shutil.copytree(folder, tmp_path / "study")
    again = ["--config", f"{folder}/config.yaml", f"cache={tmp_path}", "search.trials=3"]
    trials = tsv(seqenh.run("tune", *again, f"out={out}") / "trials.tsv")
    assert len(trials) == 3
    assert trials["value"][:2].tolist() == tsv(folder / "trials.tsv")["value"].tolist()
