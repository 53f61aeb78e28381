"""From settings to a dataset, through the cache."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh import __version__
from seqenh.data.dataset import Dataset
from seqenh.data.from_fasta import fasta_rows
from seqenh.data.from_regions import region_rows
from seqenh.data.groups import grouped, without_leaks
from seqenh.data.negatives import Ground, draw_windows, fetch_windows, with_genomic_negatives
from seqenh.data.shuffle import with_shuffled_negatives
from seqenh.data.simulate import simulate
from seqenh.data.splits import Shares, check_classes, holdout_shares, partition
from seqenh.data.windows import SPAN, load_spans
from seqenh.errors import InputError
from seqenh.io.cache import cached
from seqenh.io.genome import open_genome
from seqenh.settings.data import (
    DatasetSettings,
    DemoData,
    FastaData,
    FlankNegatives,
    GenomicNegatives,
    RegionData,
    ShuffledNegatives,
    Windowing,
)

log = logging.getLogger(__name__)

SIMULATED = "The genome and its enhancers are simulated."
_FEWEST_POSITIVES = 10
_CONTROL_GC_TOLERANCE = 0.01  # SeqEnhDL's


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    # Further GC-matched windows that fold-change tables count as background. They are in no split
    # as rows, but carry their positive's split and group.
    controls: Dataset | None


def _source(settings: DatasetSettings) -> RegionData | FastaData:
    data = settings.data
    if not isinstance(data, DemoData):
        return data
    folder = cached(
        settings.cache / "simulated",
        [__version__, data.enhancers],
        lambda target: simulate(target, data.enhancers),
    )
    return RegionData(
        kind="bed",
        genome=folder / "simulated_genome.fa",
        regions=folder / "simulated_enhancers.bed",
        **data.model_dump(include=set(Windowing.model_fields)),
    )


def _unique_names(dataset: Dataset) -> Dataset:
    names = dataset.table["name"]
    while not names.is_unique:
        copies = names.groupby(names).cumcount()
        names = names.mask(copies > 0, names + "#" + (copies + 1).astype(str))
    return dataset.assign(name=names)


def _draw_controls(
    dataset: Dataset, ground: Ground, each: int, rng: np.random.Generator
) -> Dataset:
    positives = dataset.table[dataset.labels == 1]
    matching = GenomicNegatives(
        kind="gc", ratio=each, exclude=[], gc_tolerance=_CONTROL_GC_TOLERANCE
    )
    used = pd.concat([ground.avoid, dataset.table[SPAN].dropna()])
    free = Ground(ground.genome, used, ground.avoid_repeats, ground.territory)
    windows = draw_windows(positives, np.full(len(positives), each), free, matching, rng)
    if len(windows) < len(positives):
        raise InputError(
            f"the genome has room for only {len(windows):,} control windows for {len(positives):,} "
            "positives. Use features.controls=0 to count the training negatives instead."
        )
    return fetch_windows(windows, ground.genome)


def _build(settings: DatasetSettings, shares: Shares, controls: int) -> Prepared:
    data, negatives = _source(settings), settings.negatives
    rng = np.random.default_rng(settings.seed)
    if isinstance(data, FastaData):
        dataset = fasta_rows(data)
    else:
        genome = open_genome(data.genome, settings.cache)
        rows = region_rows(data, negatives, genome, rng)
        dataset = rows.dataset
    if dataset.labels.sum() < _FEWEST_POSITIVES:
        lost = f" (dropped {dataset.why_dropped()})" if len(dataset.dropped) else ""
        raise InputError(
            f"only {dataset.labels.sum()} positives are usable{lost}; at least {_FEWEST_POSITIVES}"
            " are needed, and a thousand or more to learn much."
        )

    dataset = grouped(dataset).assign(id=np.arange(len(dataset)), drawn_for=-1)
    parts = partition(dataset, settings.split, shares, rng)
    dataset = dataset.assign(split=parts.splits).noting(parts.note)
    ground = None
    if isinstance(data, RegionData):
        excluded = load_spans(getattr(negatives, "exclude", []), genome)
        avoid = pd.concat([rows.off_limits, excluded])
        ground = Ground(genome, avoid, data.mask_repeats, parts.territory)

    if isinstance(negatives, ShuffledNegatives):
        dataset = with_shuffled_negatives(dataset, negatives.ratio, rng)
    elif ground and isinstance(negatives, GenomicNegatives | FlankNegatives):
        dataset = with_genomic_negatives(dataset, ground, negatives, rng)
    dataset = _unique_names(without_leaks(dataset))
    dataset = dataset.assign(group=dataset.table.groupby(["group", "split"], sort=False).ngroup())
    check_classes(dataset, {*shares, *parts.splits})
    if isinstance(settings.data, DemoData):
        dataset = dataset.noting(SIMULATED)
    # Controls come last, so that asking for them changes nothing in the dataset.
    drawn = _draw_controls(dataset, ground, controls, rng) if ground and controls else None
    return Prepared(dataset, drawn)


def prepare(
    settings: DatasetSettings, *, controls: int = 0, shares: Shares | None = None
) -> Prepared:
    """The dataset, and `controls` control windows per positive where there is a genome."""
    shares = shares or holdout_shares(settings.split)

    def build(folder: Path) -> None:
        log.info("Preparing the dataset")
        prepared = _build(settings, shares, controls)
        prepared.dataset.save(folder)
        if prepared.controls:
            prepared.controls.save(folder / "controls")

    inputs = settings.model_dump(include={"data", "negatives", "split", "seed"})
    folder = cached(settings.cache / "prepared", [__version__, inputs, shares, controls], build)
    dataset = Dataset.open(folder)
    _announce(dataset)
    drawn = Dataset.open(folder / "controls") if (folder / "controls").exists() else None
    return Prepared(dataset, drawn)


def _announce(dataset: Dataset) -> None:
    for note in dataset.notes:
        log.info(note)
    if len(dataset.dropped):
        log.warning("Dropped %s rows (%s)", f"{len(dataset.dropped):,}", dataset.why_dropped())
    counts = pd.crosstab(dataset.table["split"], dataset.table["label"])
    sizes = (f"{split} {row[1]:,} + {row[0]:,}" for split, row in counts.iterrows())
    log.info("Positives + negatives: %s", ", ".join(sizes))
