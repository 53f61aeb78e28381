"""Each parser, on good files with random damage: it gives a sound result or names the file."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqenh.errors import InputError
from seqenh.io import annotations
from seqenh.io.fasta import read_fasta
from seqenh.io.feature_files import read_feature_files
from seqenh.io.genome import open_genome
from seqenh.io.meme import read_meme
from seqenh.io.regions import read_regions
from seqenh.io.tables import numbers_in, read_user_table
from seqenh.io.vcf import stream_alleles

SCRAPS = [*'\n\r\t ,;"#>.-=0N\0é²٣\ufeff', "", "nan", "inf", "1e999", "9" * 25, "MOTIF", "chr1"]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 2, 9]), st.sampled_from(SCRAPS)),
    min_size=1,
    max_size=3,
)
FASTA = ">a one\nACGTNACG\nacgt\n>b\nGGCC\n"
GENES = "".join(f"g\tchr1\t{strand}\t10\t90\t10\t90\t2\t10,50,\t20,90,\n" for strand in "+-")


def are_spans(table):
    return (
        table["start"].dtype == table["end"].dtype == np.int64
        and ((table["start"] >= 0) & (table["start"] <= table["end"])).all()
    )


def fasta_is_sound(path):
    records = read_fasta(path)
    return len(records.names) == len(records.sequences) and (records.sequences.codes <= 4).all()


def genome_is_sound(path):
    genome = open_genome(path, path.parent / "cache")
    return all(len(genome.read(name, 0, size)) == size for name, size in genome.lengths.items())


def motifs_are_sound(path):
    return all(np.allclose(motif.probabilities.sum(axis=0), 1) for motif in read_meme(path))


def alleles_are_sound(path):
    table = pd.concat(stream_alleles(path, 2))
    lines = [line.split() for line in path.read_text("utf-8-sig").splitlines()]
    written = {int(f[1].strip('"')) for f in lines if len(f) > 4 and f[1].strip('"').isdecimal()}
    return set(table["pos"]) <= written


def table_is_sound(path):
    table = read_user_table(path, "a table")
    return table.columns.is_unique and not np.isinf(numbers_in(table.iloc[:, -1], path)).any()


def orthologues_are_sound(path):
    spans, cells = annotations.read_orthologues(path)
    return spans is None or (are_spans(spans) and len(spans) == len(cells))


def features_are_sound(path):
    (labels := path.with_name("labels")).write_text("1 0\n0 1\n")
    return np.isfinite(read_feature_files(path, labels, "k_major", 2)[0]).all()


CASES = {
    "bed": ("chr1\t10\t90\ta\t0\t.\t1.5\t2\t3\t40\n" * 2, lambda p: are_spans(read_regions(p))),
    "csv": ("chr,start,end,length\nchr1,11,90,80\n", lambda p: are_spans(read_regions(p))),
    "exons": (GENES, lambda path: are_spans(annotations.read_exons_or_regions(path))),
    "starts": (GENES, lambda path: are_spans(annotations.read_starts_or_regions(path))),
    "vista": (
        "vista_id\tcoordinate_hg38\tcuration_status\ttissue\nhs1\tchr1:10-90\tpositive\tlb;fb\n",
        lambda path: are_spans(annotations.read_vista(path, "limb")),
    ),
    "orthologues": ("#chr\ts\te\tid\tmouse\nchr1\t10\t90\ta\tb\n", orthologues_are_sound),
    "table": ("gene,a,aa\nX,1,2.5\nY,3,4\n", table_is_sound),
    "fasta": (FASTA, fasta_is_sound),
    "genome": (FASTA, genome_is_sound),
    "meme": ("MOTIF a\nletter-probability matrix: w= 1 nsites= 8\n.5 .5 0 0\n", motifs_are_sound),
    "vcf": ("##fileformat=VCFv4.2\n1\t5\t.\tA\tC,G\n1\t70\trs\tAT\tA\t.\n", alleles_are_sound),
    "features": ("1 2 3 4\n5 6 7 8\n", features_are_sound),
}


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=150)
@given(EDITS)
def test_a_damaged_file_is_read_soundly_or_refused_by_name(tmp_path_factory, case, edits):
    text, is_sound = CASES[case]
    for share, cut, scrap in edits:
        at = round(share * len(text))
        text = text[:at] + scrap + text[at + cut :]
    path = tmp_path_factory.mktemp(case) / "damaged"
    path.write_bytes(text.encode())
    try:
        verdict = is_sound(path)
    except InputError as error:
        verdict = "damaged" in str(error)
    assert verdict, text
