"""The one trained-model type: sequences in, scores out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch

from seqenh.features.kmers import reverse_complements
from seqenh.io.sequences import Sequences

OK = "ok"


class Scores(NamedTuple):
    values: np.ndarray  # float32; NaN where there is no score
    statuses: np.ndarray  # OK, what was done to fit the record to the model, or why it has no score


class KmerWeights(NamedTuple):
    k: int
    weights: np.ndarray  # (4**k,) in alphabetical order of the k-mers
    merged_strands: bool

    def over_both_strands(self) -> "KmerWeights":
        mean = (self.weights + self.weights[reverse_complements(self.k)]) / 2
        return KmerWeights(self.k, mean, merged_strands=True)


class TrainedModel(ABC):
    kind: ClassVar[str]
    threshold: float  # the score from which a sequence is called an enhancer
    window: int
    # Cautions that belong with every score, such as that the training data was simulated.
    notes: tuple[str, ...] = ()

    @abstractmethod
    def score(self, sequences: Sequences) -> np.ndarray:
        """One float32 for each sequence, however little of it is known."""

    @abstractmethod
    def scorable(self, sequences: Sequences) -> np.ndarray:
        """Whether each sequence has enough known bases for its score to mean something."""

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
        usable = self.scorable(sequences)
        values = np.full(len(sequences), np.nan, np.float32)
        if usable.any():
            values[usable] = self.score(sequences.take(usable))
        statuses = self.length_statuses(sequences.lengths)
        blank = sequences.take(~usable).composition().known == 0
        statuses[~usable] = np.where(
            blank, "no score: no known bases", "no score: too few known bases"
        )
        return Scores(values, statuses)

    def predict(self, sequences: Iterable[str]) -> np.ndarray:
        """Scores for DNA strings of any length and case; NaN for one with too few known bases."""
        if isinstance(sequences, str):
            sequences = [sequences]
        return self.assess(Sequences.from_text(sequences)).values
