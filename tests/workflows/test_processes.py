"""Several processes, and processes that are killed."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import optuna
import pytest
import torch
from helpers import bed, metrics, seqenh_process, tsv
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sklearn.metrics import roc_auc_score
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import seqenh
from seqenh.data.dataset import Dataset

TRAIN = Path(__file__).parents[2] / "train.py"


def wait_for(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "launcher", ["train.py", "torchrun", pytest.param("gpus", marks=pytest.mark.gpu)]
)
def test_two_processes_leave_one_run_that_counts_each_row_once(simulated, tmp_path, launcher):
    if launcher == "gpus" and torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    arguments = [
        *bed(*simulated),
        "negatives.ratio=2",
        "split=random",
        "split.val=0.103",
        "split.test=0.147",
        "model=cnn",
        "trainer.max_epochs=3",
        "database=null",
    ]
    arguments.append(f"trainer.accelerator={'gpu' if launcher == 'gpus' else 'cpu'}")
    commands = [[sys.executable, TRAIN, *arguments, "trainer.devices=2"]]
    if launcher == "torchrun":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            meeting = [
                "--nnodes=2",
                "--master-addr=127.0.0.1",
                f"--master-port={probe.getsockname()[1]}",
            ]
        commands = [
            [
                sys.executable,
                "-m",
                "torch.distributed.run",
                *meeting,
                f"--node-rank={node}",
                TRAIN,
                *arguments,
            ]
            for node in (0, 1)
        ]
    processes = [subprocess.Popen(command, cwd=tmp_path) for command in commands]
    assert [process.wait(250) for process in processes] == [0] * len(commands)

    (run,) = tmp_path.glob("checkpoints/*")
    dataset, found = Dataset.from_archive(run), metrics(run)
    assert found["training"]["processes"] == 2
    for split in ("val", "test"):
        rows = dataset.part(split)
        assert len(rows) % 2 == 1
        area = roc_auc_score(rows.labels, seqenh.load(run).score(rows.sequences))
        assert found[split]["auroc"] == pytest.approx(area, abs=1e-6)
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("val/auroc")
    assert logged[found["training"]["best_epoch"] - 1].value == pytest.approx(
        found["val"]["auroc"], abs=1e-3
    )


def test_a_killed_run_resumes_to_the_same_model(simulated, tmp_path):
    arguments = [
        "train",
        *bed(*simulated),
        "model=cnn",
        "model.averaging=1",
        "model.patience=null",
        "trainer.max_epochs=24",
        "trainer.accelerator=cpu",
        "database=null",
    ]
    out, checkpoint = tmp_path / "killed", tmp_path / "killed/last.ckpt"
    for sign, status in ((signal.SIGKILL, -9), (signal.SIGTERM, 130)):
        started = time.time()
        process = seqenh_process(*arguments, f"out={out}", "resume=true")
        wait_for(
            lambda since=started: checkpoint.exists() and checkpoint.stat().st_mtime > since,
            process,
        )
        process.send_signal(sign)
        assert process.wait() == status
    with pytest.raises(seqenh.InputError, match="resume=true"):
        seqenh.run(*arguments, f"out={out}")
    stamp = (seqenh.run(*arguments, f"out={out}", "resume=true") / "report.html").stat().st_mtime_ns
    assert not list(out.rglob(".partial*"))
    assert (
        seqenh.run(*arguments, f"out={out}", "resume=true") / "report.html"
    ).stat().st_mtime_ns == stamp
    whole = seqenh.run(*arguments, f"out={tmp_path}/whole")
    np.testing.assert_allclose(
        *(tsv(run / "predictions.tsv")["score"] for run in (out, whole)), atol=1e-5
    )
    assert EventAccumulator(str(whole / "tensorboard")).Reload().Tags()["images"] == ["motifs"]


def test_two_runs_can_fill_one_cache_at_once(tmp_path):
    shared = ["prepare", "data.enhancers=200", f"cache={tmp_path}/cache"]
    processes = [seqenh_process(*shared, f"out={tmp_path}/{number}") for number in (0, 1)]
    assert [process.wait() for process in processes] == [0, 0]
    assert (tmp_path / "0/negatives.fa").read_text() == (tmp_path / "1/negatives.fa").read_text()


def test_a_killed_study_ends_with_its_trials_and_no_repeats(simulated, tmp_path):
    out, journal = tmp_path / "study", tmp_path / "study/study.journal"
    arguments = [
        "tune",
        *bed(*simulated),
        "model=cnn",
        "trainer.max_epochs=5",
        "database=null",
        "search.trials=8",
        f"out={out}",
    ]
    # Some trials' layers are too wide for the window.
    arguments += [
        "search.space.model.widths.choices=[8,12,300]",
        "search.space.model.filters.choices=[8,16]",
    ]

    def finished():
        study = optuna.load_study(
            study_name=None, storage=JournalStorage(JournalFileBackend(str(journal)))
        )
        return sum(trial.value is not None for trial in study.trials)

    process = seqenh_process(*arguments)
    wait_for(
        lambda: journal.exists() and journal.stat().st_size > 3000 and finished() >= 2, process
    )
    process.kill()
    process.wait()
    assert finished() < 8
    trials = tsv(seqenh.run(*arguments, "search.workers=2") / "trials.tsv")
    done = trials[trials["state"] != "FAIL"]
    assert len(done) == done["model.learning_rate"].nunique() == 8
    assert set(done["state"]) == {"COMPLETE", "PRUNED"}
    assert trials["reason"].str.contains("needs at least").any()
    best = done.loc[done["state"] == "COMPLETE", "value"].max()
    assert metrics(out / "best_run")["val"]["auroc"] == pytest.approx(best, abs=0.02)
    shutil.copy(out / "best.yaml", tmp_path)
    again = seqenh.run("train", "--config", f"{tmp_path}/best.yaml", f"out={tmp_path}/again")
    assert metrics(again)["test"]["auroc"] == pytest.approx(metrics(out)["test"]["auroc"], abs=0.02)


def test_two_folders_share_a_study_through_a_database(simulated, tmp_path):
    arguments = [
        "tune",
        *bed(*simulated),
        "model=gappy_svm",
        "model.k=2",
        "database=null",
        f"search.storage=sqlite:///{tmp_path}/s.db",
    ]
    seqenh.run(*arguments, "search.trials=2", f"out={tmp_path}/1")
    trials = tsv(seqenh.run(*arguments, "search.trials=3", f"out={tmp_path}/2") / "trials.tsv")
    assert (trials["model.C"].nunique(), len(trials), "model.k" in trials) == (3, 3, False)
    with pytest.raises(seqenh.InputError, match="other data or settings"):
        seqenh.run(*arguments, "seed=1", f"out={tmp_path}/3")
