import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqenh.errors import InputError
from seqenh.io.regions import NO_SUMMIT, read_regions

CLEAN = [["chr1", 100000, 100200], ["chr2", 5, 25]]
SAVED_FORMS = {
    "no final newline": "chr1\t100000\t100200\nchr2\t5\t25",
    "windows": "\ufeffchr1\t100000\t100200\r\nchr2\t5\t25\r\n",
    "old mac": "chr1\t100000\t100200\rchr2\t5\t25\r",
    "ucsc": 'browser position chr1:1-9\ntrack name="a b"\n# x\n\nchr1\t100000\t100200\n\nchr2\t5\t25\n',  # noqa: E501
    "spaces": " chr1  100000 100200\nchr2 5\t25  \n",
    "header": "chrom\tchromStart\tchromEnd\nchr1\t100000\t100200\nchr2\t5\t25\n",
    "unknown header": "V1\tV2\tV3\nchr1\t100000\t100200\nchr2\t5\t25\n",
    "title and header": "My peaks,,\n,,\nChr,Start,End\nchr1,100000,100200\nchr2,5,25\n,,\n",
    "other column order": "id;end;start;chr\na;100200;100000;chr1\nb;25;5;chr2\n",
    "R": '"","chr","start","end"\n"1","chr1",1e+05,100200\n"2","chr2",5,25\n',
    "R with row names": "chr\tstart\tend\n1\tchr1\t1e+05\t100200\n2\tchr2\t5\t25\n",
    "quoted tabs": '"chr1"\t100000\t100200\n"chr2"\t5\t25\n',
    "pandas floats": "chr1\t100000.0\t100200.0\nchr2\t5.0\t25.0\n",
    "grouped digits": 'chr1,"100,000","100,200"\nchr2,5,25\n',
    "GRanges": "seqnames,start,end,width\nchr1,100001,100200,200\nchr2,6,25,20\n",
    "BED12": "chr1\t100000\t100200\ta\t0\t+\t100000\t100200\t0\t1\t200,\t0,\n"
    "chr2\t5\t25\tb\t0\t-\t5\t25\t0\t1\t20,\t0,\n",
    "BED10": "chr1\t100000\t100200\ta\t0\t+\t100000\t100200\t0\t1\nchr2\t5\t25\tb\t0\t-\t5\t25\t0\t1\n",  # noqa: E501
    "broadPeak": "chr1\t100000\t100200\t.\t5\t.\t8.7\t3.9\t-1\nchr2\t5\t25\t.\t5\t.\t8\t3\t-1\n",
}


def read(tmp_path, content):
    path = tmp_path / "peaks.bed"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_regions(path)


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_saved_forms_read_as_the_clean_file(tmp_path, form, pack):
    regions = read(tmp_path, pack(SAVED_FORMS[form].encode()))
    assert regions[["chrom", "start", "end"]].to_numpy().tolist() == CLEAN
    assert (regions["summit"] == NO_SUMMIT).all()


def test_narrow_peak_summits(tmp_path):
    text = "c\t100\t300\tp\t9\t.\t10.6\t59.6\t57.0\t30\nc\t400\t500\t.\t0\t.\t12\t-1\t-1\t-1\n"
    assert read(tmp_path, text)["summit"].tolist() == [130, NO_SUMMIT]


def test_macs_tables_count_from_one(tmp_path):
    text = "# MACS\n\nchr\tstart\tend\tlength\tabs_summit\tpileup\tname\nc\t101\t300\t200\t131\t9\tp1\n"  # noqa: E501
    assert read(tmp_path, text).iloc[0].tolist() == ["c", 100, 300, "p1", 130, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("c\t1\t5\nc\t9\t3\n", "line 2: start 9 lies after end 3"),
        ("c\t-4\t5\n", "line 1: -4-5 is not a span"),
        ("c\tabc\t5\nc\t1\t5\n", "line 1: expected a chromosome"),
        ("c\t1\t5\nc\tNA\tNA\n", "line 2: expected a chromosome"),
        ("c\t1.5\t5\n", "line 1: expected"),
        ("c;1.000;2.000\n", "line 1: expected"),
        ("", "is empty"),
        ("chrom\tstart\tend\n", "is empty"),
        ("<!DOCTYPE html>\n<html>404</html>\n", "HTML page"),
        (">a\nACGT\n", "looks like FASTA"),
        ("c\t1\t5\n".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b"c\t1\t5\n" * 999)[:-20], "cut short"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"peaks.bed.*{message}"):
        read(tmp_path, content)


@given(
    st.lists(
        st.tuples(
            st.from_regex(r"(chr)?[1-9XY]", fullmatch=True),
            st.integers(0, 10**9),
            st.integers(0, 10**5),
        ),
        min_size=1,
    ),
    st.sampled_from(["\t", " ", ",", ";"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_table_round_trips(tmp_path_factory, rows, delimiter, newline):
    expected = [[chrom, start, start + length] for chrom, start, length in rows]
    text = newline.join(delimiter.join(map(str, row)) for row in expected)
    regions = read(tmp_path_factory.mktemp("bed"), text)
    assert regions[["chrom", "start", "end"]].to_numpy().tolist() == expected


@given(st.text('chr19.e+-\t ,;"#\n\x00²', max_size=60))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    try:
        regions = read(tmp_path_factory.mktemp("bed"), text)
    except InputError:
        return
    assert ((regions["start"] >= 0) & (regions["start"] <= regions["end"])).all()
