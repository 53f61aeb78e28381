import pandas as pd
import pytest

from seqenh.io.cache import cached
from seqenh.io.files import writing
from seqenh.io.tables import read_table, write_table


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail():
        with writing(tmp_path / "out") as handle:
            handle.write("half")
            raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_names_stay_text_and_come_back_unchanged(tmp_path):
    names = ["=1+1", "@x", "'q", "NA", "007", 'a"b', "é"]
    write_table(tmp_path / "t", pd.DataFrame({"name": names, "score": -1.5}))
    assert (tmp_path / "t").read_text().splitlines()[1] == "'=1+1\t-1.5"
    assert read_table(tmp_path / "t")["name"].tolist() == names


def test_the_cache_follows_file_content(tmp_path):
    source, built = tmp_path / "in", []
    for content in ("a", "a", "b"):
        source.write_text(content)
        cached(tmp_path / "shelf", [source], built.append)
    assert len(built) == 2
