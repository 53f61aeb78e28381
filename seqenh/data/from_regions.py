"""Regions on a genome as rows of a dataset."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.data.groups import footprints
from seqenh.data.intervals import overlaps
from seqenh.data.windows import SPAN, cut_windows, load_regions, load_spans, resolve_window
from seqenh.io.genome import Genome
from seqenh.settings.data import Negatives, RegionData, RegionNegatives


@dataclass(frozen=True)
class RegionRows:
    dataset: Dataset  # the positives, and the user's own negatives if any
    off_limits: pd.DataFrame  # what no drawn window may touch


def region_rows(
    data: RegionData, negatives: Negatives | None, genome: Genome, rng: np.random.Generator
) -> RegionRows:
    placed = load_regions(data.regions, genome)
    window = resolve_window(placed.regions, data)
    excluded = load_spans(data.exclude, genome)
    positives = cut_windows(placed.regions, genome, data, window=window, excluded=excluded)
    positives = positives.assign(label=1, split=None).noting(placed.note)
    if data.window == "auto":
        positives = positives.noting(f"Windows are {window:,} bp, from the regions' median length.")
    # A region that yielded no window is an enhancer all the same.
    enhancers = pd.concat([placed.regions[SPAN], footprints(positives.table)])
    if not isinstance(negatives, RegionNegatives):
        return RegionRows(positives, pd.concat([enhancers, excluded]))

    placed = load_regions(negatives.regions, genome)
    own = cut_windows(placed.regions, genome, data, window=window, excluded=excluded)
    own = own.assign(label=0, split=None).noting(placed.note)
    own = own.drop(overlaps(own.table, enhancers), "overlaps a positive region")
    if negatives.ratio is not None:
        wanted = round(negatives.ratio * len(positives))
        if wanted > len(own):
            own = own.noting(f"{wanted:,} negatives were asked for; the file gives {len(own):,}.")
        own = own.drop(rng.permutation(len(own)) >= wanted, "not needed at this negatives.ratio")
    return RegionRows(Dataset.join([positives, own]), pd.concat([enhancers, excluded]))
