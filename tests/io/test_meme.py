import numpy as np
import pytest
from Bio import motifs as biopython
from hypothesis import given
from hypothesis import strategies as st

from seqenh.errors import InputError
from seqenh.io.meme import Motif, read_meme, write_meme

UNTIDY = (
    "MEME version 4\r\n\r\nMOTIF   a   Alpha\r\n\r\nletter-probability matrix: alength= 4\r\n"
    " 0.33 0.33 0.33 0.0\r\n 1 0 0 0\r\n\r\nURL http://example.org\r\n"
    "MOTIF b\r\nletter-probability matrix: alength=4 w=1 nsites=8.0\r\n2\t2\t4\t0"
)


def test_untidy_files_give_every_motif(tmp_path):
    (tmp_path / "m").write_bytes(UNTIDY.encode())
    first, second = read_meme(tmp_path / "m")
    assert (first.id, first.name, second.name, second.sites) == ("a", "Alpha", "b", 8)
    np.testing.assert_allclose(first.probabilities.T, [[1 / 3, 1 / 3, 1 / 3, 0], [1, 0, 0, 0]])
    np.testing.assert_allclose(second.probabilities.T, [[0.25, 0.25, 0.5, 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UNTIDY.replace("w=1", "w=2"), "line 10: .* has 1 rows but says w= 2"),
        (UNTIDY.replace("1 0 0 0", "1 0 0 0 0"), "line 3: .* four numbers"),
        (UNTIDY.replace("1 0 0 0", "0 0 0 0"), "all zero"),
        (">MA0001.1\nA [ 1 2 ]\n", "not a MEME file"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "m").write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        read_meme(tmp_path / "m")


@given(st.integers(0, 999), st.integers(1, 25))
def test_written_files_suit_another_reader(tmp_path_factory, seed, width):
    path = tmp_path_factory.mktemp("meme") / "out.meme"
    matrix = np.random.default_rng(seed).dirichlet([0.3] * 4, width).T
    write_meme(path, [Motif("a b", "c=d", matrix, 10**6)])
    with path.open() as handle:
        (theirs,) = biopython.parse(handle, "minimal")
    assert theirs.name == "a_b"
    np.testing.assert_allclose([theirs.pwm[base] for base in "ACGT"], matrix, atol=1e-5)
    np.testing.assert_allclose(read_meme(path)[0].probabilities, matrix, atol=1e-5)
    rows = np.loadtxt(path.read_text().strip().splitlines()[-width:], ndmin=2)
    np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-12)
