"""Training throughput on the CPU: `train.py`'s path against plain fp32 PyTorch.

Name models after the command to time only those.
"""

import sys

import plain
import torch
from common import (
    is_wanted,
    liver_windows,
    print_header,
    print_row,
    seconds,
    settings,
    task_overrides,
)
from torch import nn
from torch.utils.data import DataLoader, Dataset, TensorDataset

from seqenh.models.device import fastest_precision
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job

EPOCHS = 2  # the faster one counts


def plain_rate(network: nn.Module, items: Dataset, batch_size: int) -> float:
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-4)

    def epoch() -> None:
        for inputs, labels in DataLoader(items, batch_size, shuffle=True):
            optimiser.zero_grad()
            logits = network(inputs).squeeze(1)
            nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
            optimiser.step()

    return len(items) / min(seconds(epoch) for _ in range(EPOCHS))


def compare(model: str, batch_size: int, data: list[str]) -> None:
    chosen = [*data, f"model={model}", f"model.batch_size={batch_size}"]
    chosen += [f"trainer.max_epochs={EPOCHS}", "trainer.accelerator=cpu"]
    prepared = prepare_for(settings("train", *chosen))
    rows = prepared.dataset.part("train")
    items: Dataset = plain.OneHotItems(rows.sequences, rows.labels)
    if "features=fold_change" in data:  # the plain side has its features ready made
        items = TensorDataset(torch.randn(len(rows), 200, 4), torch.tensor(rows.labels).float())
    theirs = plain_rate(getattr(plain, model)(), items, batch_size)
    for precision in dict.fromkeys(["32-true", fastest_precision(torch.device("cpu"))]):
        own = settings("train", *chosen, f"trainer.precision={precision}")
        history = fit(prepared, own, Job()).history
        ours = max(epoch["train/sequences_per_second"] for epoch in history)
        rates = f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x"
        print_row(model, batch_size, precision, *rates)


def main() -> None:
    fold_changes = [*task_overrides("k562"), "features=fold_change"]
    cases = [("chen2018_cnn", size, liver_windows()) for size in (256, 64)]
    cases += [(f"seqenhdl_{name}", 512, fold_changes) for name in ("cnn", "mlp", "bilstm")]
    print_header("model", "batch", "precision", "seqenh (sequences/s)", "plain fp32", "ratio")
    for case in cases:
        if is_wanted(case[0], sys.argv[1:]):
            compare(*case)


if __name__ == "__main__":
    main()
