"""A study's workers. Each is a process of its own, so a trial that kills one harms no other."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from seqenh.data.build import Prepared
from seqenh.errors import InputError
from seqenh.evaluation.metrics import auroc
from seqenh.models.device import find_device
from seqenh.settings.commands import TrainSettings
from seqenh.settings.studies import TuneSettings
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job, Watcher
from seqenh.training.search import Search
from seqenh.workflows.train import ready_to_fit

MakeSettings = Callable[[list[str]], TrainSettings]


@dataclass
class Objective:
    """Fits a trial and judges it on validation rows. Its dataset has no test rows at all."""

    make: MakeSettings
    metric: str
    _last: tuple[object, Prepared, Job] | None = field(default=None, repr=False)

    def _data(self, settings: TrainSettings) -> tuple[Prepared, Job]:
        drawn = (
            getattr(settings.features, "controls", 0),
            getattr(settings.model, "negatives_per_positive", 0),
        )
        key = settings.data, settings.negatives, settings.init, drawn
        if self._last is None or self._last[0] != key:
            prepared, job = ready_to_fit(prepare_for(settings), settings)
            untested = prepared.dataset.take(prepared.dataset.table["split"] != "test")
            self._last = key, replace(prepared, dataset=untested), job
        return self._last[1:]

    def __call__(self, overrides: list[str], watch: Watcher | None = None) -> float:
        settings = self.make(overrides)
        prepared, job = self._data(settings)
        rows = prepared.dataset.part("val")
        if not len(rows):
            raise InputError("tune judges trials on validation rows. Set split.val above 0.")
        model = fit(prepared, settings, replace(job, watch=watch)).model
        values = model.values(rows.sequences)
        if self.metric == "auroc":
            return float(np.mean(list(map(auroc, rows.targets.T, values.T))))
        if not model.gives_logits:
            raise InputError(
                f"{settings.model.name} gives no probabilities. Use search.metric=auroc."
            )
        return float(np.logaddexp(0, (1 - 2 * rows.targets) * values).mean())


def _start(
    settings: TuneSettings, make: MakeSettings, folder: Path, worker: int
) -> subprocess.Popen[bytes]:
    threads = str(max(torch.get_num_threads() // settings.search.workers, 1))
    environment = os.environ | {
        "OMP_NUM_THREADS": threads,
        "NUMBA_NUM_THREADS": threads,
        "TQDM_DISABLE": "1",
    }
    if find_device(settings.trainer.accelerator).type == "cuda":
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        gpus = visible.split(",") if visible else list(map(str, range(torch.cuda.device_count())))
        environment["CUDA_VISIBLE_DEVICES"] = gpus[worker % len(gpus)]
    process = subprocess.Popen(
        [sys.executable, "-m", __name__], stdin=subprocess.PIPE, env=environment
    )
    assert process.stdin is not None
    pickle.dump(
        (settings, make, folder, worker, logging.getLogger("seqenh").getEffectiveLevel()),
        process.stdin,
    )
    process.stdin.flush()
    return process


def run_workers(search: Search, settings: TuneSettings, make: MakeSettings, folder: Path) -> None:
    count = settings.search.workers if search.wants_trials else 0
    running = {worker: _start(settings, make, folder, worker) for worker in range(count)}
    try:
        while running:
            time.sleep(0.2)
            for worker, process in list(running.items()):
                if process.poll() is None:
                    continue
                running.pop(worker).communicate()
                if process.returncode and search.fail_running(worker):
                    running[worker] = _start(settings, make, folder, worker)
                elif process.returncode:
                    raise InputError(
                        f"worker {worker} stopped with status {process.returncode}; see above."
                    )
    finally:
        for process in running.values():
            process.communicate()  # closing its input ends it
        search.fail_running()


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    settings, make, folder, worker, level = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s", level=logging.ERROR)
    logging.getLogger(Search.__module__).setLevel(level)
    with suppress(KeyboardInterrupt):
        Search(settings.search, folder, settings.seed, worker).work(
            Objective(make, settings.search.metric)
        )


if __name__ == "__main__":
    _serve()
