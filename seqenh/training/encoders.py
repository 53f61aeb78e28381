"""Fitting the features that the settings name."""

import numpy as np

from seqenh.data.build import Prepared
from seqenh.features.fold_change import fit_fold_change
from seqenh.features.onehot import OneHot
from seqenh.models.windowed import Encoder
from seqenh.settings.commands import TrainSettings
from seqenh.settings.features import FoldChangeSettings


def fit_encoder(prepared: Prepared, settings: TrainSettings) -> tuple[Encoder, np.ndarray | None]:
    """The encoder, and each training row's fold-change table if it has tables."""
    if not isinstance(settings.features, FoldChangeSettings):
        return OneHot(), None
    return fit_fold_change(settings.features, prepared.dataset, prepared.controls, settings.seed)
