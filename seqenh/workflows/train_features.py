"""`seqenh train_features`: a network on SeqEnhDL's own feature and label files."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch
import torch

from seqenh.data.splits import deal
from seqenh.errors import InputError
from seqenh.evaluation.metrics import evaluate
from seqenh.io.feature_files import read_feature_files
from seqenh.io.files import atomic
from seqenh.io.tables import write_table
from seqenh.models.device import choose_device
from seqenh.report.page import Page
from seqenh.report.sections import add_learning, add_performance
from seqenh.settings.commands import TrainFeaturesSettings
from seqenh.training.fitted import Job
from seqenh.training.ranks import is_distributed
from seqenh.training.ready_features import fit_to_features
from seqenh.workflows.folder import REPORT, check_folder, config_text, output_folder
from seqenh.workflows.judging import write_metrics

log = logging.getLogger(__name__)

MAY_LEAK = (
    "These features may leak: if their fold changes counted the test positives, as SeqEnhDL's "
    "scripts do, the scores are inflated and say little about new sequence."
)


def train_features(settings: TrainFeaturesSettings) -> Path:
    check_folder(settings)
    if is_distributed(settings.trainer):
        raise InputError("train_features trains on one device. Leave trainer.devices at 1.")
    choose_device(settings.trainer.accelerator)
    shape, name = (settings.layout, settings.channels), settings.model.name
    features, labels = read_feature_files(settings.train_features, settings.train_labels, *shape)
    tested, truth = read_feature_files(settings.test_features, settings.test_labels, *shape)
    if features.shape[1:] != tested.shape[1:]:
        raise InputError(
            f"{settings.test_features} has rows of another width than the training file."
        )
    held_out = np.zeros(len(labels), bool)
    if settings.val:
        shares = {"val": settings.val, "train": 1 - settings.val}
        rng = np.random.default_rng(settings.seed)
        held_out = deal(np.arange(len(labels)), labels, shares, rng)[0] == "val"

    with output_folder(settings, name) as folder:
        network, facts, history = fit_to_features(features, labels, held_out, settings, Job(folder))
        with torch.no_grad():
            logits = [
                network.cpu().eval().fast(part) for part in torch.from_numpy(tested).split(256)
            ]
        scores = torch.cat(logits)[:, 0].sigmoid().numpy()
        rows = np.arange(len(truth))
        evaluation = evaluate(truth, scores, rows, 0.5, {})
        log.info(
            "Test: auROC %.3f, accuracy %.3f",
            evaluation.model.counts.auroc,
            evaluation.calls["accuracy"],
        )
        log.warning(MAY_LEAK)
        with atomic(folder / "network.safetensors") as scratch:
            safetensors.torch.save_file(network.state_dict(), scratch)
        write_table(
            folder / "predictions.tsv",
            pd.DataFrame(
                {"name": [f"row{row + 1}" for row in rows], "label": truth, "score": scores}
            ),
        )
        write_metrics(folder, test=evaluation.summary(), training=facts, notes=[MAY_LEAK])
        page = Page(
            f"{name} on {settings.train_features.name}",
            f"Features read as {settings.layout}.",
            [MAY_LEAK],
        )
        add_performance(page, name, "test", evaluation)
        add_learning(page, history, facts["best_epoch"])
        page.add("code", title="Settings", text=config_text(settings))
        page.write(folder / REPORT)
    log.info("Report: %s", folder / REPORT)
    return folder
