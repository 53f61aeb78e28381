"""Labelled FASTA files as rows of a dataset."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset, described
from seqenh.errors import InputError
from seqenh.io.contigs import plain_name
from seqenh.io.fasta import read_fasta
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.data import FastaData

_SHORTEST_RECORD = 12  # holds one k-mer of any length that a model can use
_COORDINATES = [  # in order of preference
    re.compile(r"(chr[\w.]{1,60}):(\d{1,12})-(\d{1,12})"),
    re.compile(r"\b([\w.]{1,60}):(\d{1,12})-(\d{1,12})"),
    re.compile(r"(chr[A-Za-z0-9]{1,60})_(\d{1,12})_(\d{1,12})"),
]


def _coordinates(header: str, length: int) -> tuple[str | None, int | None, int | None]:
    match = next(filter(None, (pattern.search(header) for pattern in _COORDINATES)), None)
    if not match:
        return None, None, None
    chrom, first, last = match.groups()
    start, end = sorted([int(first), int(last)])
    is_one_based = end - start + 1 == length
    return chrom, start - is_one_based, end


def _read(path: Path, label: int, split: str | None, tag: str | None) -> Dataset:
    records = read_fasta(path)
    places = map(_coordinates, records.headers, records.sequences.lengths.tolist())
    table = pd.DataFrame(places, columns=["chrom", "start", "end"]).assign(
        name=records.names, label=label, split=split, file=path.name, line=records.lines
    )
    dataset = described(table, records.sequences, soft_masked=False)
    if tag:
        tagged = np.array([tag.lower() in header.lower() for header in records.headers])
        dataset = dataset.drop(~tagged, f"no {tag!r} in its header")
    dataset = dataset.drop(dataset.table["known"] == 0, "no known bases")
    too_few = f"fewer than {_SHORTEST_RECORD} known bases"
    dataset = dataset.drop(dataset.table["known"] < _SHORTEST_RECORD, too_few)
    dataset = dataset.drop(
        dataset.table["length"] > MAX_WINDOW, f"longer than {MAX_WINDOW:,} bases"
    )
    if not len(dataset):
        raise InputError(f"{path}: no record is left ({dataset.why_dropped()}).")
    return dataset


def fasta_rows(data: FastaData) -> Dataset:
    """Every usable record. Those of the test files already have their split."""
    sources = [
        (data.positives, 1, None),
        (data.negatives, 0, None),
        (data.test_positives, 1, "test"),
        (data.test_negatives, 0, "test"),
    ]
    tags = data.negative_tag, data.positive_tag
    dataset = Dataset.join(
        [_read(Path(path), label, split, tags[label]) for path, label, split in sources if path]
    )
    # The files may spell a chromosome differently; the first spelling stands for all.
    spelling: dict[str, str] = {}
    chroms = dataset.table["chrom"]
    first = {name: spelling.setdefault(plain_name(name), name) for name in chroms.dropna().unique()}
    return dataset.assign(chrom=chroms.map(first))
