"""An Optuna study: its storage, its space, and one worker's loop over trials."""

import json
import logging
import socket
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import torch
import yaml
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import FrozenTrial, TrialState

from seqenh.errors import InputError
from seqenh.settings.studies import Dimension, SearchSettings
from seqenh.training.fitted import Watcher

log = logging.getLogger(__name__)

JOURNAL = "study.journal"
Objective = Callable[[list[str], Watcher], float]  # from a trial's overrides to its value

_DONE = (TrialState.COMPLETE, TrialState.PRUNED)
_STARTUP_TRIALS = 10  # drawn at random, before TPE has anything to go by
_HEARTBEAT_SECONDS = 60
_INTERRUPTED, _SURPLUS, _REPEAT = "interrupted", "not needed", "repeats an earlier trial"


class _Abandoned(Exception):
    """The trial fails, and the study goes on."""


def _storage(settings: SearchSettings, folder: Path) -> Any:
    if not settings.storage:  # SQLite would race between workers
        return JournalStorage(JournalFileBackend(str(folder / JOURNAL)))
    try:
        return optuna.storages.RDBStorage(settings.storage, heartbeat_interval=_HEARTBEAT_SECONDS)
    except Exception as error:  # each database driver has its own
        raise InputError(
            f"cannot open search.storage: {' '.join(str(error).split())[:300]}"
        ) from error


def _suggest(trial: optuna.Trial, name: str, dimension: Dimension) -> str:
    """A value, as it would be typed."""
    low, high = dimension.low, dimension.high
    if low is None or high is None:
        choices = [c if isinstance(c, str) else json.dumps(c) for c in dimension.choices or []]
        return str(trial.suggest_categorical(name, choices))
    if isinstance(low, int) and isinstance(high, int):
        return str(trial.suggest_int(name, low, high, log=dimension.log))
    return f"{trial.suggest_float(name, low, high, log=dimension.log):.4e}"


def _overrides(trial: optuna.Trial, settings: SearchSettings) -> list[str]:
    layers = int(_suggest(trial, "layers", settings.layers)) if settings.layers else 0
    overrides = []
    for key, dimension in settings.space.items():
        if dimension.per_layer:
            values = (_suggest(trial, f"{key}[{layer}]", dimension) for layer in range(layers))
            overrides.append(f"{key}=[{','.join(values)}]")
        else:
            overrides.append(f"{key}={_suggest(trial, key, dimension)}")
    return overrides


class Search:
    def __init__(self, settings: SearchSettings, folder: Path, seed: int, worker: int = 0) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
        self.settings = settings
        self.owner = f"{socket.gethostname()}:{folder}"
        self.worker = worker
        pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=3, reduction_factor=3)
        self.study = optuna.create_study(
            storage=_storage(settings, folder),
            study_name=settings.name,
            direction="minimize" if settings.metric == "loss" else "maximize",
            pruner=pruner if settings.prune else optuna.pruners.NopPruner(),
            load_if_exists=True,
        )
        self.seed = seed

    def check_same_problem(self, digest: str) -> None:
        if self.study.user_attrs.get("problem", digest) != digest:
            raise InputError(
                "the study in search.storage has other data or settings. Choose another "
                "search.name."
            )
        self.study.set_user_attr("problem", digest)

    def _trials(self, *states: TrialState) -> list[FrozenTrial]:
        return self.study.get_trials(deepcopy=False, states=states or None)

    def fail_running(self, worker: int | None = None) -> int:
        """Close the trials of a worker that has died, or of all that this folder had before."""
        failed = 0
        for trial in self._trials(TrialState.RUNNING):
            facts = trial.user_attrs
            is_ours = (
                facts.get("owner", None if self.settings.storage else self.owner) == self.owner
            )
            if is_ours and worker in (None, facts.get("worker")):
                reason = _INTERRUPTED if worker is None else "its process died (out of memory?)"
                optuna.Trial(self.study, trial._trial_id).set_user_attr("reason", reason)
                self.study.tell(trial.number, state=TrialState.FAIL)
                failed += 1
        return failed

    @property
    def failures(self) -> list[str]:
        reasons = (
            trial.user_attrs.get("reason", _INTERRUPTED) for trial in self._trials(TrialState.FAIL)
        )
        return [reason for reason in reasons if reason not in (_INTERRUPTED, _SURPLUS)]

    @property
    def wants_trials(self) -> bool:
        """A space that fails far more often than it works is given up on."""
        hopeless = len(self.failures) >= 20 + 5 * len(self._trials(*_DONE))
        return not hopeless and len(self._trials(*_DONE, TrialState.RUNNING)) < self.settings.trials

    def _attempt(self, trial: optuna.Trial, objective: Objective) -> float:
        for name, value in (("owner", self.owner), ("worker", self.worker)):
            trial.set_user_attr(name, value)
        earlier = [t for t in self._trials(*_DONE, TrialState.RUNNING) if t.number < trial.number]
        if len(earlier) >= self.settings.trials:  # two workers took the last place at once
            raise InputError(_SURPLUS)
        overrides = _overrides(trial, self.settings)
        trial.set_user_attr("overrides", overrides)
        if any(t.user_attrs.get("overrides") == overrides for t in earlier):
            raise InputError(_REPEAT)

        best = min if self.settings.metric == "loss" else max
        history: list[float] = []

        def watch(epoch: int, metrics: dict[str, float]) -> None:
            if (value := metrics.get(f"val/{self.settings.metric}")) is not None:
                history.append(value)
                trial.report(best(history), epoch)  # as the best epoch is the one that is kept
                if trial.should_prune():
                    raise optuna.TrialPruned

        return objective(overrides, watch)

    def work(self, objective: Objective) -> None:
        def guarded(trial: optuna.Trial) -> float:
            # A seed for each trial, or workers and restarts would repeat one another.
            seed = int(np.random.SeedSequence([self.seed, trial.number]).generate_state(1)[0])
            self.study.sampler = optuna.samplers.TPESampler(
                n_startup_trials=_STARTUP_TRIALS,
                multivariate=True,
                group=True,
                constant_liar=True,
                seed=seed,
            )
            try:
                return self._attempt(trial, objective)
            except (InputError, MemoryError, RuntimeError) as error:
                trial.set_user_attr("reason", " ".join(str(error).split())[:300] or "out of memory")
                raise _Abandoned from error

        def announce(_: optuna.Study, trial: FrozenTrial) -> None:
            result = (
                trial.user_attrs.get("reason")
                or f"validation {self.settings.metric} {trial.value:.3f}"
            )
            done = f"{len(self._trials(*_DONE))} of {self.settings.trials}"
            log.info("Trial %d, %s: %s (%s)", trial.number, trial.state.name.lower(), result, done)

        while self.wants_trials:
            self.study.optimize(
                guarded, 1, catch=_Abandoned, callbacks=[announce], gc_after_trial=True
            )
            torch.cuda.empty_cache()

    def records(self) -> list[dict[str, Any]]:
        """One for each trial, with None for the keys that it did not get to choose."""
        records = []
        for trial in self._trials():
            chosen = dict(
                override.split("=", 1) for override in trial.user_attrs.get("overrides", [])
            )
            if trial.user_attrs.get("reason") == _SURPLUS:
                continue
            records.append(
                {
                    "number": trial.number,
                    "state": trial.state.name,
                    "value": trial.value,
                    "epochs": len(trial.intermediate_values),
                    "seconds": trial.duration and round(trial.duration.total_seconds(), 1),
                    **{key: yaml.safe_load(chosen.get(key, "")) for key in self.settings.space},
                    "reason": trial.user_attrs.get("reason"),
                }
            )
        return records

    def finished_overrides(self) -> list[list[str]]:
        return [trial.user_attrs["overrides"] for trial in self._trials(*_DONE)]

    def winner(self) -> FrozenTrial:
        if not self._trials(TrialState.COMPLETE):
            raise InputError(
                f"no trial finished. The last failure: {(self.failures or ['none'])[-1]}"
            )
        return self.study.best_trial

    def importances(self) -> dict[str, float]:
        if len(self._trials(TrialState.COMPLETE)) < 3:
            return {}
        with warnings.catch_warnings(action="ignore"):
            return optuna.importance.get_param_importances(self.study)
