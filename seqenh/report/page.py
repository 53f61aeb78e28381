"""One self-contained HTML page, built section by section. All text in it is escaped."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from seqenh import __version__
from seqenh.io.files import write_text
from seqenh.report.logos import COLOURS, svg_outline
from seqenh.report.style import as_data_uri


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


class Page:
    def __init__(self, title: str, subtitle: str, cautions: Iterable[str] = ()) -> None:
        self._heading = {"title": title, "subtitle": subtitle, "cautions": list(cautions)}
        self._parts: list[dict[str, Any]] = []

    def add(self, kind: str, **content: Any) -> None:
        """Append a part of one of the kinds that the template knows."""
        self._parts.append({"kind": kind, **content})

    def section(self, title: str, text: str = "") -> None:
        self.add("section", title=title, text=text)

    def text(self, text: str) -> None:
        self.add("text", text=text)

    def figure(self, figure: Figure, description: str) -> None:
        self.add("figure", source=as_data_uri(figure), description=description)

    def table(self, table: pd.DataFrame) -> None:
        rows = [[_cell(value) for value in row] for row in table.astype(object).to_numpy()]
        numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
        self.add("table", columns=list(table.columns), rows=rows, numeric=numeric)

    def write(self, path: Path) -> None:
        environment = Environment(
            loader=PackageLoader("seqenh.report", "."), autoescape=True, undefined=StrictUndefined
        )
        glyphs = [(base, colour, svg_outline(base)) for base, colour in COLOURS.items()]
        html = environment.get_template("page.html").render(
            **self._heading, parts=self._parts, glyphs=glyphs, version=__version__
        )
        write_text(path, html)
