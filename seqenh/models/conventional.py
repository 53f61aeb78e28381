"""Conventional classifiers on flattened features, kept as plain arrays so none needs pickle."""

from collections.abc import Callable
from typing import Any, Self

import torch
from torch import nn

from seqenh.models.windowed import Encoder, WindowedModel, saved_encoder
from seqenh.settings.models import ConventionalSettings

Arrays = dict[str, torch.Tensor]


def flattened(features: torch.Tensor) -> torch.Tensor:
    """(batch, channels, length) to rows that hold all channels of one position, then the next."""
    return features.transpose(1, 2).flatten(1)


def _linear(rows: torch.Tensor, arrays: Arrays) -> torch.Tensor:
    return rows @ arrays["weights"] + arrays["bias"]


def _radial(rows: torch.Tensor, arrays: Arrays) -> torch.Tensor:
    distances = torch.cdist(rows.double(), arrays["vectors"].double()).square()
    return _linear(torch.exp(-arrays["gamma"] * distances), arrays)


def _trees(rows: torch.Tensor, arrays: Arrays) -> torch.Tensor:
    """The sum of the leaves that a row reaches. A leaf is a node that is its own child."""
    nodes = arrays["roots"].expand(len(rows), -1)
    for _ in range(int(arrays["depth"])):
        right = rows.gather(1, arrays["features"][nodes]) > arrays["thresholds"][nodes]
        nodes = arrays["branches"][nodes, right.long()]
    return arrays["values"][nodes].sum(dim=1)


def _naive_bayes(rows: torch.Tensor, arrays: Arrays) -> torch.Tensor:
    misfits = (rows[:, None] - arrays["means"]).square() / arrays["variances"]
    evidence = arrays["priors"].log() - (misfits + arrays["variances"].log()).sum(dim=2) / 2
    return evidence[:, 1] - evidence[:, 0]


_RULES: dict[str, Callable[[torch.Tensor, Arrays], torch.Tensor]] = {
    "linear_svc": _linear,
    "rbf_svc": _radial,
    "decision_tree": _trees,
    "random_forest": _trees,
    "adaboost": _trees,
    "naive_bayes": _naive_bayes,
}
_PROBABILITIES = ("decision_tree", "random_forest", "adaboost")


class ConventionalModel(WindowedModel):
    """Trees give probabilities and SVMs decision values.

    Naive Bayes gives log-odds: its probabilities round to 0 and 1, which would tie most rows.
    """

    kind = "conventional"
    settings: ConventionalSettings

    def __init__(
        self, settings: ConventionalSettings, encoder: Encoder, window: int, arrays: Arrays
    ) -> None:
        holder = nn.Module()
        for name, array in arrays.items():
            holder.register_buffer(name, array)
        super().__init__(holder, encoder, window)
        self.settings, self.threshold = settings, 0.5 if settings.name in _PROBABILITIES else 0.0
        self.gives_logits = settings.name == "adaboost"

    def read(self, codes: torch.Tensor, lengths: torch.Tensor | None) -> torch.Tensor:
        rule = _RULES[self.settings.name]
        return rule(flattened(self.encoder(codes)), dict(self.module.named_buffers()))[:, None]

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: Arrays) -> Self:
        encoder = saved_encoder(config, tensors)
        return cls(ConventionalSettings(**config["model"]), encoder, config["window"], tensors)
