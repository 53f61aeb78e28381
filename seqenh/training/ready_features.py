"""Fitting a network to features that were made elsewhere."""

from collections.abc import Iterator

import numpy as np
import pytorch_lightning as pl
import torch

from seqenh.models.network import Network, build_network
from seqenh.settings.commands import TrainFeaturesSettings
from seqenh.training.datamodule import Batch, Loader, chunks
from seqenh.training.fitted import Job
from seqenh.training.trainer import run_lightning


class _FeatureDataModule(pl.LightningDataModule):
    def __init__(
        self, features: np.ndarray, labels: np.ndarray, held_out: np.ndarray, size: int
    ) -> None:
        super().__init__()
        self.features = torch.from_numpy(features)
        self.labels = torch.from_numpy(labels)[:, None]
        self.held_out, self.size = held_out, size

    def _loader(self, rows: np.ndarray, *, shuffle: bool) -> Loader:
        def batches() -> Iterator[Batch]:
            for part in chunks(rows[torch.randperm(len(rows))] if shuffle else rows, self.size):
                yield Batch(self.features[part], None, self.labels[part], 1)

        return Loader(batches, len(chunks(rows, self.size)))

    def train_dataloader(self) -> Loader:
        return self._loader(np.flatnonzero(~self.held_out), shuffle=True)

    def val_dataloader(self) -> Loader:
        return self._loader(np.flatnonzero(self.held_out), shuffle=False)


def fit_to_features(
    features: np.ndarray,
    labels: np.ndarray,
    held_out: np.ndarray,
    settings: TrainFeaturesSettings,
    job: Job,
) -> tuple[Network, dict, list[dict[str, float]]]:
    torch.manual_seed(settings.seed)
    own = settings.model
    network = build_network(own, *features.shape[1:])
    data = _FeatureDataModule(features, labels, held_out, own.batch_size)
    targets = labels[~held_out, None], labels[held_out, None]
    return network, *run_lightning(network, own, data, targets, settings, job)
