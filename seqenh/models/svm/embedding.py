"""Rows in a kernel's feature space: all that training or scoring needs of a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import torch

_VALUES_PER_CHUNK = 1 << 21


class Embedding(ABC):
    """`score(combine(c))` is the Gram matrix times c. Vectors over rows are float64."""

    @abstractmethod
    def combine(self, coefficients: torch.Tensor) -> torch.Tensor:
        """The weights of the model that has these coefficients on the rows."""

    @abstractmethod
    def score(self, weights: torch.Tensor) -> torch.Tensor:
        """Each row's decision value under a model's weights, without its bias."""

    def features(self) -> torch.Tensor | None:
        """(rows, features) whose products are the kernel, if there are few enough to list.

        The caller may change them.
        """
        return None


def row_chunks(
    matrix: torch.Tensor, rows: torch.Tensor
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Row numbers, a cacheful at a time, with those rows of the matrix."""
    for chunk in rows.split(max(_VALUES_PER_CHUNK // max(matrix.shape[1], 1), 1)):
        yield chunk, matrix.index_select(0, chunk)


def weighted_rows(matrix: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """`weights @ matrix`, summed in float64: large coefficients of both signs nearly cancel."""
    total, rows = weights.new_zeros(matrix.shape[1]), weights.nonzero().squeeze(1)
    if 3 * len(rows) > len(weights):  # too many to be worth picking out
        size = max(_VALUES_PER_CHUNK // max(matrix.shape[1], 1), 1)
        pairs = zip(weights.float().split(size), matrix.split(size), strict=True)
        return sum((part @ values for part, values in pairs), total)
    return sum((weights[part].float() @ values for part, values in row_chunks(matrix, rows)), total)


class Linear(Embedding):
    def __init__(self, matrix: torch.Tensor) -> None:
        self.matrix = matrix

    def combine(self, coefficients: torch.Tensor) -> torch.Tensor:
        return weighted_rows(self.matrix, coefficients).float()

    def score(self, weights: torch.Tensor) -> torch.Tensor:
        return (self.matrix @ weights).double()

    def features(self) -> torch.Tensor:
        return self.matrix.clone()


class Quadratic(Embedding):
    """The square of the linear kernel. A model is a weight for each pair of features."""

    def __init__(self, matrix: torch.Tensor) -> None:
        self.matrix = matrix

    def combine(self, coefficients: torch.Tensor) -> torch.Tensor:
        total = coefficients.new_zeros(self.matrix.shape[1], self.matrix.shape[1])
        for rows, values in row_chunks(self.matrix, coefficients.nonzero().squeeze(1)):
            total += values.T @ (values * coefficients[rows, None].float())
        return total.float()

    def score(self, weights: torch.Tensor) -> torch.Tensor:
        chunks = self.matrix.split(max(_VALUES_PER_CHUNK // self.matrix.shape[1], 1))
        return torch.cat([((part @ weights) * part).sum(1, dtype=torch.float64) for part in chunks])
