"""Matching motifs to a database with Tomtom's algorithm."""

import logging
import threading
from collections.abc import Iterable

import numpy as np
import pandas as pd

from seqenh.io.meme import Motif
from seqenh.progress import progress

log = logging.getLogger(__name__)

SIGNIFICANT = 0.05
MATCH_COLUMNS = [
    "motif", "target", "target_name", "p_value", "q_value", "importance", "offset", "strand"
]  # fmt: skip
_FEWEST_TARGETS = 25
_PATIENCE_SECONDS = 10
_PAIRS_PER_CHUNK = 2_000_000


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg within each row: for each query on its own, as Tomtom corrects."""
    order = np.argsort(p_values, axis=1)
    size = p_values.shape[1]
    scaled = np.take_along_axis(p_values, order, axis=1) * size / np.arange(1, size + 1)
    adjusted = np.empty_like(scaled)
    np.put_along_axis(adjusted, order, np.minimum.accumulate(scaled[:, ::-1], 1)[:, ::-1], axis=1)
    return adjusted


def compare_motifs(queries: list[Motif], targets: list[Motif]) -> np.ndarray:
    """(5, queries, targets): p-value, score, offset, overlap and strand of each best alignment."""
    from memelite import tomtom

    message = "Matching motifs. The first use after installing compiles for a minute or two."
    notice = threading.Timer(_PATIENCE_SECONDS, log.info, [message])
    notice.start()
    try:
        return tomtom(*([motif.probabilities for motif in side] for side in (queries, targets)))
    finally:
        notice.cancel()


def _chunks(motifs: list[Motif], targets: list[Motif]) -> Iterable[slice]:
    size = _PAIRS_PER_CHUNK // len(targets) + 1
    return progress([slice(at, at + size) for at in range(0, len(motifs), size)], "matching motifs")


def significant_pairs(motifs: list[Motif], targets: list[Motif], q_value: float) -> np.ndarray:
    """(motifs, targets): whether each pair matches below the q-value."""
    found = np.zeros((len(motifs), len(targets)), bool)
    for part in _chunks(motifs, targets):
        found[part] = q_values(compare_motifs(motifs[part], targets)[0].clip(0, 1)) < q_value
    return found


def match_motifs(
    motifs: list[Motif], importances: list[float], targets: list[Motif]
) -> pd.DataFrame:
    """Each motif's best match, and all its others with a q-value below SIGNIFICANT."""
    if not motifs or not targets:
        return pd.DataFrame(columns=MATCH_COLUMNS)
    if len(targets) < _FEWEST_TARGETS:
        log.warning("The database has only %d motifs, too few for sound p-values", len(targets))
    tables = [
        _matches(motifs[part], importances[part], targets) for part in _chunks(motifs, targets)
    ]
    return pd.concat(tables, ignore_index=True)


def _matches(motifs: list[Motif], importances: list[float], targets: list[Motif]) -> pd.DataFrame:
    p_values, _, offsets, _, strands = compare_motifs(motifs, targets)
    p_values = p_values.clip(0, 1)
    adjusted = q_values(p_values)
    listed = adjusted < SIGNIFICANT
    listed[np.arange(len(motifs)), p_values.argmin(axis=1)] = True
    queries, hits = np.nonzero(listed)
    order = np.lexsort([p_values[queries, hits], queries])
    queries, hits = queries[order], hits[order]
    columns = [
        [motifs[query].id for query in queries],
        [targets[hit].id for hit in hits],
        [targets[hit].name for hit in hits],
        p_values[queries, hits],
        adjusted[queries, hits],
        np.array(importances)[queries],
        offsets[queries, hits].astype(int),
        np.where(strands[queries, hits] == 1, "reverse", "forward"),
    ]
    return pd.DataFrame(dict(zip(MATCH_COLUMNS, columns, strict=True)))
