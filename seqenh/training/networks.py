"""Fitting a network with Lightning."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import TensorBoardLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from seqenh.data.build import Prepared
from seqenh.errors import InputError
from seqenh.io.files import atomic
from seqenh.models.device import choose_device, fastest_precision
from seqenh.models.neural import NetworkModel
from seqenh.settings.commands import TrainSettings
from seqenh.settings.models import NetworkSettings
from seqenh.training.datamodule import SequenceDataModule, Serving
from seqenh.training.encoders import fit_encoder
from seqenh.training.epochs import EpochKeeper
from seqenh.training.fitted import Fitted
from seqenh.training.module import Classifier

log = logging.getLogger(__name__)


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


def _trainer(options: dict[str, Any], folder: Path, keeper: EpochKeeper) -> pl.Trainer:
    last = ModelCheckpoint(
        folder, filename="last", save_on_train_epoch_end=True, enable_version_counter=False
    )
    ours: dict[str, Any] = {
        "logger": TensorBoardLogger(folder, "tensorboard", version="", default_hp_metric=False),
        "callbacks": [keeper, last],
        "plugins": [_AtomicCheckpoints()],
        "num_sanity_val_steps": 0,
        "enable_progress_bar": False,
        "enable_model_summary": False,
        "use_distributed_sampler": False,
    }
    try:
        return pl.Trainer(**ours, **options)
    except (TypeError, ValueError, MisconfigurationException) as error:
        raise InputError(f"Lightning refuses the trainer settings: {error}") from error


def fit_network(
    prepared: Prepared, network: NetworkSettings, settings: TrainSettings, folder: Path
) -> Fitted:
    """Train on the train split, and keep the weights with the lowest validation loss."""
    dataset = prepared.dataset
    training = dataset.part("train")
    device = choose_device(settings.trainer.accelerator)
    options = settings.trainer.model_dump() | {"accelerator": device.type}
    if options["precision"] == "auto":
        options["precision"] = fastest_precision(device)
    if not len(dataset.part("val")):
        log.warning("With no validation rows, training runs all %d epochs", options["max_epochs"])
        options["limit_val_batches"] = 0

    encoder, folds = fit_encoder(prepared, settings)
    torch.manual_seed(settings.seed)
    model = NetworkModel(network, encoder, training.window)
    serving = Serving(
        model.reach, network.batch_size, network.both_strands, network.shift, settings.seed
    )
    # The first block looks one-hot DNA up straight from base codes.
    data = SequenceDataModule(dataset, serving, None if folds is None else encoder, folds)

    keeper = EpochKeeper(network.patience, len(training), settings.seed)
    parameters = sum(part.numel() for part in model.network.parameters())
    with _quiet_lightning():
        trainer = _trainer(options, folder, keeper)
        log.info(
            "Training %s: %s parameters, %s", network.name, f"{parameters:,}", trainer.precision
        )
        trainer.fit(Classifier(model.network, network, training.labels.mean()), datamodule=data)
    model.network.load_state_dict(keeper.best_weights)
    log.info("Kept the weights of epoch %d of %d", keeper.best_epoch, len(keeper.history))
    facts = {
        "device": device.type,
        "precision": trainer.precision,
        "parameters": parameters,
        "epochs": len(keeper.history),
        "best_epoch": keeper.best_epoch,
    }
    return Fitted(model.to(device), facts, keeper.history)
