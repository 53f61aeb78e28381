"""A k-mer SVM as a trained model."""

from typing import Any, Self

import numpy as np
import torch
from pydantic import TypeAdapter

from seqenh.io.sequences import Sequences
from seqenh.models.svm.embedding import Embedding, Quadratic
from seqenh.models.svm.words import WordEmbedding, WordKernel
from seqenh.models.trained import KmerWeights, TrainedModel
from seqenh.settings.models import SpectrumSettings, SvmSettings

_ROWS_PER_BATCH = 50_000


def is_quadratic(settings: SvmSettings) -> bool:
    return isinstance(settings, SpectrumSettings) and settings.degree == 2


def embed(settings: SvmSettings, kernel: WordKernel, sequences: Sequences) -> Embedding:
    if is_quadratic(settings):
        return Quadratic(kernel.unit_features(sequences))
    return WordEmbedding(kernel, sequences)


class SvmModel(TrainedModel):
    """Scores are decision values: positive on the enhancers' side, and 1 at the margin."""

    kind = "svm"
    gives_logits = False
    threshold = 0.0

    def __init__(
        self, settings: SvmSettings, weights: torch.Tensor, bias: float, window: int
    ) -> None:
        self.settings, self.weights, self.bias, self.window = settings, weights, bias, window
        self.kernel = WordKernel(settings, weights.device)

    def to(self, device: torch.device) -> Self:
        self.weights = self.weights.to(device)
        self.kernel = WordKernel(self.settings, device)
        return self

    def values(self, sequences: Sequences) -> np.ndarray:
        values = np.empty((len(sequences), 1))
        for first in range(0, len(sequences), _ROWS_PER_BATCH):
            rows = slice(first, first + _ROWS_PER_BATCH)
            embedding = embed(self.settings, self.kernel, sequences.take(rows))
            values[rows, 0] = (embedding.score(self.weights) + self.bias).cpu().numpy()
        return values

    @property
    def sums_single_words(self) -> bool:
        """Whether a score is a sum over the words, divided by a norm from their pairs."""
        return not is_quadratic(self.settings) and not self.kernel.spelling.gaps

    def scorable(self, sequences: Sequences) -> np.ndarray:
        """Whether each sequence has a word without an N."""
        return sequences.composition().longest_known_run >= self.kernel.spelling.length

    def kmer_weights(self) -> KmerWeights:
        length, gaps, _ = self.kernel.spelling
        if is_quadratic(self.settings):
            # The slope of the score where all k-mers are equally common.
            even = self.kernel.unit_features_of(torch.ones(1, self.kernel.size).to(self.weights))
            table = self.kernel.table_of(2 * self.weights @ even[0])
            return KmerWeights(length, table.cpu().numpy(), self.kernel.merged)
        tables = self.weights[:-1].cpu().numpy().reshape(gaps + 1, -1)
        if not gaps:
            return KmerWeights(length, tables[0], self.kernel.merged)
        # A stretch as long as the widest pair weighs what the pairs inside it do, each shared
        # among the stretches that hold it.
        half, total = 4 ** (length // 2), np.zeros(4 ** (length + gaps), np.float32)
        for gap, spaced in enumerate(tables):
            for before in range(gaps - gap + 1):
                view = total.reshape(4**before, half, 4**gap, half, -1)
                view += spaced.reshape(half, 1, half, 1) / (gaps - gap + 1)
        return KmerWeights(length + gaps, total, self.kernel.merged)

    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        config = {"model": self.settings.model_dump(mode="json"), "window": self.window}
        return config | {"bias": self.bias}, {"weights": self.weights}

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        settings: Any = TypeAdapter(SvmSettings).validate_python(config["model"])
        return cls(settings, tensors["weights"], config["bias"], config["window"])
