"""The one dataset type: a table of rows beside their base codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from seqenh.errors import InputError
from seqenh.io.fasta import write_fasta
from seqenh.io.packed import read_packed, write_packed
from seqenh.io.sequences import Sequences, allocate, wipe_soft_mask
from seqenh.io.tables import read_json, read_table, write_json, write_table

COLUMNS = ["name", "chrom", "start", "end", "label", "split", "gc", "length", "repeat", "group"]
DROPPED_COLUMNS = ["name", "chrom", "start", "end", "file", "line", "reason"]
OUTPUT = "label:"  # opens the title of each output's own labels
ARCHIVE = "sequences.npy"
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

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the sets, such as cell types, that each have a label of their own."""
        return tuple(name.removeprefix(OUTPUT) for name in self.table if name.startswith(OUTPUT))

    @property
    def targets(self) -> np.ndarray:
        """(rows, outputs) labels, or the one label as a column."""
        columns = [OUTPUT + name for name in self.outputs] or ["label"]
        return self.table[columns].fillna(0).to_numpy(np.int64, copy=True)

    def for_output(self, name: str) -> Self:
        return self.assign(label=self.targets[:, self.outputs.index(name)])

    def write_tables(self, folder: Path) -> None:
        own = dict(zip([OUTPUT + name for name in self.outputs], self.targets.T, strict=False))
        columns = [*COLUMNS, *(["source"] if "source" in self.table else [])]
        write_table(folder / "dataset.tsv", self.table[columns].assign(**own))
        write_table(folder / "dropped.tsv", self.dropped)
        write_json(folder / "notes.json", self.notes)

    def write_fasta(self, folder: Path) -> None:
        for label, name in _CLASS_FILES.items():
            members = self.take(self.labels == label)
            write_fasta(folder / name, members.table["name"], members.sequences)

    def archive(self, folder: Path) -> None:
        """The compact form that run folders and prepared folders keep."""
        self.write_tables(folder)
        write_packed(folder / ARCHIVE, self.sequences)

    @classmethod
    def _read(cls, folder: Path, read_sequences: Callable[[np.ndarray], Sequences]) -> Self:
        table = read_table(folder / "dataset.tsv")
        sequences = read_sequences(table["length"].to_numpy(np.int64, copy=True))
        notes = tuple(read_json(folder / "notes.json"))
        return cls(table, sequences, read_table(folder / "dropped.tsv"), notes)

    @classmethod
    def from_archive(cls, folder: Path) -> Self:
        for name in ("dataset.tsv", "dropped.tsv", "notes.json", ARCHIVE):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}. Give a folder made by prepare or train.")
        try:
            return cls._read(folder, lambda lengths: read_packed(folder / ARCHIVE, lengths))
        except (KeyError, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
            raise InputError(
                f"{folder / 'dataset.tsv'} is damaged. Copy the folder again."
            ) from error

    def save(self, folder: Path) -> None:
        """The form kept in the cache, which `open` need not unpack."""
        self.write_tables(folder)
        np.save(folder / "codes.npy", self.sequences.codes)
        np.save(folder / "starts.npy", self.sequences.starts)

    @classmethod
    def open(cls, folder: Path) -> Self:
        # A copy-on-write map would count as memory, and a writable one would expose the cache.
        stored = np.load(folder / "codes.npy", mmap_mode="r")
        codes = allocate(len(stored))
        codes[:] = stored
        starts = np.load(folder / "starts.npy")
        return cls._read(folder, lambda lengths: Sequences(codes, starts, lengths))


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
