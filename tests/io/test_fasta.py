import gzip
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqenh.errors import InputError
from seqenh.io import fasta
from seqenh.io.fasta import read_fasta


def read(folder, content):
    path = folder / "in.fa"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_fasta(path)


@given(
    st.lists(st.text("ACGTUNRYacgtunk", max_size=40), min_size=1, max_size=8),
    st.integers(1, 30),
    st.sampled_from(["\n", "\r\n", " \n\n"]),
    st.integers(3, 50),
)
def test_any_layout_round_trips(tmp_path_factory, texts, width, newline, block):
    lines = [line for text in texts for line in (">same x > y", *textwrap.wrap(text, width))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "_BLOCK", block)
        records = read(tmp_path_factory.mktemp("fa"), newline.join(lines))
    expected = [text.upper().translate(str.maketrans("URYK", "TNNN")) for text in texts]
    assert list(records.sequences.texts()) == expected
    assert records.names == ["same"] * len(texts)


def test_bom_gzip_comments_and_line_numbers(tmp_path):
    records = read(tmp_path, gzip.compress("\ufeff; old\n>a\nAC\n;note\nGT\n\n>\nTT".encode()))
    assert list(records.sequences.texts()) == ["ACGT", "TT"]
    assert (records.names, records.lines) == (["a", "line_7"], [2, 7])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">a\nACGT\n>b\nACGT\nMKVLEF\n", "line 5: 'L' is not a DNA base.*protein"),
        (">a\nAC-GT\n", "line 2: '-' is not a DNA base"),
        ("@read\nACGT\n+\nIIII\n", "FASTQ"),
        ("\n\n", "is empty"),
        ("<html>Not found</html>", "HTML"),
        ("chr1\t5\t9\n", "is not FASTA"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"in.fa.*{message}"):
        read(tmp_path, content)
