"""The network behind every CNN, BiLSTM and MLP: they differ only in which stages they use."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, cast

import torch
from torch import nn

from seqenh.errors import InputError
from seqenh.features.onehot import one_hot
from seqenh.models.blocks import Block
from seqenh.settings.base import MAX_PARAMETERS
from seqenh.settings.models import NetworkSettings


class Network(nn.Module):
    """Convolution blocks, a BiLSTM, pooling over positions, dense layers, one logit."""

    def __init__(self, settings: NetworkSettings, channels: int, length: int) -> None:
        super().__init__()
        self.pooling, self.share_channels = settings.pooling, settings.share_channels
        sizes = [1 if self.share_channels else channels, *settings.filters]
        self.blocks = nn.ModuleList(
            map(Block, sizes, sizes[1:], settings.widths, settings.pools, settings.block_dropouts)
        )
        if length < self.shortest_input:
            raise InputError(
                f"model {settings.name} needs at least {self.shortest_input:,} positions, but the "
                f"windows give {length:,}. Use longer windows, or smaller model.widths or pools."
            )
        width = sizes[-1] * (channels if self.share_channels else 1)
        self.lstm = None
        if settings.lstm:
            self.lstm = nn.LSTM(width, settings.lstm, batch_first=True, bidirectional=True)
            width = 2 * settings.lstm
        width *= {"flatten": self.output_length(length), "max_mean": 2}.get(self.pooling, 1)

        dense = [width, *settings.dense]
        self.head = nn.Sequential(nn.Dropout(settings.pooled_dropout))
        for inputs, outputs in pairwise(dense):
            self.head += nn.Sequential(
                nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(settings.dense_dropout)
            )
        self.head.append(nn.Linear(dense[-1], 1))

    def each_block(self) -> Iterator[Block]:
        return cast(Iterator[Block], iter(self.blocks))

    @property
    def takes_any_length(self) -> bool:
        return self.lstm is None and self.pooling != "flatten"

    @property
    def shortest_input(self) -> int:
        length = 1
        for block in reversed(list(self.each_block())):
            length = length * block.stride + block.width - 1
        return length

    def output_length(self, length: Any) -> Any:
        for block in self.each_block():
            length = block.output_length(length)
        return length

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """(batch, channels, length) to (batch, 1) logits, through ordinary layers."""
        hidden = inputs.flatten(0, 1).unsqueeze(1) if self.share_channels else inputs
        for block in self.each_block():
            hidden = block(hidden)
        return self._finish(hidden.transpose(1, 2), inputs.shape[0], None)

    def fast(self, inputs: torch.Tensor, lengths: torch.Tensor | None = None) -> torch.Tensor:
        """The same logits, as (batch,). (batch, length) base codes may stand for one-hot input.

        `lengths` says how much of each row is real, where rows differ.
        """
        if inputs.dtype == torch.uint8 and (self.share_channels or not self.blocks):
            inputs = one_hot(inputs)
        if inputs.dtype == torch.uint8:
            hidden = inputs
        elif self.share_channels:
            hidden = inputs.flatten(0, 1).unsqueeze(2)
        else:
            hidden = inputs.transpose(1, 2)
        for block in self.each_block():
            hidden = block.fast(hidden)
        return self._finish(hidden, len(inputs), lengths).squeeze(1)

    def _finish(
        self, hidden: torch.Tensor, batch: int, lengths: torch.Tensor | None
    ) -> torch.Tensor:
        """From the last block's (batch, position, channel) output to logits."""
        if self.share_channels:
            hidden = hidden.unflatten(0, (batch, -1)).transpose(1, 2).flatten(2)
        if self.lstm is not None:
            hidden, (final, _) = self.lstm(hidden)
            if self.pooling == "last":
                return self.head(final.transpose(0, 1).flatten(1))
        if self.pooling == "flatten":
            return self.head(hidden.flatten(1))

        peaks, count = hidden, cast(Any, hidden.shape[1])
        if lengths is not None:
            count = self.output_length(lengths)[:, None]
            padding = (torch.arange(hidden.shape[1], device=hidden.device) >= count)[..., None]
            peaks, hidden = hidden.masked_fill(padding, -torch.inf), hidden.masked_fill(padding, 0)
        pooled = []
        if "max" in self.pooling:
            pooled.append(peaks.max(dim=1).values)
        if "mean" in self.pooling:
            pooled.append(hidden.sum(dim=1) / count)
        return self.head(torch.cat(pooled, dim=1))


def _initialise_as_keras(network: Network) -> None:
    for name, parameter in network.named_parameters():
        if "weight_hh" in name:
            nn.init.orthogonal_(parameter)
        elif "weight" in name:
            nn.init.xavier_uniform_(parameter)
        else:
            nn.init.zeros_(parameter)
            if "bias_ih" in name:
                nn.init.ones_(parameter.data.view(4, -1)[1])  # the forget gate


def build_network(settings: NetworkSettings, channels: int, length: int) -> Network:
    """A network with fresh weights. One past the size limit is refused before it is allocated."""
    with torch.device("meta"):
        size = sum(part.numel() for part in Network(settings, channels, length).parameters())
    if size > MAX_PARAMETERS:
        raise InputError(
            f"model {settings.name} would have {size:,} parameters; the limit is "
            f"{MAX_PARAMETERS:,}. Use more pooling, fewer units or a shorter window."
        )
    network = Network(settings, channels, length)
    if settings.init == "keras":
        _initialise_as_keras(network)
    return network
