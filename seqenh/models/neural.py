"""A network with its features and window, as a trained model."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import torch
from pydantic import TypeAdapter

from seqenh.features.fold_change import FoldChange
from seqenh.features.onehot import OneHot
from seqenh.features.windows import Reach, cut_batch
from seqenh.io.sequences import Sequences
from seqenh.models.device import exact_convolutions
from seqenh.models.network import build_network
from seqenh.models.trained import OK, KmerWeights, TrainedModel
from seqenh.progress import progress
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.features import Features, FoldChangeSettings
from seqenh.settings.models import NetworkSettings

_BASES_PER_BATCH = {"cpu": 100_000, "cuda": 2_000_000}
_MOTIF_K = 7  # of the fold-change tables, the nearest to this shows motifs best


class NetworkModel(TrainedModel):
    """Scores are probabilities at the class ratio of the training rows."""

    kind = "network"
    threshold = 0.5

    def __init__(
        self, settings: NetworkSettings, encoder: OneHot | FoldChange, window: int
    ) -> None:
        self.settings, self.encoder, self.window = settings, encoder, window
        self.network = build_network(settings, encoder.channels, window - 2 * encoder.trim)
        self.fewest_known_bases = min(window, 5)
        self.reach = Reach(window, window)
        if self.network.takes_any_length:
            shortest = self.network.shortest_input + 2 * encoder.trim
            self.reach = Reach(shortest, max(MAX_WINDOW, window))

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def to(self, device: torch.device) -> Self:
        self.network.to(device)
        self.encoder.to(device)
        return self

    def length_statuses(self, lengths: np.ndarray) -> np.ndarray:
        shortest, longest = self.reach
        return np.select(
            [lengths < shortest, lengths > longest],
            [f"repeated to fill {shortest} bp", f"mean over windows of {longest} bp"],
            OK,
        ).astype(object)

    def batches(
        self, pieces: Sequences, *, flip: bool
    ) -> Iterator[tuple[np.ndarray, torch.Tensor, torch.Tensor | None]]:
        """Rows, their codes on the model's device, and their input lengths if those differ."""
        codes = torch.from_numpy(pieces.codes)
        extents = self.reach.extents(pieces.lengths)
        order, first = np.argsort(-extents, kind="stable"), 0
        while first < len(order):
            size = max(_BASES_PER_BATCH[self.device.type] // extents[order[first]], 1)
            rows = order[first : first + size]
            first += size
            spans = pieces.starts[rows], pieces.lengths[rows], extents[rows]
            batch = cut_batch(codes, *spans, flips=np.full(len(rows), flip)).to(self.device)
            lengths = None
            if extents[rows[0]] != extents[rows[-1]]:
                lengths = torch.from_numpy(extents[rows] - 2 * self.encoder.trim).to(self.device)
            yield rows, batch, lengths

    def logits(self, sequences: Sequences) -> np.ndarray:
        """The mean logit over strands, and over the windows that cover an over-long sequence."""
        strands = (False, True) if self.settings.both_strands else (False,)
        totals = np.zeros(len(sequences))
        counts = -(-sequences.lengths // self.reach.longest)
        owners = np.repeat(np.arange(len(sequences)), counts)
        steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        lengths = np.minimum(sequences.lengths, self.reach.longest)[owners]
        slack = sequences.lengths[owners] - lengths
        offsets = slack * steps // np.maximum(counts[owners] - 1, 1)

        self.network.eval()
        bar = progress(None, "scoring", total=len(owners) * len(strands))
        with torch.no_grad(), exact_convolutions(), bar:
            for flip in strands:
                starts = sequences.starts[owners] + (slack - offsets if flip else offsets)
                pieces = Sequences(sequences.codes, starts, lengths)
                for rows, codes, real in self.batches(pieces, flip=flip):
                    inputs = codes if isinstance(self.encoder, OneHot) else self.encoder(codes)
                    np.add.at(totals, owners[rows], self.network.fast(inputs, real).cpu().numpy())
                    bar.update(len(rows))
        return totals / (counts * len(strands))

    def score(self, sequences: Sequences) -> np.ndarray:
        return torch.from_numpy(self.logits(sequences)).sigmoid().float().numpy()

    def kmer_weights(self) -> KmerWeights | None:
        if not isinstance(self.encoder, FoldChange):
            return None
        features = self.encoder.settings
        channel = int(np.abs(np.array(features.ks) - _MOTIF_K).argmin())
        values = self.encoder.table(channel).cpu().numpy()
        return KmerWeights(features.ks[channel], values, features.merge_strands)

    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        tensors = dict(self.network.state_dict())
        features: dict[str, Any] = {"kind": "onehot"}
        if isinstance(self.encoder, FoldChange):
            tensors["fold_changes"] = self.encoder.tables[0].clone()
            features = self.encoder.settings.model_dump(mode="json")
        config = {"model": self.settings.model_dump(mode="json"), "features": features}
        return config | {"window": self.window}, tensors

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        features: Any = TypeAdapter(Features).validate_python(config["features"])
        encoder: OneHot | FoldChange = OneHot()
        if isinstance(features, FoldChangeSettings):
            encoder = FoldChange(features)
            encoder.tables[0] = tensors.pop("fold_changes")
        model = cls(NetworkSettings(**config["model"]), encoder, config["window"])
        model.network.load_state_dict(tensors)
        return model
