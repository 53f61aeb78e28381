"""The one dataset type: a table of rows beside their base codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from seqenh.errors import InputError
from seqenh.io.fasta import read_fasta, write_fasta
from seqenh.io.sequences import Sequences, wipe_soft_mask
from seqenh.io.tables import read_json, read_table, write_json, write_table

COLUMNS = ["name", "chrom", "start", "end", "label", "split", "gc", "length", "repeat", "group"]
DROPPED_COLUMNS = ["name", "chrom", "start", "end", "file", "line", "reason"]
_CLASS_FILES = {1: "positives.fa", 0: "negatives.fa"}


def dropped_rows(rows: pd.DataFrame, reason: str | np.ndarray) -> pd.DataFrame:
    table = rows.assign(reason=reason).reindex(columns=DROPPED_COLUMNS)
    return table.astype(dict.fromkeys(["start", "end", "line"], "Int64"))


@dataclass(frozen=True)
class Dataset:
    """Row i of `table` describes `sequences[i]`.

    Label 1 is an enhancer. Rows of one `group` are one piece of evidence: they share a split,
    a cross-fitting fold and a bootstrap draw. Coordinates and `repeat` may be missing.
    """

    table: pd.DataFrame
    sequences: Sequences
    dropped: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=DROPPED_COLUMNS))
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.table)

    @property
    def labels(self) -> np.ndarray:
        return self.table["label"].to_numpy(np.int64, copy=True)

    @property
    def groups(self) -> np.ndarray:
        return self.table["group"].to_numpy(np.int64)

    @property
    def window(self) -> int:
        """The median length."""
        return int(np.median(self.sequences.lengths))

    def take(self, rows: np.ndarray | pd.Series) -> Self:
        """The rows at these positions, or under this mask."""
        rows = np.asarray(rows)
        table = self.table.iloc[rows].reset_index(drop=True)
        return replace(self, table=table, sequences=self.sequences.take(rows))

    def part(self, split: str) -> Self:
        return self.take((self.table["split"] == split).to_numpy(bool))

    def assign(self, **columns: object) -> Self:
        return replace(self, table=self.table.assign(**columns))

    def noting(self, *notes: str | None) -> Self:
        return replace(self, notes=(*self.notes, *filter(None, notes)))

    def drop(self, unwanted: np.ndarray | pd.Series, reason: str | np.ndarray) -> Self:
        """Without the rows under the mask, which join `dropped` with one reason or each its own."""
        unwanted = np.asarray(unwanted, dtype=bool)
        if not unwanted.any():
            return self
        reasons = reason if isinstance(reason, str) else reason[unwanted]
        dropped = _stack([self.dropped, dropped_rows(self.table[unwanted], reasons)])
        return replace(self.take(~unwanted), dropped=dropped)

    @classmethod
    def join(cls, parts: Sequence["Dataset"]) -> Self:
        return cls(
            _stack([part.table for part in parts]),
            Sequences.join([part.sequences for part in parts]),
            _stack([part.dropped for part in parts]),
            tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        )

    def why_dropped(self) -> str:
        counts = self.dropped["reason"].value_counts()
        return "; ".join(f"{count:,}: {reason}" for reason, count in counts.items())

    def write_tables(self, folder: Path) -> None:
        write_table(folder / "dataset.tsv", self.table[COLUMNS])
        write_table(folder / "dropped.tsv", self.dropped)

    def export(self, folder: Path) -> None:
        """The tables and one FASTA file per class, for people and other tools."""
        self.write_tables(folder)
        for label, name in _CLASS_FILES.items():
            members = self.take(self.labels == label)
            write_fasta(folder / name, members.table["name"], members.sequences)

    @classmethod
    def from_export(cls, folder: Path) -> Self:
        for name in ("dataset.tsv", "dropped.tsv", *_CLASS_FILES.values()):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}. Give a folder made by seqenh prepare.")
        table = read_table(folder / "dataset.tsv")
        by_class = Sequences.join([read_fasta(folder / n).sequences for n in _CLASS_FILES.values()])
        order = np.argsort(-table["label"].to_numpy(), kind="stable")
        if not np.array_equal(table["length"].to_numpy()[order], by_class.lengths):
            raise InputError(f"{folder}: the FASTA files no longer match dataset.tsv.")
        return cls(table, by_class.take(np.argsort(order)), read_table(folder / "dropped.tsv"))

    def save(self, folder: Path) -> None:
        """The form kept in the cache, whose codes `open` maps rather than reads."""
        self.write_tables(folder)
        np.save(folder / "codes.npy", self.sequences.codes)
        np.save(folder / "starts.npy", self.sequences.starts)
        write_json(folder / "notes.json", self.notes)

    @classmethod
    def open(cls, folder: Path) -> Self:
        table = read_table(folder / "dataset.tsv")
        sequences = Sequences(
            np.asarray(np.load(folder / "codes.npy", mmap_mode="c")),
            np.load(folder / "starts.npy"),
            table["length"].to_numpy(np.int64, copy=True),
        )
        notes = tuple(read_json(folder / "notes.json"))
        return cls(table, sequences, read_table(folder / "dropped.tsv"), notes)


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled or tables[:1], ignore_index=True)


def described(table: pd.DataFrame, sequences: Sequences, *, soft_masked: bool) -> Dataset:
    """A dataset with its composition measured, and any soft mask then wiped from its codes."""
    composition = sequences.composition()
    if soft_masked:
        wipe_soft_mask(sequences)
    table = table.reset_index(drop=True).assign(
        gc=composition.gc,
        length=sequences.lengths,
        repeat=composition.repeat if soft_masked else np.nan,
        known=composition.known,
        longest_unknown_run=composition.longest_unknown_run,
    )
    return Dataset(table.astype({"start": "Int64", "end": "Int64"}), sequences)
