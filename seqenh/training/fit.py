"""Fitting whichever model the settings name."""

from seqenh.data.build import SIMULATED, Prepared, prepare
from seqenh.data.splits import Shares
from seqenh.errors import InputError
from seqenh.models.device import choose_device
from seqenh.settings.commands import TrainSettings
from seqenh.settings.features import FoldChangeSettings
from seqenh.settings.models import ConventionalSettings, EnsembleSettings, NetworkSettings
from seqenh.training.fitted import Fitted, Job

INFLATED = (
    "Inflated: with features.protocol=as_published the fold-change tables count the validation and "
    "test positives, so the scores say little about new sequence."
)


def prepare_for(settings: TrainSettings, shares: Shares | None = None) -> Prepared:
    """The dataset, with whatever the features and the model want drawn beside it."""
    features, model = settings.features, settings.model
    return prepare(
        settings,
        controls=features.controls if isinstance(features, FoldChangeSettings) else 0,
        negatives_up_to=model.negatives_per_positive if isinstance(model, EnsembleSettings) else 0,
        shares=shares,
    )


def fit(prepared: Prepared, settings: TrainSettings, job: Job) -> Fitted:
    model, device = settings.model, choose_device(settings.trainer.accelerator)
    if prepared.dataset.outputs and not isinstance(model, NetworkSettings | EnsembleSettings):
        raise InputError(
            f"{model.name} has one output. For several, use a network or the default model."
        )
    # Lightning and scikit-learn each take seconds to load, so only their own models wait for them.
    if isinstance(model, EnsembleSettings):
        from seqenh.training.ensemble import fit_ensemble

        fitted = fit_ensemble(prepared, model, settings, job, device)
    elif isinstance(model, NetworkSettings):
        from seqenh.training.networks import fit_network

        fitted = fit_network(prepared, model, settings, job)
    elif isinstance(model, ConventionalSettings):
        from seqenh.training.conventional import fit_conventional

        fitted = fit_conventional(prepared, model, settings, device)
    else:
        from seqenh.training.svms import fit_svm

        fitted = fit_svm(prepared.dataset, model, device)
    fitted.model.to(device)
    features = settings.features
    if isinstance(features, FoldChangeSettings) and features.protocol == "as_published":
        fitted.model.notes += (INFLATED,)
    if SIMULATED in prepared.dataset.notes:
        fitted.model.notes += ("The model was trained on simulated data.",)
    return fitted
