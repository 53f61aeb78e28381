"""The papers' networks as one would first write them in PyTorch, and their loader."""

import numpy as np
import torch
from torch import nn
from torch.utils.data import Dataset

from seqenh.io.sequences import Sequences


class OneHotItems(Dataset):
    def __init__(self, sequences: Sequences, labels: np.ndarray) -> None:
        self.sequences, self.labels = sequences, labels.astype(np.float32)
        self.columns = np.eye(4, 5, dtype=np.float32)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, np.float32]:
        return torch.from_numpy(self.columns[:, self.sequences[index]]), self.labels[index]


def chen2018_cnn() -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, width in ((4, 16), (128, 8), (128, 8)):
        layers += [nn.Conv1d(inputs, 128, width), nn.ReLU(), nn.MaxPool1d(4), nn.Dropout(0.25)]
    head = [nn.Flatten(), nn.Linear(128 * 44, 128), nn.ReLU(), nn.Linear(128, 1)]
    return nn.Sequential(*layers, *head)


def seqenhdl_cnn() -> nn.Sequential:
    first = [nn.Unflatten(1, (1, 200)), nn.Conv2d(1, 32, (4, 1)), nn.ReLU(), nn.MaxPool2d((4, 1))]
    second = [nn.Conv2d(32, 64, (5, 1)), nn.ReLU(), nn.MaxPool2d((5, 1))]
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Dropout(0.5), nn.Linear(2304, 1))


def seqenhdl_mlp() -> nn.Sequential:
    first, second = ([nn.Linear(inputs, 400), nn.ReLU(), nn.Dropout(0.5)] for inputs in (4, 400))
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Linear(80_000, 1))


class _FinalStates(nn.LSTM):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return super().forward(inputs)[1][0].transpose(0, 1).flatten(1)


def seqenhdl_bilstm() -> nn.Sequential:
    lstm = _FinalStates(4, 128, batch_first=True, bidirectional=True)
    return nn.Sequential(lstm, nn.Linear(256, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 1))
