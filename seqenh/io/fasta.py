"""FASTA files of sequences to learn from or to score."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from seqenh.errors import InputError
from seqenh.io.files import open_text, writing, wrong_format
from seqenh.io.sequences import INVALID, Sequences, encode, first_non_base

_BLOCK = 1 << 22
_COMMENT = re.compile(r"^[;#].*", re.MULTILINE)
_INDENTED_HEADER = re.compile(r"\n[ \t\ufeff]+>")


@dataclass(frozen=True)
class Records:
    headers: list[str]
    lines: list[int]  # where each header stands in its file
    sequences: Sequences

    @property
    def names(self) -> list[str]:
        """Each header's first word."""
        pairs = zip(self.headers, self.lines, strict=True)
        return [header.split(None, 1)[0] if header else f"line_{line}" for header, line in pairs]


def _blocks(handle: IO[str]) -> Iterator[str]:
    """Text in pieces that end where a record does, each opening with a newline."""
    pending = ["\n"]
    while text := handle.read(_BLOCK):
        cut = text.rfind("\n>")
        if cut < 0:
            pending.append(text)
        else:
            yield "".join([*pending, text[:cut]])
            pending = [text[cut:]]
    yield "".join(pending)


def encode_record(path: Path, body: str, header_line: int) -> bytes:
    """The codes of one record's lines, or an error that points at what is not DNA."""
    codes = encode(body)
    if INVALID in codes:
        body = _COMMENT.sub("", body)
        codes = encode(body)
    if INVALID in codes:
        at = first_non_base(body)
        line = header_line + 1 + body.count("\n", 0, at)
        hint = "Is this a protein file?" if body[at].isalpha() else "Remove it, or write N."
        raise InputError(f"{path} line {line}: {body[at]!r} is not a DNA base. {hint}")
    return codes


def stream_fasta(path: Path, *, hint: str = "") -> Iterator[Records]:
    """A file's records in order, a few megabases at a time."""
    line, found = 0, False
    with open_text(path) as handle:
        for block in _blocks(handle):
            before, *records = _INDENTED_HEADER.sub("\n>", block).split("\n>")
            if stray := _COMMENT.sub("", before).strip():
                raise InputError(f"{wrong_format(path, stray, 'FASTA')} {hint}".strip())
            line += before.count("\n")
            headers, lines, encoded = [], [], []
            for record in records:
                header, _, body = record.partition("\n")
                headers.append(header.strip())
                lines.append(line + 1)
                encoded.append(encode_record(path, body, line + 1))
                line += 1 + record.count("\n")
            if records:
                found = True
                yield Records(headers, lines, Sequences.from_encoded(encoded))
    if not found:
        raise wrong_format(path, "", "FASTA")


def read_fasta(path: Path) -> Records:
    parts = list(stream_fasta(path))
    return Records(
        [header for part in parts for header in part.headers],
        [line for part in parts for line in part.lines],
        Sequences.join([part.sequences for part in parts]),
    )


def write_fasta(path: Path, names: Iterable[str], sequences: Sequences) -> None:
    with writing(path) as handle:
        for name, text in zip(names, sequences.texts(), strict=True):
            handle.write(f">{name}\n{text}\n")
