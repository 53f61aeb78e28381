"""Fitting a network to sequences."""

from dataclasses import replace

import torch

from seqenh.data.build import Prepared
from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.models.ensemble import leaves
from seqenh.models.neural import NetworkModel
from seqenh.models.trained import TrainedModel
from seqenh.settings.commands import TrainSettings
from seqenh.settings.models import NetworkSettings
from seqenh.training.datamodule import SequenceDataModule, Serving
from seqenh.training.encoders import fit_encoder
from seqenh.training.fitted import Fitted, Job
from seqenh.training.trainer import run_lightning


def _inherit(model: NetworkModel, start: TrainedModel) -> None:
    """Take over the earlier weights; the last layer's only if the outputs are the same."""
    earlier = next((leaf for leaf, _ in leaves(start) if isinstance(leaf, NetworkModel)), None)
    if earlier is None or type(earlier.encoder) is not type(model.encoder):
        raise InputError(
            "init= holds no network with these features. Leave model= and features= out."
        )
    weights = earlier.network.state_dict()
    if earlier.outputs != model.outputs:
        last = f"head.{len(model.network.head) - 1}."
        weights |= {k: v for k, v in model.network.state_dict().items() if k.startswith(last)}
    try:
        model.network.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(
            f"the network of init= ({earlier.settings.name}, {earlier.window:,} bp) has another "
            "shape than this one. Use its model and window."
        ) from error


def fit_network(
    prepared: Prepared, own: NetworkSettings, settings: TrainSettings, job: Job
) -> Fitted:
    """Train on the train split, and keep the weights with the lowest validation loss."""
    dataset = prepared.dataset
    training = dataset.part("train")
    encoder, folds = fit_encoder(prepared, settings)
    torch.manual_seed(settings.seed)
    model = NetworkModel(own, encoder, training.window, dataset.outputs)
    if job.start:
        _inherit(model, job.start)

    serving = Serving(model.reach, own.batch_size, own.both_strands, own.shift, settings.seed)
    if folds is None and (spares := prepared.training_spares):
        serving = replace(serving, negatives=int((training.labels == 0).sum()))
        dataset = Dataset.join([dataset, spares])
    # The first block looks one-hot DNA up straight from base codes.
    data = SequenceDataModule(dataset, serving, None if folds is None else encoder, folds)
    targets = training.targets, dataset.part("val").targets
    return Fitted(model, *run_lightning(model.network, own, data, targets, settings, job))
