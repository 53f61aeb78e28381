"""Scans and mutagenesis share work, and must equal scoring each sequence on its own."""

import numpy as np
import pytest
import torch
from helpers import settings

import seqenh
from seqenh.analysis.mutagenesis import mutant_values
from seqenh.analysis.sliding import sliding_values
from seqenh.features.fold_change import FoldChange
from seqenh.features.onehot import OneHot
from seqenh.io.sequences import Sequences
from seqenh.models.ensemble import mean_score
from seqenh.models.neural import NetworkModel
from seqenh.models.svm.model import SvmModel, embed
from seqenh.models.svm.words import WordKernel

WINDOW = 121
FOLD_CHANGE = "features=fold_change features.ks=[3,6,7]"
GKM = "gkm_svm model.l=7 model.k=5 model.d=2"
CASES = [
    "cnn",
    "cnn model.filters=[8,6] model.widths=[9,4] model.pools=[3,2] model.pooling=flatten",
    "bilstm",
    "mlp",
    "seqenhdl_cnn",
    f"cnn {FOLD_CHANGE}",
    f"seqenhdl_cnn {FOLD_CHANGE} features.trim=1",
    f"seqenhdl_bilstm model.lstm=4 {FOLD_CHANGE} features.trim=5",
    "spectrum_svm",
    "gappy_svm",
    GKM,
    f"{GKM} model.centre_weighted=true",
    "default",
    "mean",
]


def random_codes(length):
    codes = np.random.default_rng(length).integers(4, size=length).astype(np.uint8)
    codes[50], codes[70:95] = 4, np.resize([0, 3], 25)
    return codes


def untrained(case):
    torch.manual_seed(0)
    chosen = settings("train", *f"model={case}".split())
    if "svm" in case:
        rows = Sequences.packed(random_codes(3000), np.full(10, 300))
        embedding = embed(chosen.model, WordKernel(chosen.model, torch.device("cpu")), rows)
        return SvmModel(
            chosen.model, embedding.combine(torch.randn(10).double()).clone(), 0.3, WINDOW
        )
    encoder = OneHot()
    if "fold_change" in case:
        encoder = FoldChange(chosen.features)
        encoder.tables.normal_()
    return NetworkModel(chosen.model, encoder, WINDOW)


@pytest.fixture(params=CASES)
def model(request, device):
    if request.param == "default":
        return seqenh.load(request.getfixturevalue("default_run")).to(device)
    if request.param == "mean":
        return mean_score([untrained("cnn"), untrained("bilstm")]).to(device)
    return untrained(request.param).to(device)


def one_by_one(model, rows):
    return model.values(Sequences.from_encoded([row.tobytes() for row in rows]))


@pytest.mark.parametrize(
    ("length", "stride"), [(700, 1), (900, 20), (1000, 24), (200, 8), (900, 150)]
)
def test_sliding_equals_window_by_window(model, length, stride):
    codes = random_codes(length)
    windows = [codes[at : at + model.window] for at in range(0, length - model.window + 1, stride)]
    np.testing.assert_allclose(
        sliding_values(model, codes, stride), one_by_one(model, windows), atol=1e-4
    )


@pytest.mark.parametrize("case", ["cnn", GKM])
def test_sliding_is_seamless_over_a_long_stretch(case):
    model, codes = untrained(case), random_codes(450_000)
    windows = [codes[at : at + WINDOW] for at in range(0, len(codes) - WINDOW + 1, 56)]
    np.testing.assert_allclose(
        sliding_values(model, codes, 56), one_by_one(model, windows), atol=1e-4
    )


@pytest.mark.parametrize("length", [WINDOW, 150])
def test_mutagenesis_equals_scoring_each_mutant(model, length):
    codes = random_codes(length)
    mutants = [
        np.r_[codes[:at], base, codes[at + 1 :]].astype(np.uint8)
        for at in range(length)
        for base in range(4)
    ]
    np.testing.assert_allclose(
        mutant_values(model, codes).reshape(-1, 1), one_by_one(model, mutants), atol=1e-4
    )
