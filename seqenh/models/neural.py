"""A network with its features and window, as a trained model."""

from typing import Any, Self

import torch

from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach
from seqenh.models.network import Network, build_network
from seqenh.models.windowed import Encoder, WindowedModel, saved_encoder
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.models import NetworkSettings, ScanSettings

_USUAL_FILTERS = 128


class NeuralModel(WindowedModel):
    """Scores are probabilities at the class ratio of the training rows."""

    settings: NetworkSettings | ScanSettings

    def __init__(self, network: Network, encoder: Encoder, window: int) -> None:
        super().__init__(network, encoder, window)
        self.network = network
        if network.takes_any_length:
            shortest = network.input_length(1) + 2 * encoder.trim
            self.reach = Reach(shortest, max(MAX_WINDOW, window))
        filters = [block.conv.out_channels for block in network.each_block()]
        self.bulk = max([_USUAL_FILTERS, *filters]) / _USUAL_FILTERS

    def takes_whole(self, length: int) -> bool:
        return self.reach.shortest <= length <= self.reach.longest

    def inputs(self, codes: torch.Tensor) -> torch.Tensor:
        """What the network's fast path takes."""
        return codes if isinstance(self.encoder, OneHot) else self.encoder(codes)

    def read(self, codes: torch.Tensor, lengths: torch.Tensor | None) -> torch.Tensor:
        return self.network.fast(self.inputs(codes), lengths)


class NetworkModel(NeuralModel):
    """A network whose every weight is learned."""

    kind = "network"
    settings: NetworkSettings

    def __init__(
        self,
        settings: NetworkSettings,
        encoder: Encoder,
        window: int,
        outputs: tuple[str, ...] = (),
    ) -> None:
        self.settings, self.outputs = settings, outputs
        length = window - 2 * encoder.trim
        super().__init__(
            build_network(settings, encoder.channels, length, self.width), encoder, window
        )

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        encoder = saved_encoder(config, tensors)
        settings = NetworkSettings(**config["model"])
        model = cls(settings, encoder, config["window"], tuple(config["outputs"]))
        model.network.load_state_dict(tensors)
        return model
