import os
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import patch

import pytest
import torch
from helpers import settings

from seqenh.cli.commands import COMMANDS
from seqenh.cli.compose import Request, compose_config, options
from seqenh.cli.main import main
from seqenh.cli.validate import settings_for

ROOT = Path(__file__).parents[2]
FASTA = ["data=fasta", f"data.positives={__file__}", f"data.negatives={__file__}"]


@pytest.mark.parametrize("group", ["model", "features", "split"])
def test_every_option_validates_and_selects_itself(group):
    for option in options(group):
        chosen = getattr(settings_for(Request("train", [f"{group}={option}"])), group).model_dump()
        assert {option, option.removeprefix("seqenhdl_")} & set(map(str, chosen.values()))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example_that_composes(command, capsys):
    assert main([command, "--help"]) == 0
    assert COMMANDS[command].example in capsys.readouterr().out
    # Only its files are made up.
    with patch.object(Path, "exists", lambda path: path.name != "dataset.tsv"):
        assert settings_for(Request(command, COMMANDS[command].example.split())).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trian"], "There are: train"),
        (["train", "model=cn"], "there is no model=cn. Choose from: "),
        (["train", "data.windw=5"], "Did you mean data.window?"),
        (["train", "modle=cnn"], "Did you mean model?"),
        (["train", "data.window=big"], "data.window=big: it should be a valid integer"),
        (["train", "data.window=9999999"], "less than or equal to 100000"),
        (["train", "features=fold_change", "features.ks=[13]"], "less than or equal to 12"),
        (["train", "model=cnn", "model.filters=[8,8]"], "one entry per block"),
        (["train", "split.val=0.5", "split.test=0.5"], "add up to less than 1"),
        (["train", "data=bed"], "give data.genome=... and data.regions=..."),
        (["train", "data=bed", "data.genome=no.fa", "data.regions=no.bed"], "no.fa does not exist"),
        (["train", *FASTA, "negatives=shuffle"], "negatives=shuffle cannot apply"),
        (["train", *FASTA, "negatives.ratio=2"], "negatives.ratio=2 cannot apply"),
        (["train", *FASTA[:2]], "or negatives=shuffle"),
        (["train", "split.test=0.2", "split.test_chroms=[1]"], "split.test=0.2 cannot apply"),
        (["train", "model=gkm_svm", "model.l=14"], "l is at most 13"),
        (["train", "model=gkm_svm", "features=onehot"], "counts k-mers itself"),
        (["train", "model=gkm_svm", "trainer.max_epochs=2"], "trains no network"),
        (["train", "resume=true"], "needs the run's out="),
        (["train", "data=human_brain"], "GSE63648"),
        (["prepare", "model=cnn"], "prepare has no use for it"),
        (["cv", "split.test=0.2"], "each fold is the test split"),
        (["compare", "models=[cnn]"], "two or more"),
        (["compare", "models=[cnn,mlp]", "model.C=2"], "no setting model.C"),
        (["transfer", "datasets=[demo,dmeo]"], "there is no data=dmeo"),
        (["transfer", "datasets=[demo,demo_far]", "data=k562"], "the list already decides it"),
        (["tune", "+search.space.seed={low:0,high:9}"], "seed cannot be searched"),
        (["train", "my", "file"], "Write KEY=VALUE"),
        (["train", "--config", "nowhere.yaml"], "nowhere.yaml"),
    ],
)
def test_mistakes_get_one_line(arguments, message, capsys):
    assert main(arguments) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_refused_before_any_work(tmp_path, capsys):
    assert (
        main(["train", "trainer.accelerator=gpu", f"out={tmp_path}/run", f"cache={tmp_path}"]) == 1
    )
    assert "finds only: cpu" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "name", ["a b", "a=b", "a,b", "génome", "it's", "a(1)", "x[1]", "1e3", "a\\b"]
)
def test_awkward_paths_need_no_quoting(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{name}.bed").touch()
    settings = settings_for(Request("prepare", [f"data.exclude={name}.bed", f"out={name}"]))
    assert (settings.data.exclude, settings.out) == ([tmp_path / f"{name}.bed"], tmp_path / name)


def test_mistakes_are_found_without_loading_the_heavy_libraries():
    code = (
        "import sys; from seqenh.cli.main import main; main(['train', 'seed=-1']);"
        "print({'torch', 'pandas', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    code = "from seqenh.cli.compose import *; print(CONF, compose_config(Request('train'))['seed'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == [str(tmp_path / "site/seqenh/conf"), "0"]
    assert (tmp_path / "site/seqenh/report/page.html").exists()


def test_every_preset_is_complete_or_says_where_its_files_are():
    for name in set(options("data")) - {"bed", "fasta", "multi", "pooled", "prepared", "vista"}:
        data = compose_config(Request("train", [f"data={name}"]))["data"]
        if "???" in data.values():
            assert data["published"]
        else:
            assert settings("train", f"data={name}").data.title


def test_every_model_has_a_search_space_whose_ends_are_valid():
    assert set(options("model")) <= set(options("search"))
    for model in ("ensemble", "cnn", "chen2018_cnn", "gkm_svm", "gappy_svm", "random_forest"):
        search = settings("tune", f"model={model}").search
        for end, layers in ((0, "low"), (-1, "high")):
            chosen = []
            for key, dimension in search.space.items():
                value = (dimension.choices or [dimension.low, dimension.high])[end]
                value = [value] * getattr(search.layers, layers) if dimension.per_layer else value
                chosen.append(f"{key}={value}")
            assert settings("train", f"model={model}", *chosen).model.name == model


def test_an_experiment_gives_its_own_version_of_a_model():
    paper = settings("train", "experiment=seqenhdl", "model=bilstm", "data=k562")
    assert (paper.model.name, paper.features.protocol) == ("seqenhdl_bilstm", "cross_fitted")
    assert (paper.data.flank, paper.features.trim, paper.features.scale) == (5, 5, "raw")
    assert settings("train", "experiment=seqenhdl", *FASTA).features.trim == 0
    svm = settings("train", "experiment=chen2018", "model=spectrum_svm", "negatives=gc")
    assert (svm.data.window, svm.model.name, svm.negatives.kind) == (3000, "spectrum_svm", "gc")
    assert settings("prepare", "experiment=chen2018_svm").negatives.ratio == 10


def test_a_shared_setting_goes_to_the_runs_that_it_applies_to():
    runs = settings(
        "compare", "models=[cnn/fold_change,gkm_svm]", "trainer.max_epochs=3", "model.C=2"
    ).runs
    assert (runs["cnn_fold_change"].trainer.max_epochs, runs["gkm_svm"].model.C) == (3, [2])
    assert runs["cnn_fold_change"].features.kind == "fold_change"


def test_multirun_gives_each_job_a_folder(tmp_path):
    assert main(["prepare", "-m", "data.enhancers=100", "seed=3,4", f"out={tmp_path}"]) == 0
    assert [
        f"seed: {3 + job}" in (tmp_path / f"{job}/config.yaml").read_text() for job in (0, 1)
    ] == [True, True]
