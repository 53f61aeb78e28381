import numpy as np
import pandas as pd
import pytest
from helpers import bed, build, read_records
from hypothesis import given
from hypothesis import strategies as st

from seqenh.data.intervals import clusters, overlaps
from seqenh.errors import InputError

SPAN = ["chrom", "start", "end"]


def with_lines(tmp_path, regions, *lines):
    path = tmp_path / "more.bed"
    path.write_text(regions.read_text() + "".join(f"{line}\n" for line in lines))
    return path


def positives(dataset):
    return set(map(tuple, dataset.table.loc[dataset.labels == 1, SPAN].to_numpy()))


def test_sequences_and_gc_are_the_genomes(simulated):
    dataset, genome = build(*bed(*simulated)), read_records(simulated[0])
    for row, text in zip(dataset.table.itertuples(), dataset.sequences.texts(), strict=True):
        original = genome[row.chrom][row.start : row.end]
        assert text == original.upper()
        assert row.gc == pytest.approx((text.count("G") + text.count("C")) / 200)
        assert row.repeat == pytest.approx(sum(map(str.islower, original)) / 200)


def test_order_and_chromosome_spelling_change_nothing(simulated, tmp_path):
    genome, regions = simulated
    lines = regions.read_text().replace("chr", "").splitlines()
    (tmp_path / "bare.bed").write_text("\n".join(np.random.default_rng(0).permutation(lines)))
    untidy = build(*bed(genome, tmp_path / "bare.bed"))
    pd.testing.assert_frame_equal(untidy.table, build(*bed(*simulated)).table)
    assert any("were mapped" in note for note in untidy.notes)


def test_summits_tiles_flanks_and_whole_regions(simulated, tmp_path):
    genome, regions = simulated
    path = with_lines(tmp_path, regions, "chr1\t1000\t1450\t.\t0\t.\t3.5\t2\t1\t100")
    assert ("chr1", 1050, 1150) in positives(build(*bed(genome, path), "data.window=100"))
    assert ("chr1", 1000, 1450) in positives(build(*bed(genome, path), "data.window=null"))
    tiles = build(*bed(genome, path), "data.window=200", "data.tile=true", "data.flank=5")
    own = tiles.table[(tiles.labels == 1) & (tiles.table["end"] < 2000)]
    assert own[["start", "end"]].to_numpy().tolist() == [[995, 1205], [1195, 1405], [1395, 1605]]
    assert own["group"].nunique() == 1


def test_every_unusable_row_is_listed(simulated, tmp_path):
    genome, regions = simulated
    first, second = regions.read_text().splitlines()[:2]
    (tmp_path / "mask.bed").write_text(second)
    path = with_lines(tmp_path, regions, "chr1\t0\t20", "chr1\t200\t400", first, "chrUn\t5\t205")
    dataset = build(*bed(genome, path), "data.window=200", f"data.exclude={tmp_path}/mask.bed")
    assert dict(dataset.dropped[["line", "reason"]].to_numpy()) == {
        2: "overlaps an excluded region",
        321: "runs off the end of the chromosome",
        322: "in an assembly gap",
        323: "repeats an earlier window",
        324: "chromosome is not in the genome",
    }
    assert dataset.labels.sum() == 319


def test_the_repeat_mask_applies_to_both_classes(simulated):
    dataset = build(*bed(*simulated), "data.window=400", "data.mask_repeats=true")
    assert (dataset.table["repeat"] == 0).all()
    assert set(dataset.dropped["reason"]) == {"overlaps a repeat"}


@pytest.mark.parametrize(
    ("line", "count", "message"),
    [
        ("NC_000001.11\t{0}\t{0}9", 30, "'NC_000001.11' that are not in .* 'chr1'"),
        ("chr1\t9{0}000\t9{0}200", 30, "past the end .* chr1 has 84,000 bases"),
        ("chr1\t{0}000\t{0}200", 4, "only 4 positives"),
        ("chr1\t1{0}\t2{0}", 5, "no region is left of 5 .*gap"),
    ],
)
def test_hopeless_regions_are_refused(simulated, tmp_path, line, count, message):
    (tmp_path / "r.bed").write_text("\n".join(line.format(10 + i) for i in range(count)))
    with pytest.raises(InputError, match=message):
        build(*bed(simulated[0], tmp_path / "r.bed"))


spans = st.lists(
    st.tuples(st.sampled_from("ab"), st.integers(0, 40), st.integers(1, 9)), max_size=12
)


def table_of(rows):
    return pd.DataFrame([(c, start, start + size) for c, start, size in rows], columns=SPAN)


def touch(one, other):
    return one[0] == other[0] and one[1] < other[1] + other[2] and other[1] < one[1] + one[2]


@given(spans, spans)
def test_overlaps_and_clusters_against_all_pairs(these, those):
    found = overlaps(table_of(these), table_of(those))
    assert found.tolist() == [any(touch(one, other) for other in those) for one in these]
    linked = np.array([[touch(a, b) for a in these] for b in these]).reshape(len(these), len(these))
    numbers = clusters(table_of(these))
    assert ((numbers[:, None] == numbers) == np.linalg.matrix_power(linked, 12)).all()
