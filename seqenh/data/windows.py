"""From a region file to windows of sequence."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset, described, dropped_rows
from seqenh.data.intervals import overlaps
from seqenh.errors import InputError
from seqenh.io.annotations import read_exons_or_regions
from seqenh.io.contigs import Placed, check_assembly, placement_faults, rename_to_genome
from seqenh.io.genome import Genome
from seqenh.io.regions import NO_SUMMIT, coordinate_names
from seqenh.settings.base import MAX_WINDOW
from seqenh.settings.data import Windowing

GAP = 10  # a run of this many unknown bases is an assembly gap; fewer are just ambiguous calls
SPAN = ["chrom", "start", "end"]
_AUTO_WINDOW_RANGE = (100, 10_000)


def place_regions(regions: pd.DataFrame, genome: Genome, path: Path) -> Placed:
    """A file's regions under the genome's names and in its order, whatever the file's order."""
    placed = rename_to_genome(regions, genome, path)
    check_assembly(placed.regions, genome, path)
    regions = placed.regions.assign(file=path.name)
    names = regions["name"]
    regions["name"] = names.mask(names.isin(["", "."]))
    return replace(placed, regions=regions.iloc[genome_order(regions, genome, "summit")])


def genome_order(spans: pd.DataFrame, genome: Genome, *tie_breaks: str) -> np.ndarray:
    ranks = pd.Index(list(genome.lengths)).get_indexer(spans["chrom"])
    keys = [spans[column].to_numpy(np.int64) for column in (*tie_breaks, "end", "start")]
    return np.lexsort([*keys, ranks])


def load_spans(
    paths: Sequence[Path | str],
    genome: Genome,
    read: Callable[[Path], pd.DataFrame] = read_exons_or_regions,
) -> pd.DataFrame:
    """The pooled spans of files that mark what to keep away from."""
    tables = [rename_to_genome(read(path), genome, path).regions[SPAN] for path in map(Path, paths)]
    return pd.concat(tables) if tables else pd.DataFrame(columns=SPAN)


def resolve_window(regions: pd.DataFrame, settings: Windowing) -> int | None:
    if settings.window != "auto":
        return settings.window
    return int(np.clip((regions["end"] - regions["start"]).median(), *_AUTO_WINDOW_RANGE))


def centred(regions: pd.DataFrame, window: int) -> pd.DataFrame:
    """Windows around each region's summit, or its middle where it has none."""
    middles = (regions["start"] + regions["end"]) // 2
    starts = regions["summit"].where(regions["summit"] != NO_SUMMIT, middles) - window // 2
    return regions.assign(start=starts, end=starts + window)


def tiled(regions: pd.DataFrame, window: int) -> pd.DataFrame:
    """Windows end to end from each region's start; the last may run past the region's end."""
    counts = np.maximum(-((regions["start"] - regions["end"]).to_numpy() // window), 1)
    tiles = regions.iloc[np.repeat(np.arange(len(regions)), counts)]
    steps = np.arange(len(tiles)) - np.repeat(np.cumsum(counts) - counts, counts)
    starts = tiles["start"].to_numpy() + steps * window
    return tiles.assign(start=starts, end=starts + window)


def cut_windows(
    regions: pd.DataFrame,
    genome: Genome,
    settings: Windowing,
    *,
    window: int | None,
    excluded: pd.DataFrame,
) -> Dataset:
    """The usable windows of some regions. `source_start` and `source_end` keep the region."""
    windows = regions.assign(source_start=regions["start"], source_end=regions["end"])
    if window is not None:
        windows = (tiled if settings.tile else centred)(windows, window)
    windows = windows.reset_index(drop=True)
    windows["start"] -= settings.flank
    windows["end"] += settings.flank

    lengths = windows["end"] - windows["start"]
    faults = placement_faults(windows, genome)
    for reason, found in {
        "empty region": lengths == 0,
        f"longer than {MAX_WINDOW:,} bases": lengths > MAX_WINDOW + 2 * settings.flank,
        "repeats an earlier window": windows.duplicated(SPAN),
        "overlaps an excluded region": overlaps(windows, excluded),
    }.items():
        faults[np.asarray(found) & (faults == "")] = reason
    usable = faults == ""

    dataset = described(windows[usable], genome.fetch(windows[usable]), soft_masked=True)
    dataset = replace(dataset, dropped=dropped_rows(windows[~usable], faults[~usable]))
    table = dataset.table
    in_gap = (table["longest_unknown_run"] >= GAP) | (table["known"] == 0)
    dataset = dataset.drop(in_gap, "in an assembly gap")
    if settings.mask_repeats:
        dataset = dataset.drop(dataset.table["repeat"] > 0, "overlaps a repeat")
    if not len(dataset):
        file = regions["file"].iloc[0]
        raise InputError(
            f"{file}: no region is left of {len(regions):,} ({dataset.why_dropped()})."
        )
    names = dataset.table["name"]
    if names.is_unique and names.notna().all():
        return dataset
    return dataset.assign(name=coordinate_names(dataset.table))
