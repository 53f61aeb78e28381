"""Trained models at work on real data: scans, prediction and mutagenesis, and variant effects.

Name parts after the command (peers, scans, biology) to run only those.
"""

import re
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pybigtools
import torch
from common import (
    cell_type_windows,
    is_wanted,
    liver_windows,
    print_header,
    print_row,
    real_data,
    run_command,
    seconds,
    settings,
)
from inputs import write_vcf
from tangermeme.predict import predict
from tangermeme.saturation_mutagenesis import saturation_mutagenesis

import seqenh
from seqenh.analysis.mutagenesis import mutant_values
from seqenh.analysis.sliding import sliding_values, windows_along
from seqenh.data.dataset import Dataset
from seqenh.evaluation.metrics import auroc
from seqenh.features.onehot import one_hot
from seqenh.io.genome import Genome, open_genome

CHR20 = 63_025_520


def real_genome() -> Genome:
    return open_genome(real_data() / "hg19/genome.fa.gz", settings("train").cache)


def trained(folder: Path, name: str) -> Path:
    out, quick = folder / name, ["database=null"]
    if name == "chen2018_cnn":
        data = [*liver_windows(), "trainer.max_epochs=1"]
    else:
        data = cell_type_windows("K562")
    if not out.exists():
        run_command("train", *data, f"model={name}", *quick, f"out={out}")
    return out


def show_race(job: str, ours, theirs) -> None:
    results: list[np.ndarray] = []
    ours()  # compiles
    times = [seconds(lambda side=side: results.append(side())) for side in (ours, theirs)]
    gap = np.abs(results[0].ravel() - results[1].ravel()).max()
    print_row(job, *(f"{each:.2f}" for each in times), f"{times[1] / times[0]:.1f}x", f"{gap:.0e}")


def peers(folder: Path) -> None:
    model = seqenh.load(trained(folder, "chen2018_cnn"), device="cpu")
    codes = real_genome().read("chr20", 10_000_000, 13_000_000) & 7
    plain = model.network.eval()
    dna = one_hot(torch.from_numpy(codes).view(-1, 3000)).contiguous()
    print_header("job, 3 kb CNN", "seqenh (s)", "the other (s)", "ratio", "largest difference")
    show_race(
        "scan of 300 kb at stride 64, against our own predict",
        lambda: sliding_values(model, codes[:300_000], 64),
        lambda: model.values(windows_along(codes[:300_000], 3000, 64)),
    )
    show_race(
        "predict 1,000 windows, against tangermeme",
        lambda: model.values(windows_along(codes, 3000, 3000)),
        lambda: predict(plain, dna, device="cpu").numpy(),
    )
    with warnings.catch_warnings(action="error"):  # it warns if it leaves its fast path
        show_race(
            "mutagenesis of 8 windows, against tangermeme's fast path",
            lambda: np.array(
                [mutant_values(model, w)[..., 0].T for w in codes.reshape(-1, 3000)[:8]]
            ),
            lambda: saturation_mutagenesis(plain, dna[:8], raw_outputs=True, device="cpu")[
                1
            ].numpy(),
        )


def scanned(folder: Path, name: str) -> Path:
    (folder / "chr20.txt").write_text(f"chr20\t0\t{CHR20}\n")
    out, stride = folder / f"{name}.bw", ["stride=64"] * (name == "chen2018_cnn")
    if not out.exists():
        where = [f"genome={real_genome().path}", f"regions={folder / 'chr20.txt'}", *stride]
        cost = run_command("scan", f"run={trained(folder, name)}", *where, f"out={out}")
        rate = CHR20 / 1e6 / cost.seconds
        print_row(name, f"{cost.seconds:.0f}", f"{rate:.2f}", f"{cost.gigabytes:.2f}")
    return out


def scans(folder: Path) -> None:
    print_header("model", "scan of chr20, whole command (s)", "Mb/s", "peak GB")
    for name in ("chen2018_cnn", "cnn", "ensemble", "gkm_svm"):
        scanned(folder, name)


def biology(folder: Path) -> None:
    run, genome = trained(folder, "ensemble"), real_genome()
    rows = Dataset.from_archive(run).part("test")
    rows = rows.take((rows.labels == 1) & (rows.table["chrom"] == "chr20").to_numpy(bool))
    starts = rows.table["start"].to_numpy(np.int64)
    with pybigtools.open(str(scanned(folder, "ensemble"))) as handle:
        track = handle.values("chr20", 0, CHR20, fillna=np.nan)
    own, rest = track[starts + 100], track[::97]
    own, rest = own[~np.isnan(own)], rest[~np.isnan(rest)]
    area = auroc(np.repeat([1, 0], [len(own), len(rest)]), np.append(own, rest))
    print(
        f"\n{len(own)} held-out regions: median score {np.median(own):.3f} against "
        f"{np.median(rest):.3f} for the track; auROC {area:.3f}; "
        f"{(own > np.quantile(rest, 0.99)).mean():.0%} pass its top 1%."
    )
    sites = [
        start + match.start() + 2
        for start, text in zip(starts, rows.sequences.texts(), strict=True)
        for match in re.finditer("[AT]GATA[AG]|[CT]TATC[AT]", text)
    ]
    anywhere = np.repeat(starts, 10) + np.random.default_rng(0).integers(200, size=10 * len(starts))
    for title, positions in (("in GATA sites", np.array(sites)), ("at random", anywhere)):
        vcf, out = write_vcf(folder / "v.vcf", genome, "chr20", positions), folder / "v.tsv"
        seqenh.run("variants", f"run={run}", f"vcf={vcf}", f"genome={genome.path}", f"out={out}")
        deltas = pd.read_csv(out, sep="\t")["delta"]
        print(
            f"{len(deltas):,} variants {title}: mean delta {deltas.mean():+.3f}; "
            f"{(deltas < 0).mean():.0%} lower the score."
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in (peers, scans, biology):
            if is_wanted(part.__name__, sys.argv[1:]):
                part(Path(folder))


if __name__ == "__main__":
    main()
