from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from helpers import bed, build, coverage, random_dna, read_records, write_records
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.metrics import roc_auc_score

from seqenh.data.shuffle import dinucleotide_shuffle
from seqenh.io.sequences import Sequences


def read_bed(path):
    return pd.read_csv(path, sep="\t", names=["chrom", "start", "end"])


@pytest.mark.parametrize("kind", ["random", "gc", "gc_repeat", "flank"])
def test_genomic_negatives_touch_nothing_and_match(simulated, tmp_path, kind):
    genome = read_records(simulated[0])
    lengths = {name: len(text) for name, text in genome.items()}
    regions = read_bed(simulated[1])
    regions["end"] += np.arange(len(regions)) % 90
    regions.to_csv(tmp_path / "r.bed", sep="\t", header=False, index=False)
    (tmp_path / "avoid.bed").write_text("".join(f"{name}\t900\t2100\n" for name in genome))
    dataset = build(
        *bed(simulated[0], tmp_path / "r.bed"),
        *(f"negatives={kind}", "negatives.ratio=2", "data.window=null"),
        f"negatives.exclude={tmp_path}/avoid.bed",
    )
    positives, negatives = (dataset.table[dataset.labels == label] for label in (1, 0))
    everything = pd.concat([negatives, regions, read_bed(tmp_path / "avoid.bed")])
    assert max(depth.max() for depth in coverage(everything, lengths).values()) == 1
    assert not any("N" in text for text in dataset.sequences.texts())
    assert len(positives) > 300
    keys = ["chrom", "length", "split", "group"]
    assert negatives.value_counts(keys).to_dict() == (2 * positives.value_counts(keys)).to_dict()

    pairs = negatives.merge(positives, on="group", suffixes=("", "_positive"))
    if kind.startswith("gc"):
        assert (pairs["gc"] - pairs["gc_positive"]).abs().max() < 0.0201
        assert roc_auc_score(dataset.labels, dataset.table["gc"]) == pytest.approx(0.5, abs=0.01)
    if kind == "gc_repeat":
        assert (pairs["repeat"] - pairs["repeat_positive"]).abs().max() < 0.0501
    if kind == "flank":
        assert ((pairs["start"] - pairs["start_positive"]).abs() <= 10 * pairs["length"]).all()
    if kind == "random":
        assert roc_auc_score(dataset.labels, dataset.table["gc"]) > 0.6


@pytest.mark.parametrize("kind", ["gc", "shuffle"])
def test_fractional_ratios(simulated, kind):
    dataset = build(*bed(*simulated), f"negatives={kind}", "negatives.ratio=0.5")
    assert Counter(dataset.labels) == {1: 320, 0: 160}


def test_asking_for_too_many_keeps_the_classes_matched(simulated):
    dataset = build(*bed(*simulated), "negatives.ratio=200")
    per_group = dataset.table[dataset.labels == 0].value_counts("group")
    assert per_group.nunique() == 1
    assert 2 < per_group.iloc[0] < 20
    assert roc_auc_score(dataset.labels, dataset.table["gc"]) == pytest.approx(0.5, abs=0.04)
    assert any("could match only" in note for note in dataset.notes)
    assert dataset.labels.sum() + len(dataset.dropped) == 320


def test_positives_of_unmatchable_gc_are_dropped(tmp_path):
    rng = np.random.default_rng(0)
    pieces = [
        random_dna(rng, 1900) + random_dna(rng, 100, 0.5 if i % 10 else 1) for i in range(100)
    ]
    genome = write_records(tmp_path / "g.fa", [("c", "".join(pieces))])
    (tmp_path / "r.bed").write_text(
        "".join(f"c\t{2000 * i - 100}\t{2000 * i}\n" for i in range(1, 101))
    )
    dataset = build(*bed(genome, tmp_path / "r.bed"))
    assert set(range(1, 101, 10)) <= set(dataset.dropped["line"])
    assert dataset.labels.mean() == 0.5


def test_own_negatives_lose_those_on_positives(simulated, tmp_path):
    own = read_bed(simulated[1])
    own.loc[5:, ["start", "end"]] += 400
    own.to_csv(tmp_path / "own.bed", sep="\t", header=False, index=False)
    given = [*bed(*simulated), "negatives=regions", f"negatives.regions={tmp_path}/own.bed"]
    assert Counter(build(*given).labels) == {1: 315, 0: 315}
    dataset = build(*given, "negatives.shared=positive")
    assert Counter(dataset.labels) == {1: 320, 0: 315}
    assert dataset.dropped["reason"].tolist() == ["overlaps a positive region"] * 5


def test_controls_are_separate_matched_windows(simulated):
    prepared = build(*bed(*simulated), controls=3)
    dataset, controls = prepared.dataset, prepared.controls
    pd.testing.assert_frame_equal(dataset.table, build(*bed(*simulated)).table)
    lengths = {name: len(text) for name, text in read_records(simulated[0]).items()}
    depths = coverage(pd.concat([dataset.table, controls.table]), lengths)
    assert max(depth.max() for depth in depths.values()) == 1
    pairs = controls.table.merge(dataset.table[dataset.labels == 1], on=["group", "split", "chrom"])
    assert len(pairs) == len(controls) > 0.97 * 3 * 320
    assert (pairs["gc_x"] - pairs["gc_y"]).abs().max() < 0.0101


@given(st.lists(st.text("ACGTN", max_size=50), min_size=1, max_size=4), st.integers(0, 99))
def test_shuffles_keep_every_dinucleotide(texts, seed):
    shuffled = dinucleotide_shuffle(Sequences.from_text(texts), np.random.default_rng(seed))
    for before, after in zip(texts, shuffled.texts(), strict=True):
        assert Counter(pairwise(before)) == Counter(pairwise(after))
        assert before[:1] == after[:1]


def test_shuffles_are_uniform():
    text = "ACAGCATCA"
    possible = {
        "".join(order)
        for order in permutations(text)
        if order[0] == text[0] and Counter(pairwise(order)) == Counter(pairwise(text))
    }
    copies = Sequences.from_text([text] * 6000)
    drawn = Counter(dinucleotide_shuffle(copies, np.random.default_rng(0)).texts())
    assert set(drawn) == possible
    assert chisquare(list(drawn.values())).pvalue > 0.01
