"""What models that read encoded windows share: fitting any sequence to them, and both strands."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from pydantic import TypeAdapter
from torch import nn

from seqenh.features.fold_change import FoldChange
from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach, cut_batch
from seqenh.io.sequences import Sequences
from seqenh.models.device import exact_convolutions
from seqenh.models.trained import OK, KmerWeights, TrainedModel
from seqenh.progress import progress
from seqenh.settings.features import Features, FoldChangeSettings
from seqenh.settings.models import ConventionalSettings, NetworkSettings, ScanSettings

Encoder = OneHot | FoldChange

_BASES_PER_BATCH = {"cpu": 100_000, "cuda": 2_000_000}
_FEWEST_KNOWN_BASES = 5
_MOTIF_K = 7  # of the fold-change tables, the nearest to this shows motifs best


class WindowedModel(TrainedModel):
    settings: NetworkSettings | ScanSettings | ConventionalSettings
    bulk = 1.0  # its memory per base, relative to a usual network's

    def __init__(self, module: nn.Module, encoder: Encoder, window: int) -> None:
        self.module, self.encoder, self.window = module, encoder, window
        self.reach, self.device = Reach(window, window), torch.device("cpu")

    @abstractmethod
    def read(self, codes: torch.Tensor, lengths: torch.Tensor | None) -> torch.Tensor:
        """(rows, width) values of one strand."""

    @property
    def bases_per_batch(self) -> int:
        return int(_BASES_PER_BATCH[self.device.type] / self.bulk)

    @contextmanager
    def scoring(self) -> Iterator[None]:
        self.module.eval()
        with torch.no_grad(), exact_convolutions():
            yield

    def to(self, device: torch.device) -> Self:
        self.device = device
        self.module.to(device)
        self.encoder.to(device)
        return self

    def scorable(self, sequences: Sequences) -> np.ndarray:
        return sequences.composition().known >= _FEWEST_KNOWN_BASES

    def length_statuses(self, lengths: np.ndarray) -> np.ndarray:
        shortest, longest = self.reach
        return np.select(
            [lengths < shortest, lengths > longest],
            [f"repeated to fill {shortest} bp", f"mean over windows of {longest} bp"],
            OK,
        ).astype(object)

    def central_pieces(self, sequences: Sequences) -> Sequences:
        """Each sequence, or as much of its middle as the model takes at once."""
        lengths = np.minimum(sequences.lengths, self.reach.longest)
        starts = sequences.starts + (sequences.lengths - lengths) // 2
        return Sequences(sequences.codes, starts, lengths)

    def batches(
        self, pieces: Sequences, *, flip: bool
    ) -> Iterator[tuple[np.ndarray, torch.Tensor, torch.Tensor | None]]:
        """Rows, their codes on the model's device, and their input lengths if those differ."""
        codes = torch.from_numpy(pieces.codes)
        extents = self.reach.extents(pieces.lengths)
        order, first = np.argsort(-extents, kind="stable"), 0
        while first < len(order):
            size = max(self.bases_per_batch // extents[order[first]], 1)
            rows = order[first : first + size]
            first += size
            spans = pieces.starts[rows], pieces.lengths[rows], extents[rows]
            batch = cut_batch(codes, *spans, flips=np.full(len(rows), flip)).to(self.device)
            lengths = None
            if extents[rows[0]] != extents[rows[-1]]:
                lengths = torch.from_numpy(extents[rows] - 2 * self.encoder.trim).to(self.device)
            yield rows, batch, lengths

    @property
    def flips(self) -> tuple[bool, ...]:
        return (False, True) if self.settings.both_strands else (False,)

    def values(self, sequences: Sequences) -> np.ndarray:
        """The mean over strands, and over the windows that cover an over-long sequence."""
        totals = np.zeros((len(sequences), self.width))
        counts = -(-sequences.lengths // self.reach.longest)
        owners = np.repeat(np.arange(len(sequences)), counts)
        steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        lengths = np.minimum(sequences.lengths, self.reach.longest)[owners]
        slack = sequences.lengths[owners] - lengths
        offsets = slack * steps // np.maximum(counts[owners] - 1, 1)

        bar = progress(None, "scoring", total=len(owners) * len(self.flips))
        with self.scoring(), bar:
            for flip in self.flips:
                starts = sequences.starts[owners] + (slack - offsets if flip else offsets)
                pieces = Sequences(sequences.codes, starts, lengths)
                for rows, codes, real in self.batches(pieces, flip=flip):
                    np.add.at(totals, owners[rows], self.read(codes, real).cpu().numpy())
                    bar.update(len(rows))
        return totals / (counts * len(self.flips))[:, None]

    def kmer_weights(self) -> KmerWeights | None:
        if not isinstance(self.encoder, FoldChange):
            return None
        features = self.encoder.settings
        channel = int(np.abs(np.array(features.ks) - _MOTIF_K).argmin())
        values = self.encoder.table(channel).cpu().numpy()
        return KmerWeights(features.ks[channel], values, features.merge_strands)

    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        tensors = dict(self.module.state_dict())
        features: dict[str, Any] = {"kind": "onehot"}
        if isinstance(self.encoder, FoldChange):
            tensors["fold_changes"] = self.encoder.tables[0].clone()
            features = self.encoder.settings.model_dump(mode="json")
        config = {"model": self.settings.model_dump(mode="json"), "features": features}
        return config | {"window": self.window, "outputs": self.outputs}, tensors


def saved_encoder(config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Encoder:
    """The encoder that `state` saved. Its tables are taken out of `tensors`."""
    features: Any = TypeAdapter(Features).validate_python(config["features"])
    if not isinstance(features, FoldChangeSettings):
        return OneHot()
    encoder = FoldChange(features)
    encoder.tables[0] = tensors.pop("fold_changes")
    return encoder
