"""A study and a training run on the k562 task, killed with SIGKILL and taken up again.

python benchmarks/interruptions.py NEW_FOLDER
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from common import metrics, run_command, task_overrides


def start(*arguments: str) -> subprocess.Popen:
    command = [sys.executable, "-m", "seqenh", *arguments]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)


def kill(process: subprocess.Popen) -> None:
    if process.poll() is not None:
        sys.exit("It ended before it could be killed.")
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def study(folder: Path) -> None:
    chosen, out = [*task_overrides("k562"), "model=cnn"], folder / "study"
    arguments = ["tune", *chosen, "search.trials=30", "search.workers=2", f"out={out}"]
    process, journal = start(*arguments), out / "study.journal"
    while not journal.exists() or journal.read_text().count('"overrides"') < 15:
        time.sleep(1)
    kill(process)
    run_command(*arguments)
    run_command("train", *chosen, f"out={folder / 'default'}")
    trials, found = pd.read_csv(out / "trials.tsv", sep="\t"), metrics(out)
    done = trials[trials["state"] != "FAIL"]
    print(trials["state"].value_counts().to_dict(), found["search"])
    print("Repeats:", done.filter(like="model.").duplicated().sum())
    tested = (metrics(run)["test"]["auroc"] for run in (out, folder / "default"))
    print("Test auROC: {:.3f} for the winner, {:.3f} for the defaults".format(*tested))


def training(folder: Path) -> None:
    arguments = ["train", *task_overrides("k562"), "model=cnn", "model.patience=null"]
    arguments += ["trainer.max_epochs=60", "database=null", "resume=true"]
    out, epochs, rng = folder / "killed", [], np.random.default_rng(0)
    saved = out / "last.ckpt"
    for attempt in range(10):
        process, began = start(*arguments, f"out={out}"), time.time()
        # Every third kill comes while it starts, and the rest once it is training.
        while attempt % 3 and not (saved.exists() and saved.stat().st_mtime > began):
            time.sleep(0.05)
        time.sleep(rng.uniform(0, 1.5) if attempt % 3 else rng.uniform(2, 6))
        kill(process)
        epochs.append(torch.load(saved)["epoch"] + 1 if saved.exists() else 0)
    for run in (out, folder / "unbroken"):
        run_command(*arguments, f"out={run}")
    same = (out / "predictions.tsv").read_text() == (run / "predictions.tsv").read_text()
    print(f"Killed after epochs {epochs}; same scores as unbroken: {same}")
    print("Partial files left:", len(list(out.rglob(".partial*"))))


if __name__ == "__main__":
    for part in (study, training):
        part(Path(sys.argv[1]))
