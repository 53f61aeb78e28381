"""New datasets from finished ones: pooled, set against each other, or split anew."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.data.dataset import Dataset, described
from seqenh.data.groups import chains, components, grouped, without_leaks
from seqenh.data.intervals import clusters
from seqenh.data.repeats import repeats, without_repeats_of
from seqenh.data.splits import Shares, check_classes, deal, partition
from seqenh.data.windows import SPAN
from seqenh.errors import InputError
from seqenh.io.annotations import NO_ORTHOLOGUE, read_orthologues
from seqenh.io.contigs import plain_name
from seqenh.io.sequences import Sequences
from seqenh.settings.data import SplitSettings


def settled(dataset: Dataset, splits: set[str]) -> Dataset:
    """A split dataset in its final form: no leak, no name twice, and each group in one split."""
    if "drawn_for" not in dataset.table:
        dataset = dataset.assign(id=np.arange(len(dataset)), drawn_for=-1)
    dataset = without_leaks(dataset)
    names = dataset.table["name"]
    while not names.is_unique:
        copies = names.groupby(names).cumcount()
        names = names.mask(copies > 0, names + "#" + (copies + 1).astype(str))
    groups = dataset.table.groupby(["group", "split"], sort=False).ngroup()
    dataset = dataset.assign(name=names, group=groups)
    check_classes(dataset, splits)
    return dataset


def split_anew(dataset: Dataset, settings: SplitSettings, shares: Shares, seed: int) -> Dataset:
    parts = partition(dataset.assign(split=None), settings, shares, np.random.default_rng(seed))
    notes = (*(note for note in dataset.notes if not note.startswith("Split ")), parts.note)
    return settled(replace(dataset.assign(split=parts.splits), notes=notes), set(shares))


def holding_out(dataset: Dataset, share: float, seed: int) -> Dataset:
    """With a share of the training rows, in whole groups, as the validation split."""
    splits = dataset.table["split"].to_numpy(object, copy=True)
    free, shares = splits == "train", {"val": share, "train": 1 - share}
    splits[free], _ = deal(
        dataset.groups[free], dataset.labels[free], shares, np.random.default_rng(seed)
    )
    dataset = dataset.assign(split=splits)
    check_classes(dataset, set(shares))
    return dataset


def _orthologue_pairs(table: pd.DataFrame, sources: list[str], paths: list[Path]) -> np.ndarray:
    """Pairs of nodes: first the rows, then the tables' lines, which join whatever they name."""
    positives, nodes = table[table["label"] == 1], len(table)
    mentions, pairs = [positives["name"]], []
    for number, path in enumerate(paths):
        spans, cells = read_orthologues(path)
        lines = nodes + np.arange(len(cells))
        nodes += len(cells)
        names = cells.set_axis(lines).stack().droplevel(1).str.split(r"[,;\s]+").explode()
        mentions.append(names[~names.isin(NO_ORTHOLOGUE)])
        if spans is not None and number < len(sources):  # the n-th table lies on the n-th genome
            own = positives[positives["source"] == sources[number]].dropna(subset="chrom")
            both = pd.concat([own[SPAN], spans.set_axis(lines)[SPAN]])
            both["chrom"] = both["chrom"].map(plain_name)
            pairs.append(chains(both.index.to_numpy(), clusters(both)))
    named = pd.concat(mentions)
    return np.concatenate([*pairs, chains(named.index.to_numpy(), pd.factorize(named)[0])])


def pooled(sets: dict[str, Dataset], orthologues: list[Path]) -> Dataset:
    """All the sets' rows. Orthologues, with their groups, join the split of the earliest set."""
    dataset = Dataset.join([rows.assign(source=name) for name, rows in sets.items()])
    table = dataset.table
    groups = table.groupby(["source", "group"], sort=False).ngroup().to_numpy()
    if orthologues:
        pairs = _orthologue_pairs(table, list(sets), orthologues)
        pairs = np.concatenate([pairs, chains(np.arange(len(table)), groups)])
        groups = components(pairs.max() + 1, pairs)[: len(table)]
        linked = int((table.groupby(groups)["source"].nunique() > 1).sum())
        if not linked:
            raise InputError(
                f"{orthologues[0]} links no two sets. Its cells must be the names of regions; or "
                "give one table with coordinates for each set, in the order of data.sets."
            )
        dataset = dataset.noting(f"{linked:,} groups of orthologues are each kept in one split.")
    dataset = dataset.assign(
        group=groups,
        split=table.groupby(groups)["split"].transform("first"),
        name=table["source"] + ":" + table["name"],
    )
    splits = sorted(
        set(dataset.table["split"]), key=lambda name: (name != "train", name == "test", name)
    )
    for place, split in enumerate(splits[:-1]):
        later = dataset.take(dataset.table["split"].isin(splits[place + 1 :]))
        dataset = without_repeats_of(
            dataset, later, [split], "repeats a held-out row of another set"
        )
    check_classes(dataset, set(splits))
    return dataset


def _cropped(rows: Dataset, length: int) -> Dataset:
    margins = (rows.sequences.lengths - length) // 2
    codes = Sequences(
        rows.sequences.codes, rows.sequences.starts + margins, np.full(len(rows), length)
    )
    starts = rows.table["start"] + margins
    return described(rows.table.assign(start=starts, end=starts + length), codes, soft_masked=False)


def against(
    first: Dataset, second: Dataset, settings: SplitSettings, shares: Shares, seed: int
) -> Dataset:
    """One set's positives against another's, without those that they share."""
    ones, zeros = (rows.take(rows.labels == 1) for rows in (first, second))
    sides = [
        Dataset(own.table, own.sequences).drop(repeats(own, other), "shared by both sets")
        for own, other in ((ones, zeros), (zeros, ones))
    ]
    if not all(map(len, sides)):
        raise InputError(
            "two of the sets have all their regions in common, so none can tell them apart."
        )
    lengths = [np.unique(side.sequences.lengths) for side in sides]
    if len(lengths[0]) == len(lengths[1]) == 1 and lengths[0] != lengths[1]:
        # Or the window's length would give the set away.
        shortest = int(min(lengths)[0])
        sides = [replace(_cropped(side, shortest), dropped=side.dropped) for side in sides]
    dataset = Dataset.join([sides[0], sides[1].assign(label=0)])
    simulated = [note for note in (*first.notes, *second.notes) if "simulated" in note]
    return split_anew(grouped(dataset).noting(*simulated[:1]), settings, shares, seed)
