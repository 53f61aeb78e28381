"""The LightningModule: loss, optimiser, weight averaging and validation metrics."""

from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torchmetrics import MetricCollection, SumMetric
from torchmetrics.classification import (
    BinaryAUROC,
    BinaryAveragePrecision,
    MultilabelAUROC,
    MultilabelAveragePrecision,
)

from seqenh.models.network import Network
from seqenh.settings.models import NetworkSettings
from seqenh.training.datamodule import Batch


def _ranking_metrics(outputs: int) -> MetricCollection:
    kinds: Any = (MultilabelAUROC, MultilabelAveragePrecision)
    options: dict[str, Any] = {"num_labels": outputs}
    if outputs == 1:
        kinds, options = (BinaryAUROC, BinaryAveragePrecision), {}
    pairs = zip(("val/auroc", "val/auprc"), kinds, strict=True)
    metrics = {name: kind(**options, validate_args=False) for name, kind in pairs}
    return MetricCollection(metrics, compute_groups=False)


class Classifier(pl.LightningModule):
    class_weights: torch.Tensor
    logit_offsets: torch.Tensor

    def __init__(
        self, network: Network, settings: NetworkSettings, shares: np.ndarray, steps: int
    ) -> None:
        """`shares` are each output's share of positives, and `steps` are those of one epoch."""
        super().__init__()
        self.network, self.settings, self.averaged = network, settings, None
        share = torch.tensor(
            shares if settings.class_weights else np.full(len(shares), 0.5)
        ).float()
        self.register_buffer("class_weights", 0.5 / torch.stack([1 - share, share]))
        # Weighting moves the best logit by this much. Adding it inside the loss leaves the
        # network's own output a probability at the training ratio.
        self.register_buffer("logit_offsets", -share.logit())
        if settings.averaging:
            update = get_ema_multi_avg_fn(1 - 1 / max(settings.averaging * steps, 1))
            self.averaged = AveragedModel(network, multi_avg_fn=update, use_buffers=True)
            self.averaged.requires_grad_(False)
        # NaN checks would make every step wait for the GPU; a diverged run is caught per epoch.
        names = ("train_loss", "train_rows", "val_loss", "val_rows")
        self.sums = torch.nn.ModuleDict({name: SumMetric(nan_strategy="disable") for name in names})
        self.val_ranking = _ranking_metrics(len(shares))

    @property
    def result(self) -> Any:
        """The network that is validated and kept."""
        return self.averaged.module if self.averaged else self.network

    def _judge(
        self, network: Network, batch: Batch, split: str
    ) -> tuple[torch.Tensor, torch.Tensor]:
        logits = network.fast(batch.inputs, batch.lengths).float()
        logits = logits.unflatten(0, (batch.strands, -1)).mean(0) if batch.strands > 1 else logits
        loss = functional.binary_cross_entropy_with_logits(
            logits + self.logit_offsets,
            batch.labels.float(),
            weight=self.class_weights.gather(0, batch.labels),
        )
        sums: Any = self.sums
        sums[f"{split}_loss"].update(loss.detach() * len(logits))
        sums[f"{split}_rows"].update(loss.new_full((), len(logits)))
        return logits, loss

    def training_step(self, batch: Batch) -> torch.Tensor:
        _, loss = self._judge(self.network, batch, "train")
        if self.settings.l2:
            weights = (part for part in self.network.parameters() if part.ndim > 1)
            loss = loss + self.settings.l2 * sum(part.square().sum() for part in weights)
        return loss

    def on_train_batch_end(self, *_: Any) -> None:
        if self.averaged:
            self.averaged.update_parameters(self.network)

    def validation_step(self, batch: Batch) -> None:
        with torch.autocast(self.device.type, enabled=False):
            logits, _ = self._judge(self.result, batch, "val")
        # Probabilities, in fp32: torchmetrics guesses per batch whether it was given logits.
        self.val_ranking.update(logits.sigmoid().squeeze(1), batch.labels.squeeze(1))

    def finish_epoch(self, *, validated: bool) -> dict[str, float]:
        """The epoch's metrics, gathered over all ranks."""
        sums: Any = self.sums
        metrics = {"train/rows": sums["train_rows"].compute()}
        for split in ("train", "val")[: 1 + validated]:
            metrics[f"{split}/loss"] = (
                sums[f"{split}_loss"].compute() / sums[f"{split}_rows"].compute()
            )
        if validated:
            metrics |= self.val_ranking.compute()
        for metric in (*sums.values(), self.val_ranking):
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
