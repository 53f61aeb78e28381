"""Scores along a genome, and the stretches that pass a threshold.

Windows start at multiples of the stride, and each one's score stands on its central bases.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from seqenh.analysis.sliding import sliding_values, windows_along
from seqenh.data.intervals import clusters, hulls
from seqenh.data.windows import GAP
from seqenh.errors import InputError
from seqenh.io.genome import Genome
from seqenh.io.sequences import SOFT_MASK, N, Sequences, wipe_soft_mask
from seqenh.io.tracks import Bins
from seqenh.models.trained import TrainedModel
from seqenh.progress import progress

_BASES_PER_STRETCH = 1 << 20
_RANDOM_BASES_PER_BATCH = 1 << 22


def _gap_free(model: TrainedModel, windows: Sequences) -> np.ndarray:
    return (windows.composition().longest_unknown_run < GAP) & model.scorable(windows)


def window_ranges(spans: pd.DataFrame, genome: Genome, window: int, stride: int) -> pd.DataFrame:
    """The numbers of the windows whose bins meet the spans, as ranges that do not overlap."""
    width = min(stride, window)
    margin, last = (window - width) // 2, (spans["chrom"].map(genome.lengths) - window) // stride
    ranges = spans.assign(
        start=((spans["start"] - margin - width) // stride + 1).clip(lower=0),
        end=np.minimum(-((margin - spans["end"]) // stride), last + 1),
    )
    return ranges[["chrom", "start", "end"]]


def scan_ranges(
    model: TrainedModel, genome: Genome, ranges: pd.DataFrame, stride: int
) -> Iterator[Bins]:
    """In order of chromosome name, without the windows that hold a gap."""
    window, size = model.window, max(_BASES_PER_STRETCH // stride, 1)
    width = min(stride, window)
    merged = hulls(ranges, clusters(ranges)).sort_values(["chrom", "start"])
    total = int((merged["end"] - merged["start"]).sum()) * stride
    with progress(None, "scanning", total=total, unit="bp", unit_scale=True) as bar:
        for chrom, begin, end in merged.to_numpy():
            for first in range(int(begin), int(end), size):
                count = min(size, int(end) - first)
                codes = genome.read(
                    chrom, first * stride, (first + count - 1) * stride + window
                ) & (SOFT_MASK - 1)
                usable = np.arange(count if codes.min() < N else 0)
                if len(usable) and codes.max() == N:
                    usable = usable[_gap_free(model, windows_along(codes, window, stride))]
                if len(usable):
                    values = sliding_values(
                        model, codes[usable[0] * stride : usable[-1] * stride + window], stride
                    )
                    starts = (first + usable) * stride + (window - width) // 2
                    yield Bins(chrom, starts, width, model.scores_of(values[usable - usable[0]]))
                bar.update(count * stride)


def random_scores(
    model: TrainedModel, genome: Genome, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The scores of gap-free windows drawn evenly from the whole genome."""
    names = np.array(list(genome.lengths), object)
    room = np.maximum(np.array(list(genome.lengths.values())) - model.window + 1, 0)
    size = min(count, _RANDOM_BASES_PER_BATCH // model.window)
    found: list[np.ndarray] = []
    with progress(None, "random windows", total=count) as bar:
        while (have := sum(len(part) for part in found)) < count:
            if len(found) * size > 100 * (have + size):
                raise InputError(f"{genome.path} is nearly all gaps, so no threshold can be set.")
            chroms = rng.choice(len(names), size, p=room / room.sum())
            starts = rng.integers(room[chroms])
            windows = genome.fetch(
                pd.DataFrame(
                    {"chrom": names[chroms], "start": starts, "end": starts + model.window}
                )
            )
            wipe_soft_mask(windows)
            found.append(
                model.score(windows.take(np.flatnonzero(_gap_free(model, windows))[: count - have]))
            )
            bar.update(len(found[-1]))
    return np.concatenate(found)


def calls(track: Iterable[Bins], threshold: float) -> Iterator[tuple[str, int, int, float]]:
    """Each run of neighbouring bins above the threshold, with its highest score."""
    pending: tuple[str, int, int, float] | None = None
    for chrom, starts, width, scores in track:
        starts, scores = starts[scores > threshold], scores[scores > threshold]
        if not len(starts):
            continue
        firsts = np.append(0, np.flatnonzero(np.diff(starts) > width) + 1)
        ends = starts[np.append(firsts[1:], len(starts)) - 1] + width
        for start, end, peak in zip(
            starts[firsts], ends, np.maximum.reduceat(scores, firsts), strict=True
        ):
            if pending and (pending[0], pending[2]) == (chrom, start):
                start, peak = pending[1], max(peak, pending[3])
            elif pending:
                yield pending
            pending = chrom, int(start), int(end), float(peak)
    if pending:
        yield pending
