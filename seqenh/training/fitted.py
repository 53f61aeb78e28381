"""What fitting any kind of model takes besides its data and settings, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seqenh.models.trained import TrainedModel

Watcher = Callable[[int, dict[str, float]], None]  # hears each epoch's metrics, and may raise


@dataclass(frozen=True)
class Job:
    folder: Path | None = None  # for a network's logs and checkpoint
    start: TrainedModel | None = None  # to fine-tune
    watch: Watcher | None = None


@dataclass(frozen=True)
class Fitted:
    model: TrainedModel
    facts: dict[str, Any]  # how the fit went, for metrics.json
    history: list[dict[str, float]] = field(default_factory=list)  # one entry per epoch
