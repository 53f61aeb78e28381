"""Reconciling the chromosome names and coordinates of a region file with a genome's."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.errors import InputError, examples
from seqenh.io.genome import Genome

NOT_IN_GENOME = "chromosome is not in the genome"
OFF_THE_END = "runs off the end of the chromosome"


def plain_name(name: str) -> str:
    """One spelling for `chr1` and `1`, and for `chrM` and `MT`."""
    bare = name.lower().removeprefix("chr")
    return "m" if bare == "mt" else bare


def map_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known spelling of each name that has one."""
    exact = {name: name for name in known}
    by_plain_name = {plain_name(name): name for name in exact}
    found = {name: exact.get(name) or by_plain_name.get(plain_name(name)) for name in names}
    return {name: spelling for name, spelling in found.items() if spelling}


@dataclass(frozen=True)
class Placed:
    regions: pd.DataFrame  # under the genome's names, wherever it has them
    note: str | None  # says so if names were mapped


def rename_to_genome(regions: pd.DataFrame, genome: Genome, path: Path) -> Placed:
    """Give regions the genome's chromosome names. It is an error if none has one."""
    names = regions["chrom"].unique()
    spelling = map_names(names, genome.lengths)
    if not spelling:
        raise _foreign_names(regions, genome, path)
    changed = [(name, new) for name, new in spelling.items() if name != new]
    if not changed:
        return Placed(regions, None)
    renamed = regions.assign(chrom=regions["chrom"].map(spelling).fillna(regions["chrom"]))
    old, new = changed[0]
    return Placed(renamed, f"Chromosome names in {path.name} were mapped, such as {old} to {new}.")


def check_assembly(regions: pd.DataFrame, genome: Genome, path: Path) -> None:
    """Refuse regions that were plainly called on another genome."""
    lengths = regions["chrom"].map(genome.lengths)
    if lengths.isna().mean() > 0.5:
        raise _foreign_names(regions[lengths.isna()], genome, path)
    beyond = regions[regions["start"] >= lengths]
    if len(beyond) > max(5, 0.01 * len(regions)) or len(beyond) == len(regions):
        first = beyond.iloc[0]
        raise InputError(
            f"{path}: {len(beyond):,} of {len(regions):,} regions lie past the end of their "
            f"chromosome. Line {first['line']} ends at {first['chrom']}:{first['end']:,}, but "
            f"{first['chrom']} has {genome.lengths[first['chrom']]:,} bases in {genome.path.name}."
            " Use the assembly that the regions were called on."
        )


def placement_faults(windows: pd.DataFrame, genome: Genome) -> np.ndarray:
    """For each window, why it cannot be read from the genome, or an empty string."""
    lengths = windows["chrom"].map(genome.lengths)
    off = (windows["start"] < 0) | (windows["end"] > lengths)
    return np.select([lengths.isna(), off], [NOT_IN_GENOME, OFF_THE_END], "").astype(object)


def _foreign_names(regions: pd.DataFrame, genome: Genome, path: Path) -> InputError:
    return InputError(
        f"{path} line {regions['line'].iloc[0]}: {len(regions):,} regions are on chromosomes such "
        f"as {examples(regions['chrom'].unique())} that are not in {genome.path.name}, whose names "
        f"are {examples(genome.lengths)}. Rename or remove them, or use the matching assembly."
    )
