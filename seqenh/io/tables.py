"""Our TSV and JSON outputs, and the small tables that users bring."""

import csv
import json
from collections import Counter
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from seqenh.errors import InputError
from seqenh.io.files import foreign_format, open_text, write_text, writing, wrong_format

# Spreadsheets run a cell that starts with one of these; an apostrophe keeps it text.
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]


def append_table(handle: IO[str], table: pd.DataFrame, *, header: bool) -> None:
    guarded = table.copy()
    for name in _text_columns(table):
        text = table[name].astype("string")
        guarded[name] = text.mask(text.str.startswith(_FORMULA_STARTS, na=False), "'" + text)
    guarded.to_csv(
        handle, sep="\t", index=False, header=header, float_format="%.8g", lineterminator="\n"
    )


def write_table(path: Path, table: pd.DataFrame) -> None:
    with writing(path) as handle:
        append_table(handle, table, header=True)


def read_table(path: Path) -> pd.DataFrame:
    """Read back what `write_table` wrote."""
    types = dict.fromkeys(["name", "chrom", "split", "file", "reason", "source"], "string")
    types |= dict.fromkeys(["start", "end", "line"], "Int64")
    table = pd.read_csv(path, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
    for name in _text_columns(table):
        table[name] = table[name].astype("string").str.removeprefix("'")
    return table


def read_user_table(path: Path, expected: str) -> pd.DataFrame:
    """Text cells under a line of titles, indexed by line. Tabs, ; , or blanks divide them."""
    with open_text(path) as handle:
        lines = {n: line.strip("\n ") for n, line in enumerate(handle, 1) if line.strip('\n\t ,;"')}
    first = next(iter(lines.values()), "")
    if not first or foreign_format(first):
        raise wrong_format(path, first, expected)
    # Of the opening lines that start with #, only a last one as wide as the table is its titles.
    body = next((line for line in lines.values() if line[0] != "#"), first)
    delimiter = next((mark for mark in "\t;," if mark in body), " ")
    titles: list[str] = []
    rows: dict[int, list[str]] = {}

    def cells_of(line: str) -> list[str]:
        return [
            c.strip() for c in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]

    for number, line in lines.items():
        if line[0] != "#" and line.count('"') % 2:
            raise InputError(
                f"{path} line {number}: a quote is not closed. Keep a row on one line."
            )
        cells = cells_of(line)
        if line[0] == "#":
            if not rows and delimiter != " " and len(cells) == len(cells_of(body)):
                titles = [cells[0].lstrip("# "), *cells[1:]]
        elif not titles:
            titles = cells
        elif any(cells[len(titles) :]):
            raise InputError(
                f"{path} line {number}: {len(cells)} cells under {len(titles)} titles."
            )
        else:
            rows[number] = (cells + [""] * len(titles))[: len(titles)]
    if not rows:
        raise InputError(f"{path} has no rows under its titles; expected {expected}.")
    table = pd.DataFrame(list(rows.values()), index=list(rows))
    table = table.loc[
        :, table.ne("").any() | pd.Series(titles).ne("")
    ]  # a spreadsheet's spare ones
    titles = [titles[number] or f"column {number + 1}" for number in table]
    if repeated := [title for title, count in Counter(titles).items() if count > 1]:
        raise InputError(f"{path}: several columns are titled {repeated[0]!r}. Rename all but one.")
    return table.set_axis(titles, axis=1)


def numbers_in(cells: pd.Series, path: Path) -> pd.Series:
    """A column of `read_user_table` as numbers. Blank and NA cells are NaN."""
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if len(wrong := cells[~np.isfinite(values) & ~cells.str.upper().isin(["", "NA", "NAN"])]):
        raise InputError(f"{path} line {wrong.index[0]}: {wrong.iloc[0]!r} is not a number.")
    return values


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
