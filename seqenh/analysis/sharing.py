"""Which transcription factors several models point to, and how many would by chance."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest, fisher_exact

from seqenh.analysis.kmers import kmer_motifs, ranked_kmers
from seqenh.analysis.matching import significant_pairs
from seqenh.analysis.motifs import learned_motifs
from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.io.meme import Motif
from seqenh.models.trained import TrainedModel

MOST_KMERS = 1000  # at either end: more would match every factor
_BACKGROUND_KMERS = 16_384
_SHUFFLES_PER_FILTER = 20


@dataclass(frozen=True)
class Hits:
    """(motifs, database) matches of those most for enhancers, most against, and of chance."""

    top: np.ndarray
    bottom: np.ndarray
    background: np.ndarray


def _ends(
    model: TrainedModel, sample: Dataset, share: float, rng: np.random.Generator
) -> list[list[Motif]]:
    if table := model.kmer_weights():
        ranked = ranked_kmers(table)
        size = min(int(np.ceil(share * len(ranked))), MOST_KMERS)
        parts = ranked[:size], ranked[-size:], rng.permutation(ranked)[:_BACKGROUND_KMERS]
        return [kmer_motifs(numbers, table.k) for numbers in parts]
    learned = learned_motifs(model, sample)
    signs = np.sign(learned.importances)
    top, bottom = (
        [m for m, own in zip(learned.motifs, signs, strict=True) if own == sign] for sign in (1, -1)
    )
    if not top:
        raise InputError(
            f"one of the runs has no motif that speaks for enhancers. {learned.method}"
        )
    shuffles = [
        replace(m, probabilities=rng.permutation(m.probabilities, axis=1))
        for m in top * _SHUFFLES_PER_FILTER
    ]
    return [top, bottom, shuffles]


def find_hits(
    model: TrainedModel,
    sample: Dataset,
    database: list[Motif],
    share: float,
    q_value: float,
    rng: np.random.Generator,
) -> Hits:
    return Hits(
        *(significant_pairs(part, database, q_value) for part in _ends(model, sample, share, rng))
    )


def factor_name(motif: Motif) -> str:
    """The gene symbol, or those of a dimer, in JASPAR's or HOCOMOCO's spelling."""
    return re.sub(r"_(HUMAN|MOUSE).*|\(var.*", "", motif.name, flags=re.I).upper()


def factors_of(matches: dict[str, np.ndarray], database: list[Motif]) -> pd.DataFrame:
    """For each factor (row) and run, whether any of the run's motifs matches it."""
    found = pd.DataFrame({run: own.any(axis=0) for run, own in matches.items()})
    return found.groupby(np.array([factor_name(motif) for motif in database])).any()


def binomial_tests(hits: dict[str, Hits]) -> pd.DataFrame:
    """Whether more of each end's motifs match something than of the background's."""
    rows = []
    for run, own in hits.items():
        expected = float(own.background.any(axis=1).mean())
        for end, matches in (("top", own.top), ("bottom", own.bottom)):
            count, size = int(matches.any(axis=1).sum()), len(matches)
            p_value = (
                binomtest(count, size, expected, alternative="greater").pvalue if size else 1.0
            )
            rows.append((run, end, size, count, expected * size, float(p_value)))
    return pd.DataFrame(rows, columns=["run", "end", "motifs", "matching", "expected", "p_value"])


def shared_by_chance(
    hits: dict[str, Hits], database: list[Motif], sets: int, rng: np.random.Generator
) -> np.ndarray:
    """The factors that all runs share when each draws as many background motifs as its top has."""
    draws = (
        {run: rng.choice(own.background, len(own.top)) for run, own in hits.items()}
        for _ in range(sets)
    )
    return np.array([factors_of(draw, database).all(axis=1).sum() for draw in draws])


def expression_enrichment(shared: pd.Series, expressed: pd.Series) -> dict[str, Any]:
    """Fisher's test of the shared factors against the others. A dimer needs both its genes."""
    genes = shared.index.to_series().str.split("::").explode().map(expressed)
    known = genes.notna().groupby(level=0).all()
    is_on, is_shared = genes.eq(True).groupby(level=0).all()[known], shared[known]
    counts = [
        [int((side & state).sum()) for state in (is_on, ~is_on)] for side in (is_shared, ~is_shared)
    ]
    return {
        "shared_expressed": counts[0][0],
        "shared_with_data": sum(counts[0]),
        "others_expressed": counts[1][0],
        "others_with_data": sum(counts[1]),
        "without_data": int((~known).sum()),
        "p_value": float(fisher_exact(counts, alternative="greater").pvalue),
    }
