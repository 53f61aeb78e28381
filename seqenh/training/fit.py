"""Fitting whichever model the settings name."""

from pathlib import Path

from seqenh.data.build import SIMULATED, Prepared
from seqenh.models.device import choose_device
from seqenh.settings.commands import TrainSettings
from seqenh.settings.features import FoldChangeSettings
from seqenh.settings.models import ConventionalSettings, NetworkSettings
from seqenh.training.fitted import Fitted
from seqenh.training.svms import fit_svm

INFLATED = (
    "Inflated: with features.protocol=as_published the fold-change tables count the validation and "
    "test positives, so the scores say little about new sequence."
)


def fit(prepared: Prepared, settings: TrainSettings, folder: Path) -> Fitted:
    """`folder` receives the logs and the checkpoint of a network."""
    # Lightning and scikit-learn each take seconds to load, so only their own models wait for them.
    model = settings.model
    if isinstance(model, NetworkSettings):
        from seqenh.training.networks import fit_network

        fitted = fit_network(prepared, model, settings, folder)
    elif isinstance(model, ConventionalSettings):
        from seqenh.training.conventional import fit_conventional

        fitted = fit_conventional(prepared, model, settings)
    else:
        fitted = fit_svm(prepared.dataset, model, choose_device(settings.trainer.accelerator))
    features = settings.features
    if isinstance(features, FoldChangeSettings) and features.protocol == "as_published":
        fitted.model.notes += (INFLATED,)
    if SIMULATED in prepared.dataset.notes:
        fitted.model.notes += ("The model was trained on simulated data.",)
    return fitted
