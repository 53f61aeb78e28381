"""What happens between epochs: logging, keeping the best weights, and stopping early."""

import logging
import math
import time
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from seqenh.errors import InputError
from seqenh.progress import progress
from seqenh.training.fitted import Watcher

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 3


class Diverged(InputError):
    """The loss is no longer a number."""


class EpochKeeper(pl.Callback):
    """Its state goes into Lightning's checkpoint, so a resumed run carries on exactly."""

    def __init__(self, patience: int | None, seed: int, watch: Watcher | None = None) -> None:
        self.patience, self.seed, self.watch = patience, seed, watch
        self.history: list[dict[str, float]] = []
        self.best_weights: dict[str, torch.Tensor] = {}
        self.best_epoch = 0
        self._validated, self._last_line = False, -math.inf

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("history", "best_weights", "best_epoch")}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)

    @property
    def out_of_patience(self) -> bool:
        return self.patience is not None and len(self.history) - self.best_epoch >= self.patience

    def on_fit_start(self, trainer: pl.Trainer, module: Any) -> None:
        trainer.should_stop = self.out_of_patience  # a resumed run may have stopped already

    def on_train_epoch_start(self, trainer: pl.Trainer, module: Any) -> None:
        entropy = [self.seed, trainer.current_epoch, trainer.global_rank]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        self._validated, self._started = False, time.perf_counter()
        self._bar = progress(
            None,
            f"epoch {trainer.current_epoch + 1}",
            total=trainer.num_training_batches,
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_end(self, *_: Any) -> None:
        self._bar.update()
        self._seconds = time.perf_counter() - self._started

    def on_validation_end(self, *_: Any) -> None:
        self._validated = True

    def on_train_epoch_end(self, trainer: pl.Trainer, module: Any) -> None:
        self._bar.close()
        epoch = trainer.current_epoch + 1
        metrics = module.finish_epoch(validated=self._validated)
        weights = module.result.state_dict()
        # A NaN weight need not show in the loss: max-pooling passes over it.
        if not all(
            part.isfinite().all() for part in [*weights.values(), torch.tensor([*metrics.values()])]
        ):
            raise Diverged(f"training diverged in epoch {epoch}. Lower model.learning_rate.")
        metrics["train/learning_rate"] = trainer.optimizers[0].param_groups[0]["lr"]
        metrics["train/sequences_per_second"] = metrics.pop("train/rows") / self._seconds

        losses = [past["val/loss"] for past in self.history if "val/loss" in past]
        # Without any validation, the newest weights are the ones to keep.
        if not losses or metrics.get("val/loss", math.inf) < min(losses):
            self.best_weights = {
                name: part.detach().cpu().clone() for name, part in weights.items()
            }
            self.best_epoch = epoch
        self.history.append({"epoch": epoch, **metrics})
        trainer.should_stop |= self.out_of_patience

        for logger in trainer.loggers:
            logger.log_metrics(metrics, step=epoch)
        if (
            trainer.is_global_zero
            and time.perf_counter() > self._last_line + _SECONDS_BETWEEN_LINES
        ):
            self._last_line = time.perf_counter()
            shown = ("train/loss", "val/loss", "val/auroc")
            figures = ", ".join(f"{name} {metrics[name]:.3f}" for name in shown if name in metrics)
            log.info("Epoch %d: %s", epoch, figures)
        if self.watch:
            self.watch(epoch, metrics)
