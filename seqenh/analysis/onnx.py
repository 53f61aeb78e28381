"""A model of networks as an ONNX file, checked against the model before it is kept."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from seqenh.errors import InputError
from seqenh.features.onehot import one_hot
from seqenh.io.files import atomic
from seqenh.io.sequences import Sequences
from seqenh.models.plain import plain_module
from seqenh.models.trained import TrainedModel

_TOLERANCE = 1e-4


def layout_note(model: TrainedModel) -> str:
    outputs = f" for {', '.join(model.outputs)}" if model.outputs else ""
    return (
        f"Input 'dna': float32 (batch, 4, {model.window}), one-hot in the order A, C, G, T, with N "
        f"all zero. Output 'score': (batch, {model.width}) probabilities{outputs}, as seqenh "
        "predict gives them, so the strands are already handled."
    )


def write_onnx(model: TrainedModel, path: Path) -> float:
    """Returns the largest difference that onnxruntime showed on random sequences."""
    codes = (
        np.random.default_rng(0)
        .choice(5, (7, model.window), p=[0.2475] * 4 + [0.01])
        .astype(np.uint8)
    )
    dna = one_hot(torch.from_numpy(codes)).contiguous()
    expected = model.score(Sequences.packed(codes.ravel(), np.full(len(codes), model.window)))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), atomic(path) as scratch:
        program = torch.onnx.export(
            plain_module(model, scores=True),
            (dna[:3],),
            input_names=["dna"],
            output_names=["score"],
            dynamic_shapes=({0: "batch"},),
            verbose=False,
        )
        assert program is not None
        program.model.doc_string = " ".join([layout_note(model), *model.notes])
        for node in program.model.graph.all_nodes():  # stack traces, with the user's paths
            node.metadata_props.clear()
        scratch.write_bytes(program.model_proto.SerializeToString())
        session = onnxruntime.InferenceSession(str(scratch), providers=["CPUExecutionProvider"])
        (scores,) = session.run(None, {"dna": dna.numpy()})
        difference = float(np.abs(scores - expected.reshape(scores.shape)).max())
        if not difference < _TOLERANCE:
            raise InputError(
                f"the ONNX model's scores differ by {difference:.2g}, so it was not kept."
            )
    return difference
