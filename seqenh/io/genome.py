"""Genomes: FASTA (plain, gzip or bgzip) and 2bit, read as base codes with their soft mask."""

import logging
import re
import warnings
from abc import ABC, abstractmethod
from itertools import pairwise
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import py2bit
import pyfaidx

from seqenh.errors import InputError
from seqenh.io.cache import cached
from seqenh.io.fasta import encode_record
from seqenh.io.files import open_bytes, wrong_format
from seqenh.io.sequences import BLANKS, SOFT_MASK, N, Sequences, allocate, code_table
from seqenh.progress import progress
from seqenh.threads import in_threads

log = logging.getLogger(__name__)

_TO_CODES = np.frombuffer(code_table(lower_case_offset=SOFT_MASK, other=N), np.uint8)
_TWO_BIT_SIGNATURE = b"\x43\x27\x41\x1a"
_BOM = b"\xef\xbb\xbf"
_BLOCK = 1 << 23
_STRETCH = 1 << 20  # the most that one read spans, to stay in cache
_WIDEST_SKIP = 100_000  # reading past a gap this long costs more than a new read


@numba.njit(cache=True, nogil=True)
def _decode(letters: np.ndarray, table: np.ndarray) -> np.ndarray:
    """As `bytes.translate`, but other threads can run meanwhile."""
    codes = np.empty(len(letters), np.uint8)
    for index in range(len(codes)):
        codes[index] = table[letters[index]]
    return codes


class Genome(ABC):
    path: Path
    lengths: dict[str, int]

    @abstractmethod
    def _letters(self, chrom: str, start: int, end: int) -> bytes: ...

    def read(self, chrom: str, start: int, end: int) -> np.ndarray:
        """Codes of a span that lies on the chromosome; lower-case bases carry SOFT_MASK."""
        letters = self._letters(chrom, int(start), int(end)) if end > start else b""
        letters = letters.replace(b"\n", b"").replace(b"\r", b"")
        codes = _decode(np.frombuffer(letters, np.uint8), _TO_CODES)
        if len(codes) != end - start or b" " in letters or b"\t" in letters:
            raise InputError(
                f"{self.path} does not match its index on {chrom}. Delete its .fai file if it has "
                "one, and remove any blanks from its sequence lines."
            )
        return codes

    def fetch(self, windows: pd.DataFrame) -> Sequences:
        """Soft-masked codes of each row's chrom, start and end. Near windows share a read."""
        starts, ends = (windows[column].to_numpy(np.int64) for column in ("start", "end"))
        fetched = Sequences.packed(allocate((ends - starts).sum()), ends - starts)

        def fetch_from(chrom: str, rows: np.ndarray) -> None:
            rows = rows[np.argsort(starts[rows], kind="stable")]
            far = starts[rows[1:]] - ends[rows[:-1]] > _WIDEST_SKIP
            cuts = np.flatnonzero(far | (np.diff(starts[rows] // _STRETCH) > 0)) + 1
            for first, last in pairwise([0, *cuts, len(rows)]):
                near = rows[first:last]
                origin = starts[near[0]]
                span = self.read(chrom, origin, ends[near].max())
                source = Sequences(span, starts[near] - origin, fetched.lengths[near])
                source.copy_into(fetched.take(near))

        in_threads(fetch_from, windows.groupby("chrom").indices.items(), "reading windows")
        return fetched


class _TwoBit(Genome):
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._file = py2bit.open(str(path), True)
        except RuntimeError as error:
            raise InputError(f"{path} is damaged or cut short. Fetch it again.") from error
        self.lengths = self._file.chroms()

    def _letters(self, chrom: str, start: int, end: int) -> bytes:
        return self._file.sequence(chrom, start, end).encode()


class _IndexedFasta(Genome):
    """pyfaidx makes the index. Reads open the file anew, which is safe after a fork."""

    def __init__(self, path: Path, text: Path, index: Path) -> None:
        self.path, self._text = path, text
        # A cached index goes by the file's content, so it may well be the older of the two.
        with (
            warnings.catch_warnings(action="ignore", category=RuntimeWarning),
            pyfaidx.Faidx(str(text), indexname=str(index), rebuild=False) as indexed,
        ):
            self._records = dict(indexed.index)
        self.lengths = {name: record.rlen for name, record in self._records.items()}

    def _letters(self, chrom: str, start: int, end: int) -> bytes:
        record = self._records[chrom]
        first, last = (
            record.offset + position // record.lenc * record.lenb + position % record.lenc
            for position in (start, end - 1)
        )
        with self._text.open("rb") as handle:
            handle.seek(first)
            return handle.read(last + 1 - first)


def _unpack(path: Path, target: Path) -> None:
    """Copy a FASTA file as plain text with each sequence on one line."""
    log.info("Unpacking %s into the cache (once per genome)", path.name)
    bar = progress(None, "unpacking", unit="B", unit_scale=True)
    with open_bytes(path) as source, target.open("wb") as out, bar:
        while block := source.read(_BLOCK) + source.readline():
            lines = block.removeprefix(_BOM).replace(b"\r", b"\n")
            continued, *records = (b"\n" + lines).split(b"\n>")
            out.write(continued.translate(None, BLANKS))
            for record in records:
                header, _, body = record.partition(b"\n")
                out.write((b"\n>" if out.tell() else b">") + header.strip() + b"\n")
                out.write(body.translate(None, BLANKS))
            bar.update(len(block))
        out.write(b"\n")


def _index(path: Path, folder: Path, *, plain: bool) -> None:
    index = str(folder / "genome.fai")
    try:
        if plain:
            try:
                log.info("Indexing %s (once per genome)", path.name)
                pyfaidx.Faidx(str(path), indexname=index).close()
                return
            except pyfaidx.FastaIndexingError:  # uneven lines, which a copy evens out
                Path(index).unlink(missing_ok=True)
        _unpack(path, folder / "genome.fa")
        pyfaidx.Faidx(str(folder / "genome.fa"), indexname=index).close()
    except InputError:
        raise
    except (ValueError, pyfaidx.FastaIndexingError) as error:  # such as a name used twice
        raise InputError(f"{path} cannot serve as a genome: {error}") from error


def open_genome(path: Path, cache: Path) -> Genome:
    """Open a genome. Nothing is written beside it: its index and any copy go under `cache`."""
    with path.open("rb") as handle:
        signature = handle.read(4)
    if signature == _TWO_BIT_SIGNATURE:
        return _TwoBit(path)
    with open_bytes(path) as handle:
        opening = handle.read(4096).decode("utf-8-sig", "replace").lstrip()
    if not opening.startswith(">"):
        raise wrong_format(path, opening, "a genome in FASTA or 2bit format")
    encode_record(path, opening.partition("\n")[2].partition(">")[0], 1)

    # pyfaidx would count blanks at the ends of lines as bases, and a lone CR as no line end.
    plain = signature.startswith(b">") and not re.search(r"^[^>].*[ \t]\r?$|\r[^\n]", opening, re.M)
    own_index = Path(f"{path}.fai")
    if plain and own_index.exists() and own_index.stat().st_mtime >= path.stat().st_mtime:
        return _IndexedFasta(path, path, own_index)
    folder = cached(cache / "genomes", path, lambda target: _index(path, target, plain=plain))
    copy = folder / "genome.fa"
    return _IndexedFasta(path, copy if copy.exists() else path, folder / "genome.fai")
