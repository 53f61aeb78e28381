"""One-hot DNA."""

import torch
from torch import nn
from torch.nn import functional


def one_hot(codes: torch.Tensor) -> torch.Tensor:
    """(batch, length) codes to (batch, 4, length) float32, in ACGT order; N is all zero."""
    rows = torch.eye(5, 4, device=codes.device)
    return functional.embedding(codes.int(), rows).transpose(1, 2)


class OneHot(nn.Module):
    channels = 4
    trim = context = 0

    def forward(self, codes: torch.Tensor, folds: torch.Tensor | None = None) -> torch.Tensor:
        return one_hot(codes)
