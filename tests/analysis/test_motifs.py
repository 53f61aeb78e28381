import numpy as np
import pytest
import torch
from helpers import metrics, random_dna, reverse_complement, settings, tsv
from scipy.stats import false_discovery_control

import seqenh
from seqenh.analysis.matching import match_motifs, q_values
from seqenh.analysis.motifs import filter_counts, filter_importances, learned_motifs
from seqenh.data.dataset import Dataset
from seqenh.features.onehot import OneHot, one_hot
from seqenh.io.meme import Motif, write_meme
from seqenh.io.sequences import Sequences
from seqenh.models.neural import NetworkModel
from seqenh.report.motifs import _motif_card

# Matching compiles for over a minute on first use, so one worker runs all the tests that match.
pytestmark = pytest.mark.xdist_group("tomtom")


def small_cnn():
    torch.manual_seed(0)
    shape = ["model.filters=[6]", "model.widths=[5]", "model.pools=[2]", "model.pooling=max_mean"]
    return NetworkModel(settings("train", "model=cnn", *shape).model, OneHot(), 60)


def test_the_half_maximum_rule():
    model, rng = small_cnn(), np.random.default_rng(0)
    texts = [random_dna(rng, length) for length in (60, 45, 80)] + ["ACGTNACGTACGTT"]
    strands = texts + [reverse_complement(text) for text in texts]
    words = [
        t[at : at + 5] for t in strands for at in range(len(t) - 4) if "N" not in t[at : at + 5]
    ]
    patches = one_hot(torch.from_numpy(Sequences.from_text(words).codes).view(-1, 5))
    activations = model.network.blocks[0].conv(patches).relu().squeeze(2)
    expected = [patches[column > column.max() / 2].sum(0) for column in activations.T]
    np.testing.assert_array_equal(filter_counts(model, Sequences.from_text(texts)), expected)


def test_importance_is_what_silencing_a_filter_costs(demo_run):
    model, sample = small_cnn(), Dataset.from_archive(demo_run).part("val")
    model.settings = model.settings.model_copy(update={"both_strands": False})

    def gap():
        logits = model.values(sample.sequences)
        return logits[sample.labels == 1].mean() - logits[sample.labels == 0].mean()

    importances, before = filter_importances(model, sample, np.ones(1)), gap()
    model.network.blocks[0].conv.bias.data[2] = -99
    assert importances[2] == pytest.approx(before - gap(), abs=1e-6)
    assert "filter2" not in [motif.id for motif in learned_motifs(model, sample).motifs]


def test_q_values_equal_scipys():
    p_values = np.random.default_rng(0).random((4, 50)) ** 3
    np.testing.assert_allclose(q_values(p_values), false_discovery_control(p_values, axis=1))


def random_database():
    rng = np.random.default_rng(0)
    return [Motif(f"m{i}", f"<b>{i}", rng.dirichlet([0.2] * 4, 12).T, 20) for i in range(40)]


@pytest.mark.parametrize("flipped", [False, True])
def test_a_match_is_drawn_in_register(flipped):
    database = random_database()
    piece = database[7].probabilities[:, 1:9]
    query = Motif("q", "q", piece[::-1, ::-1].copy() if flipped else piece, 20)
    best = match_motifs([query], [1.0], database).iloc[0]
    assert (best["target"], best["q_value"] < 1e-4) == ("m7", True)
    card = _motif_card(query, 1.0, best, {"m7": database[7]})
    drawn = [{letter[:2] for letter in side["letters"]} for side in (card, card["match"])]
    assert drawn[0] <= drawn[1]


def test_planted_motifs_are_found_in_jaspar(demo_run, tmp_path):
    matches = tsv(seqenh.run("motifs", f"run={demo_run}", f"out={tmp_path}") / "motif_matches.tsv")
    leading = matches[matches["motif"].isin(matches["motif"].unique()[:25])]
    names = " ".join(leading.loc[leading["q_value"] < 0.05, "target_name"]).upper()
    assert all(factor in names for factor in ("GATA", "JUN", "ELK"))


def test_any_meme_file_serves_and_its_names_stay_text(demo_run, tmp_path):
    write_meme(tmp_path / "own.meme", random_database())
    out = seqenh.run(
        "motifs", f"run={demo_run}", f"database={tmp_path}/own.meme", f"out={tmp_path}/m"
    )
    assert tsv(out / "motif_matches.tsv")["target"].str.fullmatch(r"m\d+").all()
    assert "<b>&lt;b&gt;" in (out / "report.html").read_text()


def test_k562_enhancers_show_gata_and_ap1(real_data, tmp_path):
    run = seqenh.run(
        *("train", "data=bed", "data.window=200", "model=cnn", f"out={tmp_path}"),
        f"data.genome={real_data}/hg19/genome.fa.gz",
        f"data.regions={real_data}/hg19/enhancers/K562_dnase_k27ac_distal.bed.gz",
    )
    test, matches = metrics(run)["test"], tsv(run / "motif_matches.tsv")
    assert test["auroc"] >= 0.75
    assert test["baselines"]["gc_only"]["auroc"] == pytest.approx(0.5, abs=0.03)
    names = " ".join(matches.loc[matches["q_value"] < 0.05, "target_name"])
    assert "GATA" in names
    assert "FOS::JUN" in names
