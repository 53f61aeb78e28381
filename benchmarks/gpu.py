"""Training throughput on a GPU: `train.py`'s path against plain Lightning, both in mixed precision.

It needs no real data. With the GPU's own rate as a ceiling, it also shows any wait for data.
"""

import sys
import time

import plain
import pytorch_lightning as pl
import torch
from common import print_header, print_row, settings
from torch.nn import functional
from torch.utils.data import DataLoader

from seqenh.models.device import fastest_precision, find_device
from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job

EPOCHS, BATCH, WORKERS = 3, 256, 4


class Plain(pl.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.network, self.epoch_seconds = plain.chen2018_cnn(), []

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(self.network(batch[0])[:, 0], batch[1])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=1e-4)

    def on_train_epoch_start(self) -> None:
        self.started = time.perf_counter()

    def on_train_epoch_end(self) -> None:
        next(self.parameters()).sum().item()  # waits for the device
        self.epoch_seconds.append(time.perf_counter() - self.started)


def main(accelerator: str = "gpu", enhancers: str = "20000") -> None:
    device = find_device(accelerator)
    chosen = [f"data.enhancers={enhancers}", "data.window=3000", "negatives=shuffle"]
    chosen += ["model=chen2018_cnn", f"model.batch_size={BATCH}", f"trainer.max_epochs={EPOCHS}"]
    own = settings("train", *chosen, f"trainer.accelerator={accelerator}")
    prepared = prepare_for(own)
    rows, precision = prepared.dataset.part("train"), fastest_precision(device)
    fitted = fit(prepared, own, Job())
    ours = max(epoch["train/sequences_per_second"] for epoch in fitted.history)

    module, items = Plain(), plain.OneHotItems(rows.sequences, rows.labels)
    loader = DataLoader(
        items, BATCH, shuffle=True, num_workers=WORKERS, persistent_workers=True, pin_memory=True
    )
    pl.Trainer(
        accelerator=device.type, devices=1, precision=precision, max_epochs=EPOCHS, barebones=True
    ).fit(module, loader)
    theirs = len(rows) / min(module.epoch_seconds)

    network, steps = fitted.model.network.train(), len(loader)
    codes = torch.randint(4, (BATCH, 3000), dtype=torch.uint8, device=device)
    started = time.perf_counter()
    for _ in range(steps):
        with torch.autocast(
            device.type, torch.float16 if "16-" in precision[:3] else torch.bfloat16
        ):
            loss = network.fast(codes).sum()
        loss.backward()
    loss.item()
    ceiling = steps * BATCH / (time.perf_counter() - started)

    print_header("seqenh (sequences/s)", "plain Lightning", "ratio", "share of a data-free loop")
    print_row(f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}x", f"{ours / ceiling:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
