"""Motifs in MEME's minimal text format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from seqenh.errors import InputError
from seqenh.io.files import open_text, write_text, wrong_format

_PREAMBLE = """MEME version 4

ALPHABET= ACGT

strands: + -

Background letter frequencies
A 0.25 C 0.25 G 0.25 T 0.25
"""
_MATRIX = re.compile(
    r"^[ \t]*letter-probability matrix(?P<keys>.*)\n(?P<rows>(?:\s*^[ \t]*[-+.\d].*\n)*)", re.M
)


@dataclass(frozen=True)
class Motif:
    id: str
    name: str
    probabilities: np.ndarray  # (4, width) in ACGT order; each column sums to 1
    sites: int


def information(probabilities: np.ndarray) -> np.ndarray:
    """Bits in each column of a (4, width) matrix."""
    return 2 + (probabilities * np.log2(np.maximum(probabilities, 1e-12))).sum(axis=0)


def _parse_motif(text: str) -> Motif:
    title = text.partition("\n")[0].split()
    matrix = _MATRIX.search(text + "\n")
    if not title or not matrix:
        raise ValueError("has no name or no letter-probability matrix")
    # MEME's full output closes a matrix with a rule of dashes.
    rows = [line.split() for line in matrix["rows"].splitlines() if line.strip(" \t-")]
    if not rows or any(len(row) != 4 for row in rows):
        raise ValueError("needs four numbers (A, C, G, T) in each row")
    counts = np.array(rows, dtype=float).T
    keys = dict(re.findall(r"(\w+)\s*=\s*(\S+)", matrix["keys"]))
    if int(keys.get("w", len(rows))) != len(rows):
        raise ValueError(f"has {len(rows)} rows but says w= {keys['w']}")
    if not np.isfinite(counts).all() or (counts < 0).any() or not counts.sum(axis=0).all():
        raise ValueError("has a row that is negative or all zero")
    sites = round(float(keys.get("nsites", 20)))
    return Motif(title[0], title[:2][-1], counts / counts.sum(axis=0), sites)


def read_meme(path: Path) -> list[Motif]:
    with open_text(path) as handle:
        preamble, *entries = re.split(r"^[ \t]*MOTIF\b", handle.read(), flags=re.M)
    if not entries:
        raise wrong_format(path, preamble, "a MEME file with motifs")
    motifs, line = [], 1 + preamble.count("\n")
    for entry in entries:
        try:
            motifs.append(_parse_motif(entry))
        except (ValueError, OverflowError) as error:
            raise InputError(f"{path} line {line}: cannot read this motif: {error}.") from error
        line += entry.count("\n")
    return motifs


def write_meme(path: Path, motifs: Iterable[Motif]) -> None:
    parts = [_PREAMBLE]
    for motif in motifs:
        # Rounding the running total makes each written row sum to exactly 1.
        totals = np.round(np.cumsum(motif.probabilities, axis=0), 6)
        rows = np.diff(totals, axis=0, prepend=0).T
        title = " ".join(re.sub(r"[\s=]", "_", word) for word in (motif.id, motif.name))
        parts.append(
            f"MOTIF {title}\n"
            f"letter-probability matrix: alength= 4 w= {len(rows)} nsites= {motif.sites} E= 0\n"
            + "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in rows)
        )
    write_text(path, "\n".join(parts) + "\n")
