"""The one trained-model type: sequences in, scores out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch

from seqenh.io.sequences import Sequences

OK = "ok"


class Scores(NamedTuple):
    values: np.ndarray  # float32; NaN where there is no score
    statuses: np.ndarray  # OK, what was done to fit the record to the model, or why it has no score


class KmerWeights(NamedTuple):
    k: int
    weights: np.ndarray  # (4**k,) in alphabetical order of the k-mers
    merged_strands: bool


class TrainedModel(ABC):
    kind: ClassVar[str]
    threshold: float  # the score from which a sequence is called an enhancer
    window: int
    fewest_known_bases: int = 1
    # Cautions that belong with every score, such as that the training data was simulated.
    notes: tuple[str, ...] = ()

    @abstractmethod
    def score(self, sequences: Sequences) -> np.ndarray:
        """One float32 for each sequence, NaN if it offers the model nothing."""

    @abstractmethod
    def to(self, device: torch.device) -> Self: ...

    @abstractmethod
    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        """A config of JSON values, and tensors: all that `from_state` needs."""

    @classmethod
    @abstractmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self: ...

    def length_statuses(self, lengths: np.ndarray) -> np.ndarray:
        """For each length, OK if it is scored as it is, or else what is done to it."""
        return np.full(len(lengths), OK, dtype=object)

    def kmer_weights(self) -> KmerWeights | None:
        """How much each k-mer speaks for an enhancer, if the model can say."""
        return None

    def assess(self, sequences: Sequences) -> Scores:
        """A score or a reason for each sequence, in order."""
        known = sequences.composition().known
        usable = known >= self.fewest_known_bases
        values = np.full(len(sequences), np.nan, np.float32)
        if usable.any():
            values[usable] = self.score(sequences.take(usable))
        statuses = self.length_statuses(sequences.lengths)
        statuses[np.isnan(values)] = "no score: too few known bases"
        statuses[known == 0] = "no score: no known bases"
        return Scores(values, statuses)

    def predict(self, sequences: Iterable[str]) -> np.ndarray:
        """Scores for DNA strings of any length and case; NaN for one with too few known bases."""
        if isinstance(sequences, str):
            sequences = [sequences]
        return self.assess(Sequences.from_text(sequences)).values
