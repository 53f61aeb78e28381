import os
from pathlib import Path

import pytest
import torch
from helpers import SMALL_DEMO
from hypothesis import settings

import seqenh
from seqenh.data.simulate import simulate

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
