"""The look that all plots share, and how a figure gets into a file or the page."""

import base64
import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from seqenh.io.files import atomic

MODEL, BASELINE, SECOND = "#1f5fa8", "#8a8f98", "#d1661a"
SERIES = [MODEL, SECOND, "#2a9d6f", "#9b4fb5", "#c2384f", "#8c6d1f", "#1ba3c2", "#555a63"]


def panels(columns: int, *, width: float = 4.2, height: float = 3.6) -> tuple[Figure, Any]:
    figure = Figure(figsize=(columns * width, height), layout="constrained")
    axes = figure.subplots(1, columns, squeeze=False)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(color="#eceef1")
        panel.set_axisbelow(True)
    return figure, axes


def literal(text: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics."""
    return text.replace("$", r"\$")


def as_data_uri(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def save_figure(figure: Figure, path: Path) -> None:
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=150)
