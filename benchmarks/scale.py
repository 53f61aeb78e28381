"""Every command at a usual size and at ten times that, on a simulated 3 Gb genome.

    python benchmarks/scale.py FOLDER [commands] [limits] [negatives] [tables] [disk]

FOLDER keeps the genome and needs 15 GB. Name parts after it to run only those.
"""

import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from common import (
    is_wanted,
    metrics,
    print_header,
    print_row,
    run_command,
    run_program,
    seconds,
    settings,
)
from inputs import write_genome, write_regions, write_vcf
from scipy.stats import ks_2samp

from seqenh.io.genome import open_genome

GENOME_BASES = 3_000_000_000
# The call is timed once its libraries are loaded, as in a notebook; the process as a whole is the
# command.
_CALL = """
import importlib, sys, time, seqenh
importlib.import_module(f"seqenh.workflows.{sys.argv[2]}")
started = time.perf_counter()
seqenh.run(*sys.argv[2:])
open(sys.argv[1], "w").write(str(time.perf_counter() - started))
"""
_WITH_LITTLE_MEMORY = """
import resource, sys, seqenh
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
seqenh.run(*sys.argv[2:])
"""


class Ground:
    def __init__(self, folder: Path) -> None:
        self.cache, self.work, path = folder / "cache", folder / "work", folder / "genome.fa.gz"
        for stale in (self.work, self.cache / "prepared"):
            shutil.rmtree(stale, ignore_errors=True)
        self.work.mkdir(parents=True)
        self.lengths, started = write_genome(path, GENOME_BASES), time.perf_counter()
        self.genome = open_genome(path, self.cache)
        print(f"Opening the genome (slow only once): {time.perf_counter() - started:.0f} s\n")

    def regions(self, count: int, width: int, site: int | None = None) -> Path:
        path = self.work / f"regions_{count}_{width}_{site}.bed"
        return write_regions(path, self.lengths, count, width, site)

    def data(self, count: int, width: int, site: int | None = None) -> list[str]:
        regions = self.regions(count, width, site)
        return ["data=bed", f"data.regions={regions}", *self.shared]

    @property
    def shared(self) -> list[str]:
        return [f"data.genome={self.genome.path}", f"cache={self.cache}"]


def _feature_files(folder: Path, rows: int) -> list[str]:
    rng, files = np.random.default_rng(0), []
    for split, count in (("train", rows), ("test", rows // 5)):
        labels = np.arange(count) % 2
        tables = {"features": rng.random((count, 800)), "labels": np.c_[labels, 1 - labels]}
        for kind, table in tables.items():
            np.savetxt(folder / f"{split}.{kind}", table, "%.3g", "\t")
            files.append(f"{split}_{kind}={folder / split}.{kind}")
    return [*files, "layout=k_major"]


def _jobs(ground: Ground, times: int) -> dict[str, list[object]]:
    """Later jobs use the folders of earlier ones. Each title gives the usual size."""
    out, count, cache = ground.work / f"x{times}", 2000 * times, f"cache={ground.cache}"
    out.mkdir()
    data, other = ground.data(count, 200, 0), ground.data(count, 200, 1)
    sets = [f"datasets=[{ground.regions(count, 200, 0)},{ground.regions(count, 200, 1)}]"]
    sets += [*ground.shared, "model=spectrum_svm"]
    run, genome = f"run={out / 'train'}", f"genome={ground.genome.path}"
    (out / "span.txt").write_text(f"chr1\t0\t{2_000_000 * times}\n")
    positions = 2000 + 997 * np.arange(10_000 * times)
    vcf = write_vcf(out / "sites.vcf", ground.genome, "chr1", positions)
    brief = ["trainer.max_epochs=3", "database=null"]
    return {
        "prepare, 2,000 regions": data,
        "train, the same": data,
        "cv, spectrum_svm, 3 folds": [*data, "model=spectrum_svm", "folds=3"],
        "compare, cnn (3 epochs) and gkm_svm": ["models=[cnn,gkm_svm]", *data, *brief],
        "transfer, spectrum_svm, 2 sets": sets,
        "contrast, the same": sets,
        "evaluate, 2,000 regions": [run, *other],
        "tune, cnn, 3 trials of 3 epochs": [*data, "model=cnn", "search.trials=3", *brief],
        "motifs": [run, cache],
        "sharing, 2 runs": [f"runs={out / 'transfer'}", cache],
        "predict, 10,000 regions": [run, f"input={ground.regions(5 * count, 200)}", genome, cache],
        "scan, 2 Mb": [run, f"regions={out / 'span.txt'}", genome, cache],
        "variants, 10,000": [run, f"vcf={vcf}", genome, cache],
        "explain, 20 regions": [run, f"input={ground.regions(20 * times, 200)}", genome, cache],
        "export": [run],
        "train_features, 2,000 rows, 3 epochs": [*_feature_files(out, count), brief[0]],
    }


def commands(ground: Ground) -> None:
    sizes, clock = {times: _jobs(ground, times) for times in (1, 10)}, ground.work / "seconds"
    columns = ["command (s)", "call (s)", "peak GB"]
    print_header("job", *columns, *(f"10x: {title}" for title in columns), "growth of the call")
    for title in sizes[1]:
        name, cells, calls = title.split(",")[0], [], []
        for times, jobs in sizes.items():
            out = f"out={ground.work / f'x{times}' / name}"
            cost = run_program(sys.executable, "-c", _CALL, clock, name, *jobs[title], out)
            calls.append(float(clock.read_text()))
            cells += [f"{cost.seconds:.1f}", f"{calls[-1]:.1f}", f"{cost.gigabytes:.2f}"]
        print_row(title, *cells, f"{calls[1] / calls[0]:.1f}x")
    for arguments in (["--help"], ["train", "--help"], ["train", "modle=cnn"]):
        line = " ".join([sys.executable, "-m", "seqenh", *arguments])
        taken = min(run_program("sh", "-c", f"{line}; true").seconds for _ in range(3))
        print(f"seqenh {' '.join(arguments)}: {taken:.2f} s")


def limits(ground: Ground) -> None:
    cases = {
        "30,000 regions of 3 kb, ten GC- and repeat-matched negatives each": [
            *ground.data(30_000, 3000),
            "negatives=gc_repeat",
            "negatives.ratio=10",
        ],
        "800,000 peaks of 500 bp, one GC-matched negative each": ground.data(800_000, 500),
    }
    print_header("prepare", "rows", "seconds", "peak GB")
    for title, data in cases.items():
        out = ground.work / "limit"
        cost = run_command("prepare", *data, f"out={out}")
        rows = len(pd.read_csv(out / "dataset.tsv", sep="\t", usecols=["label"]))
        print_row(title, f"{rows:,}", f"{cost.seconds:.0f}", f"{cost.gigabytes:.2f}")
        shutil.rmtree(out)


def negatives(ground: Ground) -> None:
    """From regions to the coordinates of their negatives, on an unpacked genome."""
    from tangermeme.match import extract_matching_loci

    from seqenh.data.negatives import Ground as Room
    from seqenh.data.negatives import draw_windows
    from seqenh.io.regions import read_regions

    genome, text = ground.genome, next(ground.cache.glob("genomes/*/genome.fa"))
    shutil.copy(text.with_suffix(".fai"), f"{text}.fai")
    matching, found = settings("prepare").negatives, {}

    def gc_of(spans: pd.DataFrame) -> np.ndarray:
        return genome.fetch(spans).composition().gc

    def ours(path: Path, width: int) -> pd.DataFrame:
        spans = read_regions(path)
        wanted = spans.assign(gc=gc_of(spans), length=width, repeat=0.0, split="", group=0, id=0)
        room, counts = Room(genome, spans, False, None), np.ones(len(spans), int)
        return draw_windows(wanted, counts, room, matching, np.random.default_rng(0))

    def theirs(path: Path, width: int) -> pd.DataFrame:
        return extract_matching_loci(str(path), str(text), width, width, random_state=0, n_jobs=-1)

    gaps = ["GC mismatch (KS), seqenh", "tangermeme"]
    print_header("regions", "seqenh (s)", "tangermeme (s)", "ratio", *gaps)
    for side in (ours, theirs):  # compiles
        side(write_regions(ground.work / "few.bed", {"chr24": 1_000_000}, 10, 500), 500)
    for count, width in ((30_000, 3000), (30_000, 200), (300_000, 500)):
        path = ground.regions(count, width)
        times = [
            seconds(lambda side=side, p=path, w=width: found.update({side: side(p, w)}))
            for side in (ours, theirs)
        ]
        wanted = gc_of(read_regions(path))
        distances = [f"{ks_2samp(wanted, gc_of(own)).statistic:.4f}" for own in found.values()]
        ratio = f"{times[1] / times[0]:.1f}x"
        print_row(f"{count:,} of {width:,} bp", *(f"{t:.1f}" for t in times), ratio, *distances)


def tables(ground: Ground) -> None:
    import torch

    from seqenh.training.encoders import fit_encoder
    from seqenh.training.fit import fit, prepare_for
    from seqenh.training.fitted import Job

    chosen = ["features=fold_change", "split.val=0", "split.test=0", "trainer.max_epochs=1"]
    data = ground.data(50_000, 200)
    print_header("100,000 windows", "tables and features (s)", "one epoch (s)")
    for model in ("cnn", "seqenhdl_cnn"):
        own = settings("train", *data, *chosen, f"model={model}")
        prepared, started = prepare_for(own), time.perf_counter()
        encoder, folds = fit_encoder(prepared, own)
        codes = torch.from_numpy(prepared.dataset.sequences.codes).view(-1, 200)
        for part in zip(codes.split(512), torch.from_numpy(folds).split(512), strict=False):
            encoder(*part)
        taken = time.perf_counter() - started
        rate = fit(prepared, own, Job()).history[0]["train/sequences_per_second"]
        print_row(model, f"{taken:.1f}", f"{len(prepared.dataset) / rate:.1f}")


def disk(ground: Ground) -> None:
    """Train with less memory to allocate than the bases alone would take."""
    limit, out = 2_500_000_000, ground.work / "disk"
    data = [*ground.data(100_000, 3000), "negatives=shuffle", "negatives.ratio=9"]
    brief = ["model=cnn", "model.filters=16", "trainer.max_epochs=1", "database=null"]
    brief += ["model.averaging=0", "split.val=0.02", "split.test=0.02", f"out={out}"]
    cost = run_program(sys.executable, "-c", _WITH_LITTLE_MEMORY, limit, "train", *data, *brief)
    area = metrics(out)["test"]["auroc"]
    print(f"3 GB of bases in {limit / 1e9} GB: {cost.seconds:.0f} s, test auROC {area:.3f}")


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    ground = Ground(Path(sys.argv[1]).absolute())
    for part in (commands, limits, negatives, tables, disk):
        if is_wanted(part.__name__, sys.argv[2:]):
            part(ground)


if __name__ == "__main__":
    main()
