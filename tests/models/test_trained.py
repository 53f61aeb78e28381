import json
import shutil

import numpy as np
import pytest
import torch
from helpers import random_dna, reverse_complement, settings

import seqenh
from seqenh.features.onehot import OneHot, one_hot
from seqenh.io.sequences import Sequences
from seqenh.models.neural import NetworkModel

rng = np.random.default_rng(0)
TEXTS = [random_dna(rng, length) for length in (7, 40, 99, 100, 101, 250, 1000)]


def untrained(name, *overrides):
    torch.manual_seed(0)
    return NetworkModel(settings("train", f"model={name}", *overrides).model, OneHot(), 100)


def plain_logit(model, text):
    codes = torch.from_numpy(Sequences.from_text([text]).codes)[None]
    return model.network.eval()(one_hot(codes)).item()


@pytest.mark.parametrize("name", ["cnn", "bilstm", "seqenhdl_cnn"])
def test_scores_ignore_strand_case_and_company(name, device):
    model = untrained(name, "model.both_strands=true").to(device)
    together = model.predict(TEXTS)
    alone = [model.predict([reverse_complement(text).lower()])[0] for text in TEXTS]
    np.testing.assert_allclose(together, alone, atol=1e-6)


def test_a_pooling_network_scores_records_whole():
    model = untrained("cnn", "model.both_strands=false")
    expected = [plain_logit(model, text) for text in TEXTS[1:]]
    np.testing.assert_allclose(
        model.values(Sequences.from_text(TEXTS[1:]))[:, 0], expected, atol=1e-6
    )


def test_a_fixed_window_is_filled_or_covered():
    model, (short, long) = untrained("seqenhdl_cnn"), (TEXTS[1], TEXTS[5])
    covering = [plain_logit(model, long[start : start + 100]) for start in (0, 75, 150)]
    expected = [plain_logit(model, (short * 3)[:100]), np.mean(covering)]
    np.testing.assert_allclose(
        model.values(Sequences.from_text([short, long]))[:, 0], expected, atol=1e-6
    )
    assert model.assess(Sequences.from_text([short, long, "NNNN", "", "AC"])).statuses.tolist() == [
        "repeated to fill 100 bp",
        "mean over windows of 100 bp",
        "no score: no known bases",
        "no score: no known bases",
        "no score: too few known bases",
    ]


def rewrite(folder, **changes):
    saved = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(saved | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: (f / "model.safetensors").write_bytes(
                (f / "model.safetensors").read_bytes()[:-9]
            ),
            "cut short",
        ),
        (lambda f: torch.save({"a": 1}, f / "model.safetensors"), "not the file that was saved"),
        (lambda f: (f / "model.json").write_text("[1"), "not a seqenh model"),
        (lambda f: rewrite(f, kind="os.system"), "not a seqenh model"),
        (lambda f: rewrite(f, format=99), "Upgrade seqenh"),
        (lambda f: (f / "model.json").unlink(), "has no model.json"),
    ],
)
def test_damaged_and_foreign_models_are_refused(demo_run, tmp_path, damage, message):
    damage(shutil.copytree(demo_run, tmp_path / "run"))
    with pytest.raises(seqenh.InputError, match=message):
        seqenh.load(tmp_path / "run")
