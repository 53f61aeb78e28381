"""A network with its features and window, as a trained model."""

from typing import Any, Self

import numpy as np
import torch

from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach
from seqenh.io.sequences import Sequences
from seqenh.models.network import build_network
from seqenh.models.windowed import Encoder, WindowedModel, saved_encoder
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.models import NetworkSettings


class NetworkModel(WindowedModel):
    """Scores are probabilities at the class ratio of the training rows."""

    kind = "network"
    threshold = 0.5
    settings: NetworkSettings

    def __init__(self, settings: NetworkSettings, encoder: Encoder, window: int) -> None:
        self.settings = settings
        self.network = build_network(settings, encoder.channels, window - 2 * encoder.trim)
        super().__init__(self.network, encoder, window)
        if self.network.takes_any_length:
            shortest = self.network.shortest_input + 2 * encoder.trim
            self.reach = Reach(shortest, max(MAX_WINDOW, window))

    def _read(self, codes: torch.Tensor, lengths: torch.Tensor | None) -> torch.Tensor:
        inputs = codes if isinstance(self.encoder, OneHot) else self.encoder(codes)
        return self.network.fast(inputs, lengths)

    def score(self, sequences: Sequences) -> np.ndarray:
        return torch.from_numpy(self.mean_outputs(sequences)).sigmoid().float().numpy()

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        encoder = saved_encoder(config, tensors)
        model = cls(NetworkSettings(**config["model"]), encoder, config["window"])
        model.network.load_state_dict(tensors)
        return model
