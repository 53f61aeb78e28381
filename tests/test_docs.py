"""The manual's examples and the notebooks, run on simulated files."""

import gzip
import re
import shlex
from pathlib import Path

import nbformat
import numpy as np
import pytest
from helpers import random_dna, read_records, settings, write_records
from nbclient import NotebookClient

import seqenh
from seqenh.data.simulate import simulate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


def commands(language):
    for line in "".join(blocks(language)).replace("\\\n", " ").splitlines():
        line = re.sub(r"^.*\btrain\.py", "seqenh train", line)
        if match := re.search(r"\bseqenh (\w.*)", line):
            yield shlex.split(match[1], comments=True)


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for cell_type, name in (("blood", "enhancers.bed"), ("liver", "liver.bed")):
        simulate(tmp_path, 160, cell_type)
        Path("simulated_enhancers.bed").rename(name)
    genome, rng = Path("simulated_genome.fa"), np.random.default_rng(0)
    Path("genome.fa.gz").write_bytes(gzip.compress(genome.read_bytes(), 1))
    for name, count in (("positives", 60), ("negatives", 60), ("candidates", 2)):
        write_records(Path(f"{name}.fa"), [random_dna(rng, 200) for _ in range(count)])
    base = read_records(genome)["chr1"][999]
    Path("variants.vcf").write_text(f"##fileformat=VCFv4.2\nchr1\t1000\t.\t{base}\t{base}A\n")


def test_the_examples_run(users_folder, few_motifs):
    for command, *arguments in commands("sh"):
        text = " ".join(arguments)
        if command in ("train", "cv", "compare", "transfer", "contrast", "tune"):  # kept brief
            arguments.append("database=null")
            if "cnn" in text or "model" not in text:
                arguments.append("trainer.max_epochs=2")
            if not re.search("model|init=|--config", text):
                arguments += few_motifs
        assert seqenh.run(command, *arguments).exists()
    for block in blocks("python"):
        exec(block, {})


def test_the_examples_that_need_downloads_have_valid_settings(users_folder):
    for command, *arguments in commands("bash"):
        if "--multirun" not in arguments:
            assert settings(command, *arguments)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("quick_start", "test['auroc'] > 0.8 and _[1] > _[0]"),
        ("cross_species", "__.loc['demo', 'demo_near'] > __.loc['demo', 'demo_liver']"),
        ("inflated_accuracy", "__ > 0.95 and abs(_ - 0.5) < 0.1"),
    ],
)
def test_a_notebook_shows_what_it_says(name, claim, tmp_path):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(f"bool({claim})"))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "True"
