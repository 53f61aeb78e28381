"""The short stretches of a sequence that add most to its score, and the motifs that they match."""

import numpy as np
import pandas as pd

from seqenh.analysis.matching import match_motifs
from seqenh.io.meme import Motif
from seqenh.io.sequences import LETTERS

_BASE_SHARES = np.r_[np.eye(4), [[0.25] * 4]]  # N is any base
_STRETCH, _SHORTEST_STRETCH, _STRETCHES = 10, 6, 3
_WEAKEST_STRETCH = 0.3  # as a share of the best stretch
_WEAKEST_END = 0.2  # as a share of its stretch's best base


def strongest_stretches(importances: np.ndarray) -> list[tuple[int, int]]:
    """The starts and ends of the few short stretches that add most, the strongest first."""
    if len(importances) < _STRETCH:
        return []
    sums = np.convolve(importances, np.ones(_STRETCH), "valid")
    found: list[tuple[int, int]] = []
    floor = max(_WEAKEST_STRETCH * sums.max(), 0)
    while len(found) < _STRETCHES and sums.max() > floor:
        first = int(sums.argmax())
        own = importances[first : first + _STRETCH]
        strong = np.flatnonzero(own >= _WEAKEST_END * own.max())
        start = min(int(strong[0]), _STRETCH - _SHORTEST_STRETCH)
        found.append((first + start, first + max(int(strong[-1]) + 1, start + _SHORTEST_STRETCH)))
        sums[max(first - _STRETCH + 1, 0) : first + _STRETCH] = -np.inf
    return found


def with_best_matches(stretches: pd.DataFrame, database: list[Motif]) -> pd.DataFrame:
    """Add the best match of each row's `sequence`."""
    motifs = [
        Motif(word, word, _BASE_SHARES[list(map(LETTERS.index, word))].T, 1)
        for word in stretches["sequence"].unique()
    ]
    matches = match_motifs(motifs, [0.0] * len(motifs), database)
    best = matches.drop_duplicates("motif").set_index("motif")
    return stretches.join(best[["target", "target_name", "q_value"]], on="sequence")
