"""What the benchmarks share: where the real data is, timing, and the printed table."""

import os
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from seqenh.cli.compose import Request
from seqenh.cli.validate import settings_for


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


def settings(command: str, *overrides: str) -> Any:
    return settings_for(Request(command, list(overrides)))


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    gpu = f", {torch.cuda.get_device_name()}" if torch.cuda.is_available() else ""
    processor = torch.cpu.get_capabilities().get("cpu_name", platform.machine())
    print(f"{processor}, {torch.get_num_threads()} threads{gpu}; torch {torch.__version__}\n")
    print_row(*titles)
    print_row(*["---"] * len(titles))
