import os
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import SMALL_DEMO, fasta, random_dna
from hypothesis import settings

import seqenh
from seqenh.data.simulate import simulate
from seqenh.io.meme import Motif, write_meme

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEQENH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return torch.device(request.param)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("no GPU")


@pytest.fixture(scope="session")
def real_data():
    if "SEQENH_TEST_DATA" not in os.environ:
        pytest.skip("SEQENH_TEST_DATA is not set")
    return Path(os.environ["SEQENH_TEST_DATA"])


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """The paths of a small simulated genome and its enhancers."""
    folder = tmp_path_factory.mktemp("simulated")
    simulate(folder, 320)
    return folder / "simulated_genome.fa", folder / "simulated_enhancers.bed"


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A finished run of the CNN on the small demo, with its motifs left unmatched."""
    out = tmp_path_factory.mktemp("runs") / "demo"
    arguments = ["model=cnn", "trainer.max_epochs=12", "database=null", f"out={out}"]
    return seqenh.run("train", *SMALL_DEMO, *arguments)


@pytest.fixture(scope="session")
def noise(tmp_path_factory):
    """Classes that differ in letter case and in nothing else."""
    rng = np.random.default_rng(0)
    texts = [random_dna(rng, 80) for _ in range(2000)]
    lower = [text.lower() for text in texts[1000:]]
    return [*fasta(tmp_path_factory.mktemp("noise"), texts[:1000], lower), "split.test=0.5"]


@pytest.fixture(scope="session")
def few_motifs(tmp_path_factory):
    """The default model with a small scan, which knows GATA but neither AP-1 nor ETS."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("known") / "few.meme"
    motifs = [Motif(f"m{i}", f"F{i}", rng.dirichlet([0.2] * 4, 5 + i).T, 20) for i in range(20)]
    gata = 0.01 + 0.96 * np.eye(4)[:, ["ACGT".index(base) for base in "AGATAAGA"]]
    write_meme(path, [*motifs, Motif("m20", "GATA", gata, 20)])
    return [f"model.scan.motifs={path}", "model.scan.longest_word=3"]


@pytest.fixture(scope="session")
def default_run(tmp_path_factory, few_motifs):
    out = tmp_path_factory.mktemp("runs") / "default"
    arguments = ["trainer.max_epochs=10", "database=null", f"out={out}"]
    return seqenh.run("train", *SMALL_DEMO, *few_motifs, *arguments)


@pytest.fixture(scope="session")
def svm_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "svm"
    arguments = ["model=gkm_svm", "model.l=8", "model.k=6", "model.d=2", "database=null"]
    return seqenh.run("train", *SMALL_DEMO, *arguments, f"out={out}")
