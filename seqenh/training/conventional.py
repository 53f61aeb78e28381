"""Fitting SeqEnhDL's conventional models, and turning them into plain arrays."""

import logging
from typing import Any

import numpy as np
import torch
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from seqenh.data.build import Prepared
from seqenh.data.dataset import Dataset
from seqenh.errors import InputError
from seqenh.models.conventional import Arrays, ConventionalModel, flattened
from seqenh.models.svm.embedding import Linear
from seqenh.settings.commands import TrainSettings
from seqenh.settings.models import ConventionalSettings
from seqenh.training.encoders import fit_encoder
from seqenh.training.fitted import Fitted
from seqenh.training.svms import fit_margin

log = logging.getLogger(__name__)

_MOST_VALUES = 1_000_000_000
_MOST_RBF_ROWS = 50_000  # its time grows with the square of the rows
_SVM_TOLERANCE, _SVM_STEPS = 1e-3, 2000


def _feature_rows(
    model: ConventionalModel, training: Dataset, folds: np.ndarray | None
) -> torch.Tensor:
    """One row for each training window, then one for each reverse strand if those are used."""
    width = model.encoder.channels * (model.window - 2 * model.encoder.trim)
    count, name = len(model.flips) * len(training), model.settings.name
    if count * width > _MOST_VALUES or (name == "rbf_svc" and count > _MOST_RBF_ROWS):
        raise InputError(
            f"{count:,} rows of {width:,} features are too many for {name}: the limits are "
            f"{_MOST_VALUES:,} values, and {_MOST_RBF_ROWS:,} rows for rbf_svc. Use fewer or "
            "shorter windows, or a network or k-mer SVM."
        )
    matrix = torch.empty(len(model.flips), len(training), width)
    for strand, flip in zip(matrix, model.flips, strict=True):
        for rows, codes, _ in model.batches(model.central_pieces(training.sequences), flip=flip):
            tables = None if folds is None else torch.from_numpy(folds[rows])
            strand[rows] = flattened(model.encoder(codes, tables))
    return matrix.flatten(0, 1)


def estimator(settings: ConventionalSettings, seed: int) -> Any:
    options = settings.model_dump(exclude={"kind", "name", "both_strands"}, exclude_none=True)
    kind, fixed = {
        "rbf_svc": (SVC, {"cache_size": 1000}),
        "decision_tree": (DecisionTreeClassifier, {"random_state": seed}),
        "random_forest": (RandomForestClassifier, {"random_state": seed, "n_jobs": -1}),
        "adaboost": (AdaBoostClassifier, {"random_state": seed}),
        "naive_bayes": (GaussianNB, {}),
    }[settings.name]
    return kind(**fixed).set_params(**options)


def _tree_arrays(fitted: Any) -> dict[str, Any]:
    trees = [member.tree_ for member in getattr(fitted, "estimators_", [fitted])]
    shares = [tree.value[:, 0, 1] for tree in trees]
    if isinstance(fitted, AdaBoostClassifier):  # each stump casts its weight as a vote
        votes = 2 * fitted.estimator_weights_ / fitted.estimator_weights_.sum()
        values = [np.where(s > 0.5, vote, -vote) for s, vote in zip(shares, votes, strict=False)]
    else:
        values = [share / len(trees) for share in shares]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    own = np.arange(len(children))[:, None]
    return {
        "roots": roots,
        "depth": max(tree.max_depth for tree in trees),
        "branches": np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None]),
        "features": np.concatenate([tree.feature.clip(0) for tree in trees]),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "values": np.concatenate(values),
    }


def as_arrays(fitted: Any) -> Arrays:
    if isinstance(fitted, SVC):
        arrays = {
            "vectors": fitted.support_vectors_.astype(np.float32),
            "weights": fitted.dual_coef_[0],
            "bias": fitted.intercept_[0],
            "gamma": float(fitted._gamma),  # what gamma="scale" came to
        }
    elif isinstance(fitted, GaussianNB):
        arrays = {"means": fitted.theta_, "variances": fitted.var_, "priors": fitted.class_prior_}
        arrays = {name: array.astype(float) for name, array in arrays.items()}
    else:
        arrays = _tree_arrays(fitted)
    return {name: torch.from_numpy(np.array(array)) for name, array in arrays.items()}


def fit_conventional(
    prepared: Prepared, model: ConventionalSettings, settings: TrainSettings, device: torch.device
) -> Fitted:
    training = prepared.dataset.part("train")
    encoder, folds = fit_encoder(prepared, settings)
    blank = ConventionalModel(model, encoder, training.window, {})
    matrix = _feature_rows(blank, training, folds)
    labels = np.tile(training.labels, len(blank.flips))
    log.info("Training %s on %s features", model.name, f"{matrix.shape[1]:,}")
    facts: dict[str, Any] = {"device": "cpu"}
    cautions: tuple[str, ...] = ()
    if model.name == "linear_svc":  # LIBSVM's time would grow with the square of the rows
        costs = torch.full((len(labels),), model.C or 1.0, dtype=torch.float64, device=device)
        margin = fit_margin(Linear(matrix.to(device)), labels, costs, _SVM_TOLERANCE, _SVM_STEPS)
        arrays = {"weights": margin.weights, "bias": torch.tensor(margin.bias)}
        facts, cautions = margin.facts, margin.cautions
    else:
        arrays = as_arrays(estimator(model, settings.seed).fit(matrix.numpy(), labels))
    trained = ConventionalModel(model, encoder, training.window, arrays)
    trained.notes = cautions
    return Fitted(trained, facts)
