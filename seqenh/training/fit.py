"""Fitting whichever model the settings name."""

from pathlib import Path

from seqenh.data.build import SIMULATED, Prepared
from seqenh.settings.commands import TrainSettings
from seqenh.settings.features import FoldChangeSettings
from seqenh.training.fitted import Fitted

INFLATED = (
    "Inflated: with features.protocol=as_published the fold-change tables count the validation and "
    "test positives, so the scores say little about new sequence."
)


def fit(prepared: Prepared, settings: TrainSettings, folder: Path) -> Fitted:
    """`folder` receives the logs and the checkpoint of a network."""
    # Imported here because Lightning takes seconds to load, and only networks need it.
    from seqenh.training.networks import fit_network

    fitted = fit_network(prepared, settings, folder)
    features = settings.features
    if isinstance(features, FoldChangeSettings) and features.protocol == "as_published":
        fitted.model.notes += (INFLATED,)
    if SIMULATED in prepared.dataset.notes:
        fitted.model.notes += ("The model was trained on simulated data.",)
    return fitted
