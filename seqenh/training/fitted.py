"""What fitting any kind of model gives back."""

from dataclasses import dataclass, field
from typing import Any

from seqenh.models.trained import TrainedModel


@dataclass(frozen=True)
class Fitted:
    model: TrainedModel
    facts: dict[str, Any]  # how the fit went, for metrics.json
    history: list[dict[str, float]] = field(default_factory=list)  # one entry per epoch
