"""Negatives drawn from the genome for a set of positives."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seqenh.data.chromosome import Chromosome, block_all, load_chromosome
from seqenh.data.dataset import Dataset, described
from seqenh.data.groups import footprints
from seqenh.data.sampler import NOT_FOUND, Requests, find_flanking, find_matched
from seqenh.data.windows import genome_order
from seqenh.errors import InputError
from seqenh.io.genome import Genome
from seqenh.io.regions import coordinate_names
from seqenh.settings.data import FlankNegatives, GenomicNegatives
from seqenh.threads import in_threads

_SHARE_OF_POSITIVES_KEPT = 0.85  # the ratio is lowered rather than lose more than the rest


@dataclass(frozen=True)
class Ground:
    """Where negatives may lie."""

    genome: Genome
    avoid: pd.DataFrame  # chrom, start, end
    avoid_repeats: bool
    territory: pd.DataFrame | None  # each split's spans; None for whole chromosomes


def counts_for_ratio(positives: int, ratio: float, rng: np.random.Generator) -> np.ndarray:
    """How many negatives each positive gets: whole numbers whose mean is `ratio`."""
    return rng.permutation(np.diff(np.round(np.arange(positives + 1) * ratio))).astype(np.int64)


def negatives_for(positives: pd.DataFrame) -> pd.DataFrame:
    """The columns that a drawn negative inherits, one row for each row of `positives`."""
    return pd.DataFrame(
        {
            "label": 0,
            "split": positives["split"].to_numpy(),
            "group": positives["group"].to_numpy(),
            "drawn_for": positives["id"].to_numpy(),
        }
    )


def _find(
    chromosome: Chromosome,
    spans: np.ndarray,
    wanted: pd.DataFrame,
    settings: GenomicNegatives | FlankNegatives,
    rng: np.random.Generator,
) -> np.ndarray:
    lengths = wanted["length"].to_numpy(np.int64, copy=True)
    if isinstance(settings, FlankNegatives):
        enhancers = np.array(footprints(wanted)[["start", "end"]], np.int64, order="C")
        return find_flanking(chromosome, spans, enhancers, lengths, settings.reach, rng)
    gc, repeat = (wanted[column].to_numpy(float, copy=True) for column in ("gc", "repeat"))
    gc_tolerance, repeat_tolerance = (
        1.0 if value is None else value
        for value in (settings.gc_tolerance, settings.repeat_tolerance)
    )
    gc_bin = gc // max(gc_tolerance / 2, 1e-3)
    repeat_bin = repeat // max(repeat_tolerance, 1e-2)
    kinds = pd.factorize((np.round(4 * np.log2(lengths)) * 2000 + gc_bin) * 200 + repeat_bin)[0]
    requests = Requests(lengths, gc, repeat, kinds)
    return find_matched(chromosome, spans, requests, (gc_tolerance, repeat_tolerance), rng)


def _clipped(spans: pd.DataFrame, length: int) -> np.ndarray:
    ordered = spans.sort_values("start")[["start", "end"]]
    return np.array(ordered, np.int64, order="C").clip(0, length)


def draw_windows(
    positives: pd.DataFrame,
    counts: np.ndarray,
    ground: Ground,
    settings: GenomicNegatives | FlankNegatives,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Up to `counts` windows for each positive, on its chromosome and in its split's territory."""
    parents = np.repeat(np.arange(len(positives)), counts)
    turns = np.arange(len(parents)) - np.repeat(np.cumsum(counts) - counts, counts)
    # Every positive gets a first window before any gets a second.
    wanted = positives.iloc[parents[np.argsort(turns + rng.random(len(parents)))]]
    wanted = wanted.reset_index(drop=True)
    starts = np.full(len(wanted), NOT_FOUND)

    avoid = ground.avoid.groupby("chrom").indices
    zones = {} if ground.territory is None else ground.territory.groupby(["chrom", "split"]).indices
    by_chrom = wanted.groupby("chrom").indices

    def draw_on(chrom: str, own_rng: np.random.Generator) -> None:
        on_chrom = wanted.iloc[by_chrom[chrom]]
        chromosome = load_chromosome(ground.genome, chrom, block_repeats=ground.avoid_repeats)
        length = chromosome.length
        block_all(chromosome.blocked, _clipped(ground.avoid.iloc[avoid.get(chrom, [])], length))
        if ground.territory is None:
            areas = [(np.array([[0, length]]), on_chrom)]
        else:
            areas = [
                (_clipped(ground.territory.iloc[zones[chrom, split]], length), rows)
                for split, rows in on_chrom.groupby("split")
            ]
        for spans, rows in areas:
            starts[rows.index] = _find(chromosome, spans, rows, settings, own_rng)

    cases = zip(sorted(by_chrom), rng.spawn(len(by_chrom)), strict=True)
    in_threads(draw_on, cases, "drawing negatives")

    windows = negatives_for(wanted).assign(
        chrom=wanted["chrom"], start=starts, end=starts + wanted["length"]
    )
    return windows[starts != NOT_FOUND]


def fetch_windows(windows: pd.DataFrame, genome: Genome) -> Dataset:
    windows = windows.iloc[genome_order(windows, genome)]
    named = windows.assign(name=coordinate_names(windows))
    return described(named, genome.fetch(windows), soft_masked=True)


def with_genomic_negatives(
    positives: Dataset,
    ground: Ground,
    settings: GenomicNegatives | FlankNegatives,
    rng: np.random.Generator,
) -> Dataset:
    """The positives and their negatives, matched even if the genome runs short.

    Were the hard positives left with fewer negatives than the easy ones, what makes them hard
    (GC, length) would predict the label. So they are dropped, or the ratio is lowered for all.
    """
    counts = counts_for_ratio(len(positives), settings.ratio, rng)
    windows = draw_windows(positives.table, counts, ground, settings, rng)
    owners = pd.Index(positives.table["id"]).get_indexer(windows["drawn_for"])
    found = np.bincount(owners, minlength=len(positives))

    quota = int(counts.max())
    while quota > 1 and (found >= np.minimum(counts, quota)).mean() < _SHARE_OF_POSITIVES_KEPT:
        quota -= 1
    served = found >= np.minimum(counts, quota)
    kept = served[owners] & (windows.groupby("drawn_for").cumcount() < quota).to_numpy()
    if not kept.any():
        raise InputError(
            f"the genome has no room for {settings.kind} negatives for any of the "
            f"{len(positives):,} positives. Use a shorter window or another kind of negatives."
        )
    positives = positives.drop(~served, "too few matching negatives left in the genome")
    if kept.sum() < counts.sum():
        positives = positives.noting(
            f"The genome could match only {len(windows):,} of the {counts.sum():,} negatives "
            f"asked for. To keep the classes matched, {len(positives):,} of {len(served):,} "
            f"positives are used, with {kept.sum() / len(positives):.3g} negatives each."
        )
    return Dataset.join([positives, fetch_windows(windows[kept], ground.genome)])
