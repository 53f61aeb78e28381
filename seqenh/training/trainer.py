"""Setting up Lightning's Trainer and running it."""

import logging
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import TensorBoardLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from seqenh.errors import InputError
from seqenh.io.files import atomic
from seqenh.models.device import fastest_precision, find_device
from seqenh.models.network import Network
from seqenh.settings.commands import Fitting
from seqenh.settings.models import NetworkSettings
from seqenh.training.epochs import EpochKeeper
from seqenh.training.fitted import Job
from seqenh.training.module import Classifier
from seqenh.training.ranks import is_distributed, layout

log = logging.getLogger(__name__)

CHECKPOINT = "last.ckpt"


class _AtomicCheckpoints(TorchCheckpointIO):
    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with atomic(Path(path)) as scratch:
            torch.save(checkpoint, scratch)


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Hide Lightning's advice, which is about DataLoaders and loggers that we do not use."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.WARNING)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _trainer(options: dict[str, Any], folder: Path | None, keeper: EpochKeeper) -> pl.Trainer:
    ours: dict[str, Any] = {
        "logger": False,
        "callbacks": [keeper],
        "enable_checkpointing": folder is not None,
        "plugins": [_AtomicCheckpoints()],
        "num_sanity_val_steps": 0,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "use_distributed_sampler": False,
    }
    if folder:
        ours["logger"] = TensorBoardLogger(
            folder, "tensorboard", version="", default_hp_metric=False
        )
        ours["callbacks"].append(
            ModelCheckpoint(
                folder, "last", save_on_train_epoch_end=True, enable_version_counter=False
            )
        )
    try:
        return pl.Trainer(**ours, **options)
    except (TypeError, ValueError, MisconfigurationException) as error:
        raise InputError(f"Lightning refuses the trainer settings: {error}") from error


def _options(settings: Fitting, validation_rows: int) -> dict[str, Any]:
    device = find_device(settings.trainer.accelerator)
    options = (
        settings.trainer.model_dump() | layout(settings.trainer) | {"accelerator": device.type}
    )
    if options["precision"] == "auto":
        options["precision"] = fastest_precision(device)
    if is_distributed(settings.trainer) and options["strategy"] in ("auto", "ddp"):
        # Ranks validate unequal numbers of batches, so a forward pass must wait for no other rank.
        options["strategy"] = DDPStrategy(broadcast_buffers=False)
    if not validation_rows:
        log.warning("With no validation rows, training runs all %d epochs", options["max_epochs"])
        options["limit_val_batches"] = 0
    return options


def run_lightning(
    network: Network,
    own: NetworkSettings,
    data: Any,
    targets: tuple[np.ndarray, np.ndarray],
    settings: Fitting,
    job: Job,
) -> tuple[dict[str, Any], list[dict[str, float]]]:
    """Leave the network with its best weights, and return facts and the history.

    `targets` are those of the training rows and of the validation rows.
    """
    keeper = EpochKeeper(own.patience, settings.seed, job.watch)
    parameters = sum(part.numel() for part in network.parameters())
    checkpoint = job.folder / CHECKPOINT if job.folder and settings.resume else None
    if checkpoint and not checkpoint.exists():
        checkpoint = None
    on_interrupt = signal.getsignal(signal.SIGINT)
    with _quiet_lightning():
        trainer = _trainer(_options(settings, len(targets[1])), job.folder, keeper)
        verb, size = "Resuming" if checkpoint else "Training", f"{parameters:,}"
        ranks = f", {trainer.world_size} processes" if trainer.world_size > 1 else ""
        log.info("%s %s: %s parameters, %s%s", verb, own.name, size, trainer.precision, ranks)
        steps = len(data.train_dataloader()) // trainer.world_size
        module = Classifier(network, own, targets[0].mean(axis=0), steps)
        try:
            trainer.fit(module, datamodule=data, ckpt_path=checkpoint, weights_only=True)
        except SystemExit:  # Lightning's answer to Ctrl-C and SIGTERM, which it then ignores
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, on_interrupt)
            raise KeyboardInterrupt from None
    if trainer.world_size > 1:
        torch.distributed.destroy_process_group()
    network.load_state_dict(keeper.best_weights)
    log.info("Kept the weights of epoch %d of %d", keeper.best_epoch, len(keeper.history))
    facts = {
        "device": trainer.strategy.root_device.type,
        "processes": trainer.world_size,
        "precision": trainer.precision,
        "parameters": parameters,
        "epochs": len(keeper.history),
        "best_epoch": keeper.best_epoch,
    }
    return facts, keeper.history
