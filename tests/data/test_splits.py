import numpy as np
import pandas as pd
import pytest
from helpers import bed, build, fasta, random_dna, read_records, reverse_complement, write_records

from seqenh.data import similarity
from seqenh.errors import InputError
from seqenh.io.sequences import Sequences


def randoms(seed, count=150, length=200):
    rng = np.random.default_rng(seed)
    return [random_dna(rng, length) for _ in range(count)]


def test_many_chromosomes_are_split_whole(simulated):
    table = build(*bed(*simulated)).table
    assert table.groupby("chrom")["split"].nunique().max() == 1
    shares = table["split"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"train": 0.75, "test": 0.15, "val": 0.1}, abs=0.05)


def test_one_chromosome_is_split_into_long_blocks(simulated, tmp_path):
    genome = write_records(tmp_path / "g.fa", [("c", "".join(read_records(simulated[0]).values()))])
    rows = (line.split() for line in simulated[1].read_text().splitlines())
    starts = [(int(chrom[3:]) - 1) * 84_000 + int(start) for chrom, start, _ in rows]
    (tmp_path / "r.bed").write_text(
        "".join(f"c\t{s}\t{s + 200}\nc\t{s + 99}\t{s + 299}\n" for s in starts)
    )
    table = build(*bed(genome, tmp_path / "r.bed")).table.sort_values("start", ignore_index=True)
    changes = table["split"] != table["split"].shift(1)
    assert 3 <= changes.sum() <= 27
    assert (table["start"] >= table["end"].shift(1).fillna(0))[changes].all()
    assert (table.groupby("split")["label"].mean() == 0.5).all()


def test_named_chromosomes(simulated):
    table = build(*bed(*simulated), "split.test_chroms=[1,chr2]", "split.val_chroms=3").table
    chroms = table.groupby("split")["chrom"].agg(set)
    assert (chroms["test"], chroms["val"]) == ({"chr1", "chr2"}, {"chr3"})
    with pytest.raises(InputError, match=r"names 'chr99', but the data lies on 'chr1'"):
        build(*bed(*simulated), "split.test_chroms=[chr99]")


def test_the_seed_alone_decides_the_dataset(simulated, tmp_path):
    first, again, other = (
        build(*bed(*simulated), f"seed={seed}", f"cache={tmp_path / str(i)}").table
        for i, seed in enumerate((3, 3, 4))
    )
    pd.testing.assert_frame_equal(first, again)
    assert set(first["name"]) != set(other["name"])


def test_copies_and_overlaps_without_coordinates_share_a_split(tmp_path):
    sources = randoms(0, 60, 300)
    records = [
        (f"family{i}.{j}", text)
        for i, source in enumerate(sources)
        for j, text in enumerate(
            [source[:200], source[:200].lower(), reverse_complement(source[100:])]
        )
    ]
    dataset = build(*fasta(tmp_path, records, randoms(1)))
    positives = dataset.table[dataset.labels == 1]
    assert len(positives) == 180
    assert positives.groupby(positives["name"].str.split(".").str[0])["split"].nunique().max() == 1


@pytest.mark.parametrize(
    "header", ["chr1:{}-{}", "hg19:chr1:{}-{}(+)", "x|chr1:{}-{}|y", "chr1_{}_{}_pos"]
)
def test_coordinates_in_names_keep_overlaps_together(tmp_path, header):
    starts = [1000 * (i // 2) + 190 * (i % 2) for i in range(150)]
    records = [(header.format(s, s + 200), t) for s, t in zip(starts, randoms(0), strict=True)]
    dataset = build(*fasta(tmp_path, records, randoms(1)))
    positives = dataset.table[dataset.labels == 1]
    assert positives["start"].tolist() == starts
    assert positives.groupby(positives["start"] // 1000)["split"].nunique().max() == 1


def test_training_rows_that_repeat_the_test_files_leave(tmp_path):
    held_out = [(f"chr1:{i}000-{i}200", text) for i, text in enumerate(randoms(2, 20), 1)]
    leaks = [
        ("copy", held_out[0][1]),
        ("reversed", reverse_complement(held_out[1][1])),
        ("shifted", held_out[2][1][80:] + "ACGT" * 20),
        ("1:4190-4390", randoms(9, 1)[0]),
    ]
    files = fasta(
        tmp_path,
        [*randoms(0), *leaks],
        randoms(1),
        test_positives=held_out,
        test_negatives=randoms(3, 20),
    )
    dataset = build(*files)
    assert dataset.dropped["name"].tolist() == [name for name, _ in leaks]
    assert len(dataset.part("test")) == 40


def test_shuffles_join_their_positive(tmp_path):
    path = write_records(tmp_path / "p.fa", randoms(0))
    table = build("data=fasta", f"data.positives={path}", "negatives=shuffle").table
    sources = table["name"].str.removesuffix("_shuffle1")
    assert (table.groupby(sources)[["split", "group", "gc"]].nunique() == 1).all(axis=None)
    assert table["label"].mean() == 0.5


def test_a_split_with_one_class_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"split has \d+ positives and 0 negatives"):
        build(*fasta(tmp_path, randoms(0), randoms(1, 1)))


def test_sampled_comparison_still_finds_overlaps(monkeypatch):
    monkeypatch.setattr(similarity, "_WORD_BUDGET", 0)
    sources = randoms(0, 100, 1250)
    texts = [text[:1000] for text in sources] + [reverse_complement(text[250:]) for text in sources]
    ranks = np.repeat([0, 1], 100)
    assert (
        similarity.repeats_a_higher_rank(Sequences.from_text(texts), ranks) == (ranks == 0)
    ).all()
