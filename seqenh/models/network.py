"""The network behind every CNN, BiLSTM and MLP: they differ only in which stages they use."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, cast

import torch
from torch import nn

from seqenh.errors import InputError
from seqenh.features.onehot import one_hot
from seqenh.models.blocks import Block
from seqenh.models.lstm import bilstm
from seqenh.models.pooling import Pooling
from seqenh.settings.base import MAX_PARAMETERS
from seqenh.settings.models import NetworkSettings


class Network(nn.Module):
    """Convolution blocks, a BiLSTM, pooling over positions, and a head with a logit per output."""

    def __init__(self, blocks: Iterable[Block], pooling: str, share_channels: bool = False) -> None:
        super().__init__()
        self.blocks, self.share_channels = nn.ModuleList(blocks), share_channels
        self.lstm: nn.LSTM | None = None
        self.pooling, self.head = Pooling(pooling), nn.Sequential()

    def each_block(self) -> Iterator[Block]:
        return cast(Iterator[Block], iter(self.blocks))

    @property
    def takes_any_length(self) -> bool:
        return self.lstm is None and self.pooling.kind != "flatten"

    @property
    def stride(self) -> int:
        return math.prod(block.stride for block in self.each_block())

    def input_length(self, outputs: int) -> int:
        for block in reversed(list(self.each_block())):
            outputs = block.input_length(outputs)
        return outputs

    def output_length(self, length: Any) -> Any:
        for block in self.each_block():
            length = block.output_length(length)
        return length

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """(batch, channels, length) to (batch, outputs) logits, through ordinary layers."""
        hidden = inputs.flatten(0, 1).unsqueeze(1) if self.share_channels else inputs
        for block in self.each_block():
            hidden = block(hidden)
        return self.finish(self.lifted(hidden.transpose(1, 2), inputs.shape[0]), plain=True)

    def fast(self, inputs: torch.Tensor, lengths: torch.Tensor | None = None) -> torch.Tensor:
        """The same logits. (batch, length) base codes may stand for one-hot input.

        `lengths` says how much of each row is real, where rows differ.
        """
        counts = None if lengths is None else self.output_length(lengths)
        return self.finish(self.trunk(inputs), counts)

    def entering(self, inputs: torch.Tensor) -> torch.Tensor:
        """Codes or (batch, channels, length) features, as the first block's `fast` takes them."""
        if inputs.dtype == torch.uint8:
            if self.blocks and not self.share_channels:
                return inputs
            inputs = one_hot(inputs)
        return inputs.flatten(0, 1).unsqueeze(2) if self.share_channels else inputs.transpose(1, 2)

    def lifted(self, hidden: torch.Tensor, batch: int) -> torch.Tensor:
        """The last block's output, as `finish` takes it."""
        if self.share_channels:
            hidden = hidden.unflatten(0, (batch, -1)).transpose(1, 2).flatten(2)
        return self.pooling.lift(hidden)

    def trunk(self, inputs: torch.Tensor) -> torch.Tensor:
        """(batch, position, channel) values that each depend on a short stretch alone."""
        hidden = self.entering(inputs)
        for block in self.each_block():
            hidden = block.fast(hidden)
        return self.lifted(hidden, len(inputs))

    def finish(
        self, hidden: torch.Tensor, counts: torch.Tensor | None = None, *, plain: bool = False
    ) -> torch.Tensor:
        last_only = self.pooling.kind == "last"
        if self.lstm is not None and hidden.is_cpu and not plain:
            hidden = bilstm(self.lstm, hidden, last_only=last_only)
        elif self.lstm is not None:
            hidden, (final, _) = self.lstm(hidden)
            hidden = final.transpose(0, 1) if last_only else hidden
        return self.head(self.pooling(hidden, counts, plain=plain))


def _assemble(settings: NetworkSettings, channels: int, length: int, outputs: int) -> Network:
    sizes = [1 if settings.share_channels else channels, *settings.filters]
    shapes = sizes, sizes[1:], settings.widths, settings.pools, settings.block_dropouts
    network = Network(map(Block, *shapes), settings.pooling, settings.share_channels)
    if length < network.input_length(1):
        raise InputError(
            f"model {settings.name} needs at least {network.input_length(1):,} positions, but the "
            f"windows give {length:,}. Use longer windows, or smaller model.widths or pools."
        )
    width = sizes[-1] * (channels if settings.share_channels else 1)
    if settings.lstm:
        network.lstm = nn.LSTM(width, settings.lstm, batch_first=True, bidirectional=True)
        width = 2 * settings.lstm
    copies = {"flatten": network.output_length(length), "max_mean": 2}
    dense = [width * copies.get(settings.pooling, 1), *settings.dense]

    network.head.append(nn.Dropout(settings.pooled_dropout))
    for inputs, units in pairwise(dense):
        network.head.extend(
            [nn.Linear(inputs, units), nn.ReLU(), nn.Dropout(settings.dense_dropout)]
        )
    network.head.append(nn.Linear(dense[-1], outputs))
    return network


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


def build_network(
    settings: NetworkSettings, channels: int, length: int, outputs: int = 1
) -> Network:
    """A network with fresh weights. One past the size limit is refused before it is allocated."""
    with torch.device("meta"):
        size = sum(p.numel() for p in _assemble(settings, channels, length, outputs).parameters())
    if size > MAX_PARAMETERS:
        raise InputError(
            f"model {settings.name} would have {size:,} parameters; the limit is "
            f"{MAX_PARAMETERS:,}. Use more pooling, fewer units or a shorter window."
        )
    network = _assemble(settings, channels, length, outputs)
    if settings.init == "keras":
        _initialise_as_keras(network)
    return network
