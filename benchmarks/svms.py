"""The SVMs: gkm-SVM against gkmsvm-lite, its growth with the data, and Chen's largest case.

Name parts after the command (peer, growth, largest) to run only those.
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

from common import (
    is_wanted,
    metrics,
    print_header,
    print_row,
    real_data,
    run_command,
    seconds,
    settings,
    task_overrides,
)
from inputs import write_genome, write_regions

from seqenh.training.fit import fit, prepare_for
from seqenh.training.fitted import Job

PATIENCE = 30  # the peer is stopped at this many times our time
ALL_ROWS = ["split.val=0", "split.test=0", "database=null"]


def our_seconds(task: str, folder: Path) -> float:
    """Reading the files and fitting."""
    files = task_overrides(task)[:3]
    own = settings("train", *files, "model=gkm_svm", *ALL_ROWS, f"cache={folder}")
    return seconds(lambda: fit(prepare_for(own), own, Job()))


def their_seconds(task: str, folder: Path, limit: float, lines: int | None = None) -> float | None:
    for side in ("pos", "neg"):
        text = gzip.decompress((real_data() / "tasks" / task / f"train_{side}.fa.gz").read_bytes())
        (folder / f"{side}.fa").write_bytes(b">".join(text.split(b">")[:lines]))
    command = [Path(sys.executable).with_name("gkmsvm"), "train", "-p", "pos.fa", "-n", "neg.fa"]
    try:
        return seconds(
            lambda: subprocess.run(
                [*command, "-o", "m.npz"],
                cwd=folder,
                timeout=limit,
                check=True,
                capture_output=True,
            )
        )
    except subprocess.TimeoutExpired:
        return None


def peer(folder: Path) -> None:
    our_seconds("k562", folder / "warm")
    # On ten records, the peer's command does nothing but start and compile.
    start = min(their_seconds("k562", folder, 600, 11) for _ in range(2))
    print_header("task", "seqenh (s)", "gkmsvm-lite (s)", "ratio")
    for task in ("k562", "hepg2", "liver"):
        ours = our_seconds(task, folder)
        theirs = their_seconds(task, folder, start + PATIENCE * ours)
        if theirs is None:
            print_row(task, f"{ours:.1f}", f"stopped at {PATIENCE * ours:.0f}", f"over {PATIENCE}x")
        else:
            print_row(
                task, f"{ours:.1f}", f"{theirs - start:.1f}", f"{(theirs - start) / ours:.1f}x"
            )


def timed_run(title: str, folder: Path, *overrides: str) -> None:
    out = Path(tempfile.mkdtemp(dir=folder))
    cost = run_command("train", "data=bed", *overrides, *ALL_ROWS, f"out={out}")
    facts = metrics(out)["training"]
    rows = len((out / "dataset.tsv").read_text().splitlines()) - 1
    steps = f"{facts['steps']}{'' if facts['converged'] else ', not converged'}"
    print_row(title, f"{rows:,}", f"{cost.seconds:.0f}", f"{cost.gigabytes:.2f}", steps)


def growth(folder: Path) -> None:
    """Windows end to end along the real genome. Every second one is called a positive."""
    starts = [("chr20", at) for at in range(60_000, 62_900_000, 3000)]
    starts += [("chrX", at) for at in range(60_000, 69_990_000, 3000)]
    print_header("model", "rows", "whole command (s)", "peak GB", "solver steps")
    for count in (4100, 41_500):
        for name, own in (("a", starts[:count:2]), ("b", starts[1:count:2])):
            (folder / name).write_text("".join(f"{c}\t{at}\t{at + 3000}\n" for c, at in own))
        files = [f"data.genome={real_data() / 'hg19/genome.fa.gz'}", f"data.regions={folder / 'a'}"]
        files += ["negatives=regions", f"negatives.regions={folder / 'b'}"]
        timed_run("gkm_svm", folder, *files, "model=gkm_svm")


def largest(folder: Path) -> None:
    genome = folder / "genome.fa.gz"
    regions = write_regions(folder / "large.bed", write_genome(genome, 2_000_000_000), 29_100, 2990)
    files = [f"data.genome={genome}", f"data.regions={regions}", f"cache={folder}"]
    print_header("model", "rows", "whole command (s)", "peak GB", "solver steps")
    timed_run("spectrum_svm", folder, *files, "experiment=chen2018_svm")


def main() -> None:
    for part in (peer, growth, largest):
        if is_wanted(part.__name__, sys.argv[1:]):
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
