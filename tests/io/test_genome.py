import gzip
import re
import struct
import textwrap

import numpy as np
import pandas as pd
import pytest
from Bio import bgzf
from helpers import random_dna

from seqenh.errors import InputError
from seqenh.io.genome import open_genome

rng = np.random.default_rng(0)
CHROMS = {
    name: "N" * 30 + random_dna(rng, 500) + random_dna(rng, 200).lower() + random_dna(rng, 301)
    for name in ("chr1", "chr2")
}


def as_fasta(width=60):
    return "".join(
        f">{name} about\n{textwrap.fill(text, width)}\n" for name, text in CHROMS.items()
    )


def as_two_bit():
    def runs(pattern, text):
        spans = [match.span() for match in re.finditer(pattern, text)]
        numbers = [len(spans), *(a for a, _ in spans), *(b - a for a, b in spans)]
        return struct.pack(f"<{len(numbers)}I", *numbers)

    index, body = b"", b""
    first = 16 + sum(5 + len(name) for name in CHROMS)
    for name, text in CHROMS.items():
        index += bytes([len(name)]) + name.encode() + struct.pack("<I", first + len(body))
        digits = text.upper().translate(str.maketrans("TCAGN", "01230")) + "000"
        packed = bytes(int(digits[at : at + 4], 4) for at in range(0, len(text), 4))
        body += struct.pack("<I", len(text)) + runs("N+", text) + runs("[a-z]+", text)
        body += bytes(4) + packed
    return struct.pack("<4I", 0x1A412743, 0, len(CHROMS), 0) + index + body


def write_bgzip(path):
    with bgzf.BgzfWriter(str(path)) as handle:
        handle.write(as_fasta())


FORMS = {
    "plain": lambda path: path.write_text(as_fasta()),
    "crlf": lambda path: path.write_bytes(as_fasta().replace("\n", "\r\n").encode()),
    "cr": lambda path: path.write_bytes(as_fasta().replace("\n", "\r").encode()),
    "bom": lambda path: path.write_text("\ufeff" + as_fasta()),
    "trailing blanks": lambda path: path.write_text(as_fasta().replace("\n", " \n")),
    "uneven lines": lambda path: path.write_text(as_fasta().replace("AC", "A\nC")),
    "gzip": lambda path: path.write_bytes(gzip.compress(as_fasta().encode())),
    "bgzip": write_bgzip,
    "2bit": lambda path: path.write_bytes(as_two_bit()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_soft_masked_bases(tmp_path, form):
    path = tmp_path / "theirs" / "genome"
    path.parent.mkdir()
    FORMS[form](path)
    genome = open_genome(path, tmp_path / "cache")
    spans = [("chr2", 500, 800), ("chr1", 0, 1031), ("chr1", 59, 61), ("chr1", 7, 7)]
    fetched = genome.fetch(pd.DataFrame(spans, columns=["chrom", "start", "end"]))
    texts = ["".join("ACGTN   acgt"[code] for code in fetched[row]) for row in range(len(spans))]
    assert genome.lengths == {"chr1": 1031, "chr2": 1031}
    assert texts == [CHROMS[chrom][start:end] for chrom, start, end in spans]
    assert list(path.parent.iterdir()) == [path]  # so a read-only folder works


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b">p\nMKVLEF\n", "protein"),
        (b"<html></html>", "HTML"),
        (b">a\nACGT\n>a\nACGT\n", "Duplicate"),
        (gzip.compress(as_fasta().encode() * 9)[:-30], "cut short"),
    ],
)
def test_faults_are_named_and_leave_nothing_cached(tmp_path, content, message):
    (tmp_path / "genome").write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_genome(tmp_path / "genome", tmp_path / "cache")
    assert not list(tmp_path.glob("cache/genomes/*/"))
