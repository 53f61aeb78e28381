"""A scan with known motifs and short words: a network of which only the last layer is learned."""

from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from seqenh.features.onehot import OneHot
from seqenh.io.meme import Motif, information
from seqenh.io.sequences import Sequences
from seqenh.models import kernels
from seqenh.models.blocks import Block, word_tables
from seqenh.models.network import Network
from seqenh.models.neural import NeuralModel
from seqenh.settings.models import ScanSettings

WIDTH, POOL = 4 * kernels.WORD, 8
_PSEUDOCOUNT = 0.02
_SHARPNESS = 0.6  # times the log-odds: at 1 the best site drowns the weaker ones
_MISMATCH = -3.0  # of a word's filter
_LIFT = 12.0  # keeps all but hopeless matches above ReLU's zero
_UNIT = 2.0**-6  # weights are multiples of this, so that sums are exact in int16


class FixedBlock(Block):
    """Applies each filter to both strands, and keeps the better."""

    def __init__(self, filters: int) -> None:
        super().__init__(4, filters, WIDTH, POOL, 0.0)
        self.pool = nn.MaxPool1d(2 * POOL)
        self.requires_grad_(False)

    def filters(self) -> tuple[torch.Tensor, torch.Tensor]:
        weight, bias = super().filters()
        return torch.cat([weight, weight.flip(1, 2)]), bias.repeat(2)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        strands = functional.conv1d(inputs, *self.filters()).chunk(2, dim=1)
        return self.relu(self.pool(torch.stack(strands, dim=3).flatten(2)))

    @cached_property
    def _shelves(self) -> np.ndarray:
        tables = (
            (word_tables(*self.filters()) / _UNIT).round().to(torch.int16).unflatten(2, (2, -1))
        )
        tables = functional.pad(tables, (0, -tables.shape[3] % kernels.SHELF))
        shelves = tables.unflatten(3, (-1, kernels.SHELF)).permute(3, 0, 1, 2, 4)
        return shelves.flatten(3).contiguous().numpy()

    def fast(self, inputs: torch.Tensor) -> torch.Tensor:
        if not inputs.is_cpu:
            return torch.maximum(*super().fast(inputs).chunk(2, dim=2))
        shape = len(inputs), self.output_length(inputs.shape[1]), self.conv.out_channels
        codes, out = inputs.contiguous().numpy(), np.empty(shape, np.float32)
        kernels.lookup_whole_numbers(codes, self._shelves, POOL, np.float32(_UNIT), out)
        return torch.from_numpy(out)


class Excess(nn.Module):
    """The square of what lies above zero: a strong site says more than two middling ones."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.relu().square()


class Terms(nn.Module):
    """Each filter's three pooled scores in standard units, then the excesses of the two means."""

    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.filters, self.size, self.excess = filters, 5 * filters, Excess()
        self.register_buffer("mean", torch.zeros(3 * filters))
        self.register_buffer("spread", torch.ones(3 * filters))

    def forward(self, pooled: torch.Tensor) -> torch.Tensor:
        standard = (pooled - self.mean) / self.spread
        return torch.cat([standard, self.excess(standard[:, self.filters :])], dim=1)


def _centred(columns: np.ndarray) -> np.ndarray:
    spare = WIDTH - columns.shape[1]
    return np.pad(columns, ((0, 0), (spare // 2, spare - spare // 2)))


def _motif_filter(probabilities: np.ndarray) -> np.ndarray:
    """The log-odds of the most informative WIDTH columns."""
    if probabilities.shape[1] > WIDTH:
        first = np.convolve(information(probabilities), np.ones(WIDTH), "valid").argmax()
        probabilities = probabilities[:, first : first + WIDTH]
    odds = 4 * (probabilities + _PSEUDOCOUNT) / (1 + 4 * _PSEUDOCOUNT)
    return _centred(_SHARPNESS * np.log(odds))


def _word_filters(longest: int) -> list[np.ndarray]:
    """One for each word of two or more bases, but not for its reverse complement too."""
    words = (word for k in range(2, longest + 1) for word in product(range(4), repeat=k))
    distinct = (word for word in words if word <= tuple(3 - base for base in reversed(word)))
    # A match earns rather than a mismatch costing, so that N is no match.
    return [_centred(-_MISMATCH * np.eye(4)[list(word)].T) for word in distinct]


class ScanModel(NeuralModel):
    """Its filters are the motifs in order, then the words."""

    kind = "scan"
    settings: ScanSettings

    def __init__(
        self, settings: ScanSettings, titles: list[list[str]], window: int, outputs: tuple[str, ...]
    ) -> None:
        """`titles` are each motif's id and name."""
        self.settings, self.titles, self.outputs = settings, titles, outputs
        self.block = FixedBlock(len(titles) + len(_word_filters(settings.longest_word)))
        self.terms = Terms(self.block.conv.out_channels)
        self.linear = nn.Linear(self.terms.size, self.width)
        network = Network([self.block], "sites")
        network.head.extend([self.terms, self.linear])
        super().__init__(network, OneHot(), window)

    @classmethod
    def unfitted(
        cls, settings: ScanSettings, motifs: list[Motif], window: int, outputs: tuple[str, ...]
    ) -> Self:
        model = cls(settings, [[motif.id, motif.name] for motif in motifs], window, outputs)
        filters = [_motif_filter(motif.probabilities) for motif in motifs]
        filters += _word_filters(settings.longest_word)
        weight, bias = model.block.conv.parameters()
        weight.copy_(torch.from_numpy(np.round(np.array(filters) / _UNIT) * _UNIT))
        bias.fill_(_LIFT)
        return model

    def pooled(self, sequences: Sequences) -> torch.Tensor:
        """What `terms` takes: each filter's best, even and central score for each sequence."""
        network = self.network
        pooled = torch.empty(len(sequences), len(self.terms.mean), device=self.device)
        for rows, codes, lengths in self.batches(self.central_pieces(sequences), flip=False):
            counts = None if lengths is None else network.output_length(lengths)
            pooled[rows] = network.pooling(network.trunk(codes), counts)
        return pooled

    def motifs(self) -> list[Motif]:
        """The motifs as the filters hold them."""
        found = []
        for (code, name), weights in zip(
            self.titles, self.block.conv.weight.cpu().numpy(), strict=False
        ):
            used = np.flatnonzero(weights.any(axis=0))
            odds = np.exp(
                weights[:, used.min(initial=WIDTH // 2) : used.max(initial=WIDTH // 2) + 1]
                / _SHARPNESS
            )
            shares = (odds * (1 + 4 * _PSEUDOCOUNT) / 4 - _PSEUDOCOUNT).clip(0)
            found.append(Motif(code, name, shares / shares.sum(axis=0), 20))
        return found

    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        config, tensors = super().state()
        return config | {"titles": self.titles}, tensors

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        settings = ScanSettings(**config["model"])
        model = cls(settings, config["titles"], config["window"], tuple(config["outputs"]))
        model.network.load_state_dict(tensors)
        return model
