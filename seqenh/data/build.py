"""From settings to a dataset, through the cache."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqenh import __version__
from seqenh.data.combine import pooled, settled, split_anew
from seqenh.data.dataset import Dataset
from seqenh.data.from_fasta import fasta_rows
from seqenh.data.from_regions import region_rows
from seqenh.data.groups import grouped
from seqenh.data.negatives import Ground, with_genomic_negatives
from seqenh.data.shuffle import with_shuffled_negatives
from seqenh.data.simulate import simulated_regions
from seqenh.data.spares import draw_controls, draw_spare_negatives
from seqenh.data.splits import Shares, check_classes, holdout_shares, partition
from seqenh.data.windows import load_spans
from seqenh.errors import InputError
from seqenh.io.cache import cached, fingerprint
from seqenh.io.download import local
from seqenh.io.genome import open_genome
from seqenh.settings.base import is_url
from seqenh.settings.data import (
    DatasetSettings,
    DemoData,
    FastaData,
    FlankNegatives,
    GenomicNegatives,
    MultiData,
    PooledData,
    PreparedData,
    RegionData,
    ShuffledNegatives,
    brings_negatives,
)

log = logging.getLogger(__name__)

SIMULATED = "The genome and its enhancers are simulated."
_FEWEST_POSITIVES = 10
_DECISIVE = {"data", "negatives", "split", "seed"}


@dataclass(frozen=True)
class Prepared:
    dataset: Dataset
    controls: Dataset | None = None  # see data/spares.py for both
    spares: Dataset | None = None

    @property
    def training_spares(self) -> Dataset | None:
        if not self.spares:
            return None
        own = np.isin(self.spares.groups, self.dataset.part("train").groups)
        return self.spares.take(own).assign(split="train")


class _Order(NamedTuple):
    shares: Shares
    controls: int
    negatives_up_to: int


def _downloaded(value: Any, cache: Path) -> Any:
    """Plain settings, with each address replaced by its file."""
    if isinstance(value, dict):
        # The genome comes last, so that a small file's failure costs no long download.
        keys = sorted(value, key=lambda key: key == "genome")
        return value | {key: _downloaded(value[key], cache) for key in keys if key != "published"}
    if isinstance(value, list):
        return [_downloaded(item, cache) for item in value]
    return local(value, cache) if is_url(value) else value


def _region_sets(data: RegionData | DemoData | MultiData, cache: Path) -> dict[str, RegionData]:
    sets = data.sets if isinstance(data, MultiData) else {"": data}
    regions = {
        name: simulated_regions(each, cache) if isinstance(each, DemoData) else each
        for name, each in sets.items()
    }
    if len({fingerprint(each.genome) for each in regions.values()}) > 1:
        raise InputError(
            "data=multi needs one genome for all its sets. For several, use data=pooled."
        )
    return regions


def _build(settings: DatasetSettings, order: _Order) -> Prepared:
    data, negatives, rng = settings.data, settings.negatives, np.random.default_rng(settings.seed)
    if isinstance(data, PooledData):
        return _build_pooled(settings, data, order)
    if isinstance(data, PreparedData):
        dataset = Dataset.from_archive(data.folder)
        if "train" not in order.shares:  # folds
            return Prepared(split_anew(dataset, settings.split, order.shares, settings.seed))
        return Prepared(dataset)

    sets: dict[str, RegionData] = {}
    if isinstance(data, FastaData):
        dataset = fasta_rows(data)
    else:
        sets = _region_sets(data, settings.cache)
        first = next(iter(sets.values()))
        genome = open_genome(Path(first.genome), settings.cache)
        dataset, off_limits = region_rows(sets, negatives, genome, rng)
    if dataset.labels.sum() < _FEWEST_POSITIVES:
        lost = f" (dropped {dataset.why_dropped()})" if len(dataset.dropped) else ""
        raise InputError(
            f"only {dataset.labels.sum()} positives are usable{lost}; at least {_FEWEST_POSITIVES}"
            " are needed, and a thousand or more to learn much."
        )

    dataset = grouped(dataset).assign(id=np.arange(len(dataset)), drawn_for=-1)
    parts = partition(dataset, settings.split, order.shares, rng)
    dataset = dataset.assign(split=parts.splits).noting(parts.note)
    ground = None
    if sets:
        avoid = pd.concat([off_limits, load_spans(getattr(negatives, "exclude", []), genome)])
        ground = Ground(genome, avoid, first.mask_repeats, parts.territory)

    if isinstance(negatives, ShuffledNegatives):
        dataset = with_shuffled_negatives(dataset, negatives.ratio, rng)
    elif ground and isinstance(negatives, GenomicNegatives | FlankNegatives):
        dataset = with_genomic_negatives(dataset, ground, negatives, rng)
    dataset = settled(dataset, {*order.shares, *parts.splits})
    for name in dataset.outputs:
        check_classes(dataset.for_output(name), set(parts.splits))
    if any(isinstance(each, DemoData) for each in getattr(data, "sets", {"": data}).values()):
        dataset = dataset.noting(SIMULATED)
    # These come last, so that asking for them changes nothing in the dataset.
    controls = (
        draw_controls(dataset, ground, order.controls, rng) if ground and order.controls else None
    )
    spares = draw_spare_negatives(dataset, ground, negatives, order.negatives_up_to, rng)
    return Prepared(dataset, controls, spares)


def _build_pooled(settings: DatasetSettings, data: PooledData, order: _Order) -> Prepared:
    sets = {}
    for name, each in data.sets.items():
        own = {"data": each, "negatives": None if brings_negatives(each) else settings.negatives}
        sets[name] = _build(settings.model_copy(update=own), _Order(order.shares, 0, 0)).dataset
    return Prepared(pooled(sets, [Path(path) for path in data.orthologues]))


def prepare(
    settings: DatasetSettings,
    *,
    controls: int = 0,
    negatives_up_to: int = 0,
    shares: Shares | None = None,
) -> Prepared:
    """The dataset, with `controls` per positive and spare negatives wherever they can be drawn."""
    order = _Order(shares or holdout_shares(settings.split), controls, negatives_up_to)
    inputs = settings.model_dump(include=_DECISIVE)

    def build(folder: Path) -> None:
        log.info("Preparing the dataset")
        files = DatasetSettings(**_downloaded(inputs, settings.cache), cache=settings.cache)
        for name, part in vars(_build(files, order)).items():
            if part:
                part.save(folder / name)

    folder = cached(settings.cache / "prepared", [__version__, inputs, order], build)
    prepared = Prepared(**{part.name: Dataset.open(part) for part in folder.iterdir()})
    announce(prepared.dataset)
    return prepared


def announce(dataset: Dataset) -> None:
    for note in dataset.notes:
        log.info(note)
    if len(dataset.dropped):
        log.warning("Dropped %s rows (%s)", f"{len(dataset.dropped):,}", dataset.why_dropped())
    counts = pd.crosstab(dataset.table["split"], dataset.table["label"])
    sizes = (f"{split} {row[1]:,} + {row[0]:,}" for split, row in counts.iterrows())
    log.info("Positives + negatives: %s", ", ".join(sizes))
