"""The LightningModule: loss, optimiser and validation metrics."""

import math

import pytorch_lightning as pl
import torch
from torch.nn import functional
from torchmetrics import MeanMetric, MetricCollection
from torchmetrics.classification import BinaryAUROC, BinaryAveragePrecision

from seqenh.models.network import Network
from seqenh.settings.models import NetworkSettings
from seqenh.training.datamodule import Batch


class Classifier(pl.LightningModule):
    def __init__(self, network: Network, settings: NetworkSettings, positive_share: float) -> None:
        super().__init__()
        self.network, self.settings = network, settings
        self.class_weights, self.logit_offset = (1.0, 1.0), 0.0
        if settings.class_weights:
            self.class_weights = (0.5 / (1 - positive_share), 0.5 / positive_share)
            # Weighting moves the best logit by this much. Adding it inside the loss leaves the
            # network's own output a probability at the training ratio.
            self.logit_offset = math.log((1 - positive_share) / positive_share)
        # NaN checks would make every step wait for the GPU; a diverged run is caught per epoch.
        self.train_loss = MeanMetric(nan_strategy="disable")
        self.val_loss = MeanMetric(nan_strategy="disable")
        self.val_ranking = MetricCollection(
            {
                "val/auroc": BinaryAUROC(validate_args=False),
                "val/auprc": BinaryAveragePrecision(validate_args=False),
            },
            compute_groups=False,
        )

    def _logits_and_loss(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        logits = self.network.fast(batch.inputs, batch.lengths).float()
        logits = logits.view(batch.strands, -1).mean(0) if batch.strands > 1 else logits
        targets, (negative, positive) = batch.labels.float(), self.class_weights
        loss = functional.binary_cross_entropy_with_logits(
            logits + self.logit_offset, targets, weight=negative + (positive - negative) * targets
        )
        return logits, loss

    def training_step(self, batch: Batch) -> torch.Tensor:
        _, loss = self._logits_and_loss(batch)
        self.train_loss.update(loss.detach(), len(batch.labels))
        if self.settings.l2:
            weights = (part for part in self.network.parameters() if part.ndim > 1)
            loss = loss + self.settings.l2 * sum(part.square().sum() for part in weights)
        return loss

    def validation_step(self, batch: Batch) -> None:
        logits, loss = self._logits_and_loss(batch)
        self.val_loss.update(loss, len(batch.labels))
        # Probabilities, in fp32: torchmetrics guesses per batch whether it was given logits.
        self.val_ranking.update(logits.sigmoid(), batch.labels)

    def finish_epoch(self, *, validated: bool) -> dict[str, float]:
        """The epoch's metrics, gathered over all ranks."""
        metrics = {"train/loss": self.train_loss.compute()}
        if validated:
            metrics |= {"val/loss": self.val_loss.compute(), **self.val_ranking.compute()}
        for metric in (self.train_loss, self.val_loss, self.val_ranking):
            metric.reset()
        return {name: float(value) for name, value in metrics.items()}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(
            self.network.parameters(),
            lr=self.settings.learning_rate,
            weight_decay=self.settings.weight_decay,
            eps=1e-7 if self.settings.init == "keras" else 1e-8,
            # Lightning cannot clip the gradients of a fused optimiser under mixed precision.
            fused=not self.trainer.gradient_clip_val,
        )
