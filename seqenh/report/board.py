"""What TensorBoard shows beyond a run's curves: filter logos, and a study's trials."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from seqenh.io.files import remove
from seqenh.io.meme import Motif
from seqenh.report.logos import draw_letters, letters

_LOGOS, _COLUMNS, _COLUMN_WIDTH = 24, 4, 28


def log_logos(folder: Path, motifs: list[Motif], epoch: int) -> None:
    if not motifs:
        return
    rows = -(-len(motifs[:_LOGOS]) // _COLUMNS)
    figure = Figure(figsize=(10, 0.9 * rows))
    panel = figure.add_axes((0, 0, 1, 1), xlim=(-1, _COLUMNS * _COLUMN_WIDTH), ylim=(-3 * rows, 0))
    panel.axis("off")
    for number, motif in enumerate(motifs[:_LOGOS]):
        left, floor = number % _COLUMNS * _COLUMN_WIDTH, -3 * (number // _COLUMNS) - 2.8
        stack = letters(motif.probabilities, left)
        draw_letters(panel, [letter._replace(bottom=letter.bottom + floor) for letter in stack])
        panel.text(left, floor + 2.15, motif.id, fontsize=9)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    with SummaryWriter(str(folder)) as writer:
        writer.add_image("motifs", np.asarray(canvas.buffer_rgba()), epoch, dataformats="HWC")


def log_trials(folder: Path, trials: list[dict[str, Any]], keys: list[str], metric: str) -> None:
    remove(folder)
    with SummaryWriter(str(folder)) as writer:
        for trial in trials:
            values = {key: trial[key] for key in keys if trial[key] is not None}
            values = {k: v if isinstance(v, int | float) else str(v) for k, v in values.items()}
            writer.add_hparams(
                values | {"state": trial["state"]},
                {metric: trial["value"]},
                run_name=f"trial{trial['number']}",
            )
