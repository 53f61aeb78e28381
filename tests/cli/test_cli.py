import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch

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
        assert option in chosen.values()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_an_example_that_composes(command, capsys):
    assert main([command, "--help"]) == 0
    assert COMMANDS[command].example in capsys.readouterr().out
    assert compose_config(Request(command, COMMANDS[command].example.split()))["out"]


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
    code = "import seqenh.cli.compose as c; print(c.CONF, c.compose_config(c.Request('train'))['seed'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == [str(tmp_path / "site/seqenh/conf"), "0"]
    assert (tmp_path / "site/seqenh/report/page.html").exists()
