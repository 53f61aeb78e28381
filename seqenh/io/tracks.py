"""Scores along a genome: kept in a temporary file, then written as bigWig."""

import pickle
import tempfile
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pybigtools

from seqenh.io.files import atomic


class Bins(NamedTuple):
    chrom: str
    starts: np.ndarray  # rising
    width: int
    scores: np.ndarray


class Spool:
    """Bins to be read more than once, in flat memory. Only this process ever sees the file."""

    def __init__(self) -> None:
        self._file, self._parts = tempfile.TemporaryFile(), 0  # noqa: SIM115 (closed by close)
        self.bins = self.bases = 0

    def add(self, bins: Bins) -> None:
        if len(bins.starts):
            pickle.dump(bins, self._file)
            self._parts += 1
            self.bins += len(bins.starts)
            self.bases += len(bins.starts) * bins.width

    def __iter__(self) -> Iterator[Bins]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._parts))

    def close(self) -> None:
        self._file.close()


def write_bigwig(path: Path, lengths: dict[str, int], spool: Spool) -> None:
    """The bins must come in order of chromosome name."""

    def entries() -> Iterator[tuple[str, int, int, float]]:
        for chrom, starts, width, scores in spool:
            yield from zip(
                repeat(chrom), starts.tolist(), (starts + width).tolist(), scores.tolist()
            )

    # The library goes by the suffix, and reports a failure only by leaving a broken file.
    with (
        atomic(path) as scratch,
        tempfile.TemporaryDirectory(dir=scratch.parent, prefix=scratch.name) as folder,
    ):
        named = Path(folder, "track.bw")
        pybigtools.open(str(named), "w").write(lengths, entries())
        with pybigtools.open(str(named)) as written:
            if written.info()["summary"]["basesCovered"] != spool.bases:
                raise OSError(f"{path} could not be written whole")
        named.replace(scratch)
