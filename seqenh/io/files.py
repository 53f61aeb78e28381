"""Opening the user's files, and writing ours so that none is ever half there."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from isal.isal_zlib import error as IsalError
from xopen import xopen

from seqenh.errors import InputError

PARTIAL_PREFIX = ".partial-"

_FOREIGN_OPENINGS = {
    "<!doctype": "an HTML page (a failed download?)",
    "<html": "an HTML page (a failed download?)",
    "<head": "an HTML page (a failed download?)",
    "<?xml": "an XML document (a failed download?)",
    "##fileformat=vcf": "VCF",
    "##gff": "GFF",
    "meme version": "a MEME motif file",
    "@": "FASTQ or SAM",
    ">": "FASTA",
}


@contextmanager
def _reading(path: Path, mode: Any, **options: Any) -> Iterator[Any]:
    try:
        with xopen(path, mode, threads=0, **options) as handle:
            yield handle
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain UTF-8 text.") from error
    except (EOFError, zlib.error, IsalError) as error:  # type: ignore[misc]
        raise InputError(f"{path} is damaged or cut short ({error}). Fetch it again.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """A text file, compressed or not, with any line ending."""
    with _reading(path, "rt", encoding="utf-8-sig") as handle:
        yield handle


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with _reading(path, "rb") as handle:
        yield handle


def wrong_format(path: Path, opening: str, expected: str) -> InputError:
    """The error for a file that opens with `opening` but should have been `expected`."""
    opening = opening.strip()
    if not opening:
        return InputError(f"{path} is empty; expected {expected}.")
    found = foreign_format(opening) or f"text that starts with {opening.splitlines()[0][:40]!r}"
    return InputError(f"{path} is not {expected}: it looks like {found}.")


def foreign_format(opening: str) -> str | None:
    opening = opening[:100].lower()
    return next((name for key, name in _FOREIGN_OPENINGS.items() if opening.startswith(key)), None)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` if all goes well."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} exists and is not a plain file. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL_PREFIX}{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        remove(scratch)


@contextmanager
def writing(path: Path) -> Iterator[IO[str]]:
    """Write text atomically, compressed if the name ends in .gz."""
    with atomic(path) as scratch, xopen(scratch, "wt", encoding="utf-8", threads=0) as handle:
        yield handle


def write_text(path: Path, text: str) -> None:
    with writing(path) as handle:
        handle.write(text)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
