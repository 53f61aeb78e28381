"""The one trained-model type: sequences in, scores out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from scipy.special import expit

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
    kinds: ClassVar[dict[str, type["TrainedModel"]]] = {}
    window: int
    gives_logits = True  # whether its values become probabilities, or are the scores as they are
    threshold = 0.5  # the score from which a sequence is called an enhancer
    outputs: tuple[str, ...] = ()  # their names, if it has several
    # Cautions that belong with every score, such as that the training data was simulated.
    notes: tuple[str, ...] = ()

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            cls.kinds[cls.kind] = cls

    @property
    def width(self) -> int:
        return len(self.outputs) or 1

    @abstractmethod
    def values(self, sequences: Sequences) -> np.ndarray:
        """(sequences, width) logits or decision values, however little of a sequence is known."""

    def link(self, values: np.ndarray) -> np.ndarray:
        return expit(values) if self.gives_logits else values

    def scores_of(self, values: np.ndarray) -> np.ndarray:
        """Float32 scores. Only a model with several outputs keeps an axis for them."""
        scores = self.link(values).astype(np.float32)
        return scores if self.outputs else scores[..., 0]

    def score(self, sequences: Sequences) -> np.ndarray:
        return self.scores_of(self.values(sequences))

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
        values = np.full((len(sequences), self.width), np.nan)
        if usable.any():
            values[usable] = self.values(sequences.take(usable))
        statuses = self.length_statuses(sequences.lengths)
        blank = sequences.take(~usable).composition().known == 0
        statuses[~usable] = np.where(
            blank, "no score: no known bases", "no score: too few known bases"
        )
        return Scores(self.scores_of(values), statuses)

    def predict(self, sequences: Iterable[str]) -> np.ndarray:
        """Scores for DNA strings of any length and case; NaN for one with too few known bases.

        A model with several `outputs` gives a column for each.
        """
        if isinstance(sequences, str):
            sequences = [sequences]
        return self.assess(Sequences.from_text(sequences)).values
