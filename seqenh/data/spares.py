"""Windows drawn beside a dataset: controls for fold-change tables, and spare negatives to train on.

They are in no split as rows, but carry their positive's split and group, and lie in its territory.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset
from seqenh.data.negatives import Ground, draw_windows, fetch_windows
from seqenh.data.repeats import shares_sequence
from seqenh.data.shuffle import with_shuffled_negatives
from seqenh.data.windows import SPAN
from seqenh.errors import InputError
from seqenh.settings.data import GenomicNegatives, Negatives, ShuffledNegatives

_CONTROL_GC_TOLERANCE = 0.01  # SeqEnhDL's
# More than this many gain little, as the positives are then plenty too.
_MOST_SPARE_ROWS, _MOST_SPARE_BASES = 60_000, 100_000_000


def _draw(
    positives: pd.DataFrame,
    each: int,
    dataset: Dataset,
    ground: Ground,
    matching: GenomicNegatives,
    rng: np.random.Generator,
) -> pd.DataFrame:
    free = replace(ground, avoid=pd.concat([ground.avoid, dataset.table[SPAN].dropna()]))
    return draw_windows(positives, np.full(len(positives), each), free, matching, rng)


def draw_controls(dataset: Dataset, ground: Ground, each: int, rng: np.random.Generator) -> Dataset:
    positives = dataset.table[dataset.labels == 1]
    matching = GenomicNegatives(
        kind="gc", ratio=each, exclude=[], gc_tolerance=_CONTROL_GC_TOLERANCE
    )
    windows = _draw(positives, each, dataset, ground, matching, rng)
    if len(windows) < len(positives):
        raise InputError(
            f"the genome has room for only {len(windows):,} control windows for {len(positives):,} "
            "positives. Use features.controls=0 to count the training negatives instead."
        )
    return fetch_windows(windows, ground.genome)


def draw_spare_negatives(
    dataset: Dataset,
    ground: Ground | None,
    settings: Negatives | None,
    up_to: int,
    rng: np.random.Generator,
) -> Dataset | None:
    """More negatives of the dataset's own kind, until each training positive has `up_to`."""
    if not isinstance(settings, GenomicNegatives | ShuffledNegatives):
        return None
    positives = dataset.take((dataset.labels == 1) & ~dataset.table["split"].isin(["val", "test"]))
    each = min(
        int(up_to - settings.ratio),
        _MOST_SPARE_ROWS // len(positives),
        _MOST_SPARE_BASES // int(positives.sequences.lengths.sum()),
    )
    if each < 1:
        return None
    if ground is None or isinstance(settings, ShuffledNegatives):
        spares = with_shuffled_negatives(positives, each, rng)
        spares = spares.take(spares.labels == 0)
    else:
        windows = _draw(positives.table, each, dataset, ground, settings, rng)
        if len(windows) < len(positives):
            return None
        spares = fetch_windows(windows, ground.genome)
    spares = spares.take(~shares_sequence(spares.sequences, dataset.sequences))
    # A hard-to-match positive repeats its own negative, or the spares would lean away from it.
    lacking = each - positives.table["id"].map(spares.table["drawn_for"].value_counts()).fillna(0)
    own = dataset.table["drawn_for"].drop_duplicates()
    copies = own.map(lacking.set_axis(positives.table["id"])).fillna(0).to_numpy(np.int64)
    return Dataset.join([spares, dataset.take(np.repeat(own.index, copies))])
