"""Records' attributions, drawn as logos with their strongest stretches named."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seqenh.analysis.matching import SIGNIFICANT
from seqenh.io.sequences import LETTERS, N
from seqenh.report.logos import Letter, draw_letters
from seqenh.report.page import Page
from seqenh.report.style import MODEL, literal

_LETTERS_SHOWN = 200
_HEIGHTS = {
    "mutagenesis": (
        "what its base adds to the model's logit or decision value, against the mean of all four "
        "bases there"
    ),
    "deeplift": (
        "its base's part in the gap between the record's logit and that of its dinucleotide "
        "shuffles, by DeepLIFT"
    ),
}


class Explained(NamedTuple):
    score: float
    record: int
    name: str
    codes: np.ndarray
    importances: np.ndarray


def attribution_logo(codes: np.ndarray, importances: np.ndarray, stretches: pd.DataFrame) -> Figure:
    """A long record is drawn whole as a line, above the letters around its strongest stretch."""
    is_long = len(codes) > _LETTERS_SHOWN
    figure = Figure(figsize=(10, 1.7 + 1.3 * is_long), layout="constrained")
    panels = figure.subplots(1 + is_long, squeeze=False)[:, 0]
    centre = int(stretches["start"].iloc[0]) if len(stretches) else int(importances.argmax())
    first = max(min(centre - _LETTERS_SHOWN // 2, len(codes) - _LETTERS_SHOWN), 0)
    shown = range(first, min(first + _LETTERS_SHOWN, len(codes)))
    draw_letters(
        panels[-1],
        [Letter(LETTERS[codes[at]], at, 0, importances[at]) for at in shown if codes[at] < N],
    )
    if is_long:
        panels[0].plot(importances, color=MODEL, linewidth=0.7)

    top = max(importances.max(), 1e-6)
    for panel, (left, right) in zip(
        panels[::-1], [(first, shown.stop), (0, len(codes))], strict=False
    ):
        panel.set(xlim=(left, right), ylim=(1.05 * min(importances.min(), 0), 1.55 * top))
        panel.spines[["top", "right"]].set_visible(False)
        for number, stretch in enumerate(stretches.sort_values("start").itertuples()):
            if left <= stretch.start < right:
                panel.axvspan(stretch.start, stretch.end, color="#fff0c8", zorder=0)
                middle = (stretch.start + stretch.end) / 2
                height = (1.08 + 0.22 * (number % 2)) * top
                panel.text(middle, height, literal(stretch.label), ha="center", fontsize=8)
    return figure


def add_attributions(
    page: Page, method: str, records: list[Explained], stretches: pd.DataFrame
) -> None:
    page.section(
        "The highest-scoring records",
        f"A letter's height is {_HEIGHTS[method]}. Shaded stretches carry their best match, with ? "
        f"if its q-value is {SIGNIFICANT} or more.",
    )
    for each in records:
        own = stretches[stretches["record"] == each.record]
        labels = [
            f"{name}{'' if q < SIGNIFICANT else '?'}" if pd.notna(q) else ""
            for name, q in own[["target_name", "q_value"]].to_numpy()
        ]
        logo = attribution_logo(each.codes, each.importances, own.assign(label=labels))
        page.text(f"{each.name}: score {each.score:.3f}")
        page.figure(logo, "Attributions")
