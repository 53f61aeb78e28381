"""Sequence logos, as stacks of letters for the page."""

from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from seqenh.io.meme import information

COLOURS = {"A": "#109648", "C": "#255c99", "G": "#f0a51f", "T": "#d62839"}
_SMALLEST_BITS = 0.02


class Letter(NamedTuple):
    base: str
    column: int
    bottom: float
    height: float


@cache
def glyph(base: str) -> Path:
    """A letter's outline, stretched to fill the unit square but for a thin margin at each side."""
    font = FontProperties(family="DejaVu Sans", weight="bold")
    outline = TextPath((0, 0), base, size=100, prop=font)
    box = outline.get_extents()
    fit = Affine2D().translate(-box.x0, -box.y0).scale(0.92 / box.width, 1 / box.height)
    return fit.translate(0.04, 0).transform_path(outline)


def svg_outline(base: str) -> str:
    commands = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C"}
    return "".join(
        commands[code] + " ".join(f"{value:.3f}" for value in points) if code in commands else "Z"
        for points, code in glyph(base).iter_segments(simplify=False)
    )


def letters(probabilities: np.ndarray, first_column: int = 0) -> list[Letter]:
    """The logo of a (4, width) matrix, in bits, with each column's commonest base on top."""
    stacked = []
    for column, heights in enumerate((probabilities * information(probabilities)).T, first_column):
        bottom = 0.0
        for base in np.argsort(heights):
            if heights[base] > _SMALLEST_BITS:
                stacked.append(Letter("ACGT"[base], column, bottom, float(heights[base])))
            bottom += float(heights[base])
    return stacked


def draw_letters(panel: Axes, stack: list[Letter]) -> None:
    """Draw letters on a plot. One of negative height hangs upside down."""
    paths = [
        Affine2D().scale(1, height).translate(column, bottom).transform_path(glyph(base))
        for base, column, bottom, height in stack
    ]
    colours = [COLOURS[letter.base] for letter in stack]
    panel.add_collection(PathCollection(paths, facecolors=colours, linewidths=0))
