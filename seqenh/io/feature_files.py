"""SeqEnhDL's feature and label files: rows of numbers, without titles or names."""

import warnings
from pathlib import Path

import numpy as np

from seqenh.errors import InputError
from seqenh.io.files import open_text


def _numbers(path: Path) -> np.ndarray:
    with open_text(path) as handle, warnings.catch_warnings(action="ignore"):
        try:
            rows = np.loadtxt((line.replace(",", " ") for line in handle), np.float32, ndmin=2)
        except ValueError as error:
            raise InputError(f"{path} is not equal rows of numbers: {str(error)[:100]}") from error
    if not rows.size or not np.isfinite(rows).all():
        raise InputError(f"{path} is empty, or holds NaN or infinite values.")
    return rows


def read_feature_files(
    features: Path, labels: Path, layout: str, channels: int
) -> tuple[np.ndarray, np.ndarray]:
    """(rows, channels, positions) features, and labels with 1 for an enhancer."""
    rows, pairs = _numbers(features), _numbers(labels)
    if pairs.shape[1] != 2 or not (np.sort(pairs, axis=1) == [0, 1]).all():
        raise InputError(f"{labels} must have '1 0' (an enhancer) or '0 1' on every line.")
    if len(pairs) != len(rows):
        raise InputError(f"{features} has {len(rows):,} rows, but {labels} has {len(pairs):,}.")
    if pairs[:, 0].min() == pairs[:, 0].max():
        raise InputError(f"{labels}: all {len(pairs):,} rows are of one class.")
    if rows.shape[1] % channels:
        raise InputError(
            f"{features} has {rows.shape[1]} columns, not a multiple of channels={channels}."
        )
    if layout == "k_major":
        return rows.reshape(len(rows), channels, -1), pairs[:, 0].astype(np.int64)
    return rows.reshape(len(rows), -1, channels).swapaxes(1, 2), pairs[:, 0].astype(np.int64)
