"""The change in score that each allele makes, with its first base at index window // 2."""

import numpy as np
import pandas as pd

from seqenh.data.windows import GAP
from seqenh.io.contigs import map_names, placement_faults
from seqenh.io.genome import Genome
from seqenh.io.sequences import Sequences, encode, wipe_soft_mask
from seqenh.io.vcf import NO_ALLELE
from seqenh.models.trained import OK, TrainedModel

MISMATCH = "REF is not what the genome has"


def _allele_faults(alleles: pd.DataFrame, room: int) -> np.ndarray:
    alt = alleles["alt"].str.upper()
    faults = {
        "no ALT allele": alt == NO_ALLELE,
        "ALT is symbolic": ~alt.str.fullmatch("[A-Z]+"),
        "ALT has unknown bases": ~alt.str.fullmatch("[ACGT]+"),
        "ALT is longer than half the window": alt.str.len() > room,
    }
    return np.select([found.to_numpy(bool) for found in faults.values()], list(faults), "").astype(
        object
    )


def variant_effects(model: TrainedModel, genome: Genome, alleles: pd.DataFrame) -> pd.DataFrame:
    """After an indel the window keeps its length: it takes in, or gives up, bases on the right."""
    window, left = model.window, model.window // 2
    ref_lengths, alt_lengths = (
        alleles[side].str.len().to_numpy(np.int64) for side in ("ref", "alt")
    )
    starts = alleles["pos"].to_numpy(np.int64) - 1 - left
    chroms = alleles["chrom"].map(map_names(alleles["chrom"].unique(), genome.lengths))
    faults = _allele_faults(alleles, window - left)
    spans = pd.DataFrame(
        {
            "chrom": chroms,
            "start": starts,
            "end": starts + window + np.maximum(ref_lengths - alt_lengths, 0),
        }
    )
    statuses = np.where(faults == "", placement_faults(spans, genome), faults)

    rows = np.flatnonzero(statuses == "")
    fetched = genome.fetch(spans.iloc[rows])
    wipe_soft_mask(fetched)
    in_gap, windows = fetched.composition().longest_unknown_run >= GAP, []
    for place, (row, ref, alt) in enumerate(
        zip(rows, alleles["ref"].iloc[rows], alleles["alt"].iloc[rows], strict=True)
    ):
        bases, after = fetched[place].tobytes(), left + len(ref)
        if bases[left:after] != encode(ref):
            statuses[row] = MISMATCH
        elif in_gap[place]:
            statuses[row] = "in an assembly gap"
        else:
            statuses[row] = OK
            windows += [bases[:window], (bases[:left] + encode(alt) + bases[after:])[:window]]

    scores = np.full((len(alleles), 2), np.nan, np.float32)
    if windows:
        scores[statuses == OK] = model.score(Sequences.from_encoded(windows)).reshape(-1, 2)
    ref_scores, alt_scores = scores.T
    return alleles.assign(
        status=statuses, ref_score=ref_scores, alt_score=alt_scores, delta=alt_scores - ref_scores
    )
