import pytest

from seqenh.errors import InputError
from seqenh.io.annotations import read_orthologues

TITLES = "chrom;start;end;id;mouse"


@pytest.mark.parametrize(
    "text",
    [
        f"{TITLES}\nchr1;100000;100500;a;b\n",
        f"{TITLES};\r\nchr1;1e+05;100500.0;a;b;\r\n;;;;;\r\n",
        f'{TITLES}\n"chr1";"100,000";"100 500";"a";"b"',
    ],
)
def test_orthologues_read_alike_however_they_were_saved(tmp_path, text):
    (tmp_path / "t").write_bytes(text.encode())
    spans, cells = read_orthologues(tmp_path / "t")
    assert spans[["start", "end"]].to_numpy().tolist() == [[100_000, 100_500]]
    assert cells.to_dict("records") == [{"id": "a", "mouse": "b"}]


@pytest.mark.parametrize(
    ("row", "message"), [("chr1;n/a;9;a;b", "not a start"), ('chr1;1;9;"a\nb";c', "quote")]
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    (tmp_path / "t").write_text(f"{TITLES}\nchr1;1;9;a;b\n{row}\n")
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        read_orthologues(tmp_path / "t")
