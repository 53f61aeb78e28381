"""What the benchmarks share: where the real data is, timing, and the printed table."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

from seqenh.cli.compose import Request
from seqenh.cli.validate import settings_for

_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
open(sys.argv[1], "w").write(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(status)
"""


def real_data() -> Path:
    if "SEQENH_TEST_DATA" not in os.environ:
        sys.exit("Set SEQENH_TEST_DATA to the folder of real data; see docs/benchmarks.md.")
    return Path(os.environ["SEQENH_TEST_DATA"])


def task_overrides(task: str) -> list[str]:
    folder = real_data() / "tasks" / task
    files = {
        "positives": "train_pos",
        "negatives": "train_neg",
        "test_positives": "test_pos",
        "test_negatives": "test_neg",
    }
    return ["data=fasta", *(f"data.{key}={folder / name}.fa.gz" for key, name in files.items())]


def liver_windows() -> list[str]:
    hg19 = real_data() / "hg19"
    regions = hg19 / "enhancers/liver_villar2015.bed.gz"
    files = [f"data.genome={hg19 / 'genome.fa.gz'}", f"data.regions={regions}"]
    return ["data=bed", *files, "data.window=3000", "negatives=random"]


def cell_type_windows(cell_type: str) -> list[str]:
    hg19 = real_data() / "hg19"
    regions = hg19 / f"enhancers/{cell_type}_dnase_k27ac_distal.bed.gz"
    files = [f"data.genome={hg19 / 'genome.fa.gz'}", f"data.regions={regions}"]
    return ["data=bed", *files, "data.window=200"]


def settings(command: str, *overrides: str) -> Any:
    return settings_for(Request(command, list(overrides)))


def is_wanted(part: str, named: list[str]) -> bool:
    """With no part named on the command line, all are run."""
    return part in named or not named


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of resident memory, with the pages of mapped files


def metrics(folder: Path) -> dict:
    return json.loads((folder / "metrics.json").read_text())


def run_program(*arguments: object) -> Cost:
    """Run a program in a process of its own. Its output is shown only if it fails."""
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
        # Through a small process: a child's peak starts from the size of its parent.
        command = [sys.executable, "-S", "-c", _MEASURE, peak.name, *map(str, arguments)]
        started = time.perf_counter()
        if subprocess.call(command, stdout=output, stderr=output):
            output.seek(0)
            sys.exit(output.read()[-3000:])
        return Cost(time.perf_counter() - started, int(peak.read()) * 1024 / 1e9)


def run_command(*arguments: object) -> Cost:
    return run_program(sys.executable, "-m", "seqenh", *arguments)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    gpu = f", {torch.cuda.get_device_name()}" if torch.cuda.is_available() else ""
    processor = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    print(f"{processor}, {torch.get_num_threads()} threads{gpu}; torch {torch.__version__}\n")
    print_row(*titles)
    print_row(*["---"] * len(titles))
