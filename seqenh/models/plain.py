"""A trained model as one ordinary module, for DeepLIFT and for export."""

import torch
from torch import nn

from seqenh.features.onehot import OneHot
from seqenh.io.sequences import N
from seqenh.models.ensemble import Ensemble
from seqenh.models.neural import NeuralModel
from seqenh.models.trained import TrainedModel


class _Strands(nn.Module):
    def __init__(self, model: NeuralModel) -> None:
        super().__init__()
        self.network, self.encoder, self.strands = model.network, model.encoder, len(model.flips)

    def forward(self, dna: torch.Tensor) -> torch.Tensor:
        if self.strands > 1:  # side by side, as DeepLIFT takes a batch's second half for references
            dna = torch.stack([dna, dna.flip(1, 2)], dim=1).flatten(0, 1)
        if not isinstance(self.encoder, OneHot):
            dna = self.encoder(torch.where(dna.sum(dim=1) > 0, dna.argmax(dim=1), N))
        logits = self.network(dna)
        return logits.reshape(-1, self.strands, logits.shape[1]).mean(dim=1)


class _Blend(nn.Module):
    blend: torch.Tensor
    bias: torch.Tensor

    def __init__(self, model: Ensemble) -> None:
        super().__init__()
        self.members = nn.ModuleList(plain_module(m, scores=model.of_scores) for m in model.members)
        self.register_buffer("blend", torch.tensor(model.blend).float())
        self.register_buffer("bias", torch.tensor(model.bias).float())

    def forward(self, dna: torch.Tensor) -> torch.Tensor:
        return torch.cat([member(dna) for member in self.members], dim=1) @ self.blend + self.bias


def plain_module(model: TrainedModel, *, scores: bool = False) -> nn.Module:
    """(batch, 4, length) one-hot DNA to (batch, width) values, or scores. Only for networks."""
    assert isinstance(model, Ensemble | NeuralModel)
    module = _Blend(model) if isinstance(model, Ensemble) else _Strands(model)
    return nn.Sequential(module, *[nn.Sigmoid()] * (scores and model.gives_logits)).eval()
