"""Training throughput of Chen's 3 kb CNN: `train.py`'s path against plain PyTorch, on the CPU."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import torch
from common import print_header, print_row, real_data, seconds, settings
from torch import nn
from torch.utils.data import DataLoader, Dataset

from seqenh.data.build import prepare
from seqenh.io.sequences import Sequences
from seqenh.models.device import fastest_precision
from seqenh.training.fit import fit

EPOCHS = 3


class PerItem(Dataset):
    def __init__(self, sequences: Sequences, labels: np.ndarray) -> None:
        self.sequences, self.labels = sequences, labels.astype(np.float32)
        self.columns = np.eye(4, 5, dtype=np.float32)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, np.float32]:
        return torch.from_numpy(self.columns[:, self.sequences[index]]), self.labels[index]


def plain_network() -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, width in ((4, 16), (128, 8), (128, 8)):
        layers += [nn.Conv1d(inputs, 128, width), nn.ReLU(), nn.MaxPool1d(4), nn.Dropout(0.25)]
    head = [nn.Flatten(), nn.Linear(128 * 44, 128), nn.ReLU(), nn.Linear(128, 1)]
    return nn.Sequential(*layers, *head)


def plain_rate(items: PerItem, batch_size: int) -> float:
    network = plain_network()
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4)

    def epoch() -> None:
        for inputs, labels in DataLoader(items, batch_size, shuffle=True):
            optimiser.zero_grad()
            logits = network(inputs).squeeze(1)
            nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
            optimiser.step()

    return len(items) / statistics.median(seconds(epoch) for _ in range(EPOCHS))


def main() -> None:
    hg19 = real_data() / "hg19"
    liver = [
        "data=bed",
        f"data.genome={hg19 / 'genome.fa.gz'}",
        f"data.regions={hg19 / 'enhancers/liver_villar2015.bed.gz'}",
        "data.window=3000",
        "negatives=random",
        "model=chen2018_cnn",
        f"trainer.max_epochs={EPOCHS}",
        "trainer.accelerator=cpu",
    ]
    prepared = prepare(settings("train", *liver))
    training = prepared.dataset.part("train")
    print_header("batch", "precision", "seqenh (sequences/s)", "plain fp32", "ratio")
    for batch_size in (256, 64):
        plain = plain_rate(PerItem(training.sequences, training.labels), batch_size)
        for precision in dict.fromkeys(["32-true", fastest_precision(torch.device("cpu"))]):
            chosen = [f"model.batch_size={batch_size}", f"trainer.precision={precision}"]
            with tempfile.TemporaryDirectory() as folder:
                history = fit(prepared, settings("train", *liver, *chosen), Path(folder)).history
            ours = statistics.median(epoch["train/sequences_per_second"] for epoch in history)
            print_row(batch_size, precision, f"{ours:.0f}", f"{plain:.0f}", f"{ours / plain:.1f}x")


if __name__ == "__main__":
    main()
