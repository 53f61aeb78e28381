"""Our TSV and JSON outputs."""

import json
from pathlib import Path
from typing import IO, Any

import pandas as pd

from seqenh.io.files import write_text, writing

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
    types = dict.fromkeys(["name", "chrom", "split", "file", "reason"], "string")
    types |= dict.fromkeys(["start", "end", "line"], "Int64")
    table = pd.read_csv(path, sep="\t", dtype=types, keep_default_na=False, na_values=[""])
    for name in _text_columns(table):
        table[name] = table[name].astype("string").str.removeprefix("'")
    return table


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
