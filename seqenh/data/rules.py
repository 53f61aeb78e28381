"""The steps that pick enhancers from published peaks and segmentations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.dataset import dropped_rows
from seqenh.data.intervals import clusters, hulls, overlaps
from seqenh.data.windows import SPAN, genome_order, load_spans, place_regions
from seqenh.errors import InputError, examples
from seqenh.io.annotations import (
    NO_ORTHOLOGUE,
    read_orthologues,
    read_starts_or_regions,
    read_vista,
)
from seqenh.io.genome import Genome
from seqenh.io.regions import NO_SUMMIT, read_regions
from seqenh.settings.data import RegionData


@dataclass(frozen=True)
class Picked:
    regions: pd.DataFrame
    dropped: pd.DataFrame
    active: pd.DataFrame  # all that may be an enhancer, picked or not; no negative may touch it
    notes: list[str]


def _in_states(regions: pd.DataFrame, states: list[str], path: Path) -> pd.DataFrame:
    """A state such as 4_Strong_Enhancer also answers to 4 and to Strong_Enhancer."""
    spellings = {name: {name, *name.split("_", 1)} for name in regions["name"].unique()}
    if unknown := set(states).difference(*spellings.values()):
        raise InputError(
            f"{path} has no state {examples(sorted(unknown))} in its fourth column, only "
            f"{examples(sorted(spellings), 30)}."
        )
    return regions[
        regions["name"].isin([name for name, own in spellings.items() if own & {*states}])
    ]


def _read(path: Path, data: RegionData, notes: list[str]) -> pd.DataFrame:
    regions = read_vista(path, data.vista_tissue) if data.vista_tissue else read_regions(path)
    kept = regions[: data.first_rows]
    if data.states:
        kept = _in_states(kept, data.states, path)
    if len(kept) < len(regions):
        notes.append(f"{len(kept):,} of the {len(regions):,} rows of {path.name} are selected.")
    return kept


def _merged(regions: pd.DataFrame, genome: Genome) -> pd.DataFrame:
    numbers = clusters(regions)
    origins = regions.groupby(numbers)[["file", "line"]].first()
    merged = hulls(regions, numbers).join(origins).assign(name=None, summit=NO_SUMMIT)
    return merged.iloc[genome_order(merged, genome)]


def _with_orthologues(path: Path, species: list[str]) -> pd.DataFrame:
    spans, cells = read_orthologues(path)
    others = cells.iloc[:, 1:]  # the first is the peak's own id
    if spans is None or others.empty:
        raise InputError(
            f"{path} needs the columns chrom, start, end, id, and one for each species."
        )
    if unknown := set(species) - set(others):
        raise InputError(f"{path} has no column {examples(unknown)}, only {examples(others, 30)}.")
    return spans[~others[species or list(others)].isin(NO_ORTHOLOGUE).all(axis=1)]


def pick_regions(data: RegionData, genome: Genome) -> Picked:
    notes: list[str] = []
    files = [
        place_regions(_read(path, data, notes), genome, path) for path in map(Path, data.regions)
    ]
    notes += [placed.note for placed in files if placed.note]
    regions = pd.concat([placed.regions for placed in files], ignore_index=True)
    if len(files) > 1:
        rows, regions = len(regions), _merged(regions, genome)
        notes.append(
            f"The {rows:,} rows of {len(files)} files merge into {len(regions):,} regions."
        )

    unwanted = {"overlaps a region of data.subtract": load_spans(data.subtract, genome)}
    if data.tss:
        starts, reach = load_spans([data.tss], genome, read_starts_or_regions), data.tss_distance
        near = starts.assign(start=starts["start"] - reach, end=starts["end"] + reach)
        unwanted[f"within {reach:,} bp of a TSS"] = near
    if data.orthologues:
        unwanted["has an orthologous peak"] = load_spans(
            [data.orthologues],
            genome,
            lambda path: _with_orthologues(path, data.orthologue_species),
        )
    reasons = np.select(
        [overlaps(regions, spans) for spans in unwanted.values()], list(unwanted), ""
    )
    kept = reasons == ""
    if not kept.any():
        raise InputError(
            f"{data.title}: no region is left of {len(regions):,} (first: {reasons[0]})."
        )
    active = pd.concat(
        [regions[SPAN], load_spans(data.avoid, genome, lambda p: _read(p, data, []))]
    )
    return Picked(regions[kept], dropped_rows(regions[~kept], reasons[~kept]), active, notes)
