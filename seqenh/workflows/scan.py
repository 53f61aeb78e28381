"""`seqenh scan`: a genome as a bigWig of scores, and a BED file of called enhancers."""

import logging
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from seqenh.analysis.scanning import calls, random_scores, scan_ranges, window_ranges
from seqenh.analysis.sliding import natural_stride
from seqenh.data.windows import place_regions
from seqenh.errors import InputError
from seqenh.io.files import open_bytes, writing
from seqenh.io.genome import Genome, open_genome
from seqenh.io.regions import read_regions
from seqenh.io.tracks import Spool, write_bigwig
from seqenh.settings.commands import ScanGenomeSettings
from seqenh.workflows.folder import check_file
from seqenh.workflows.streaming import model_in_use

log = logging.getLogger(__name__)

_CALLS_NAME = "seqenh_call"
_RANDOM_WINDOWS_ABOVE = 50  # the threshold; the rate is then right within about a seventh
_TRACK_SAMPLE = 5_000_000


def _spans(regions: Path | None, genome: Genome) -> pd.DataFrame:
    if regions is None:
        return pd.DataFrame(
            {"chrom": list(genome.lengths), "start": 0, "end": list(genome.lengths.values())}
        )
    placed = place_regions(read_regions(regions), genome, regions)
    if placed.note:
        log.info(placed.note)
    return placed.regions


def _check_outputs(settings: ScanGenomeSettings, bed: Path) -> None:
    if bed == settings.out:
        raise InputError(
            "out= names the bigWig, such as scores.bw. The calls go beside it as .bed."
        )
    check_file(settings, settings.out, bed)
    if bed.exists():  # the user did not name this file, so only an earlier scan's is replaced
        with open_bytes(bed) as handle:
            line = handle.readline(1000)
        if line and _CALLS_NAME.encode() not in line:
            raise InputError(
                f"the calls would replace {bed}, which no scan wrote. Choose another out=."
            )


def scan(settings: ScanGenomeSettings) -> Path:
    bed = settings.out.with_suffix(".bed")
    _check_outputs(settings, bed)
    model = model_in_use(settings)
    genome = open_genome(settings.genome, settings.cache)
    stride = settings.stride or natural_stride(model)
    rng = np.random.default_rng(settings.seed)
    ranges = window_ranges(_spans(settings.regions, genome), genome, model.window, stride)
    usable = ranges["end"].where(ranges["chrom"].isin(genome.lengths)) > ranges["start"]
    if not usable.all():
        kind = "regions" if settings.regions else "contigs"
        log.warning("%s %s hold no window, or are not in the genome", f"{(~usable).sum():,}", kind)
    log.info("Windows of %s bp, every %s bp", f"{model.window:,}", f"{stride:,}")

    with closing(Spool()) as track:
        for bins in scan_ranges(model, genome, ranges[usable], stride):
            track.add(bins)
        if not track.bins:
            raise InputError(f"there is no gap-free window of {model.window:,} bp to score.")
        if settings.regions:
            background = random_scores(
                model, genome, round(_RANDOM_WINDOWS_ABOVE / min(settings.fpr, 0.05)), rng
            )
        else:  # the track itself is every genomic window
            share = _TRACK_SAMPLE / track.bins
            background = np.concatenate(
                [b.scores[rng.random(len(b.scores)) < share] for b in track]
            )
        threshold = float(np.quantile(background, 1 - settings.fpr))
        write_bigwig(settings.out, genome.lengths, track)
        count = called = 0
        with writing(bed) as handle:
            for count, (chrom, start, end, peak) in enumerate(calls(track, threshold), 1):
                shade = round(1000 * min(max(peak if model.threshold else peak / 4 + 0.5, 0), 1))
                handle.write(f"{chrom}\t{start}\t{end}\t{_CALLS_NAME}{count}\t{shade}\t.\n")
                called += end - start
    log.info(
        f"{count:,} calls above {threshold:.4g}, which {100 * settings.fpr:.3g}% of random "
        f"windows pass, cover {called / track.bases:.2%} of the {track.bases:,} scored bases"
    )
    log.info("Written: %s and %s", settings.out, bed)
    return settings.out
