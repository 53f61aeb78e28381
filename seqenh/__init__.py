"""Learn enhancers from DNA sequence.

`run` does what the command line does, and `load` opens a trained model. Both import their
machinery when called, so that `seqenh --help` need not wait for PyTorch.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from seqenh.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from seqenh.models.trained import TrainedModel

__version__ = "0.1.0"
__all__ = ["InputError", "load", "run"]


def load(folder: str | Path, *, device: str = "auto") -> TrainedModel:
    """Open the model of a run folder: `load("checkpoints/run").predict(["ACGT..."])`."""
    from seqenh.models.storage import load_model

    return load_model(folder, device=device)


def run(command: str, *arguments: str) -> Any:
    """Run a command with the arguments it takes in a shell, and return its result."""
    from seqenh.cli.main import execute

    return execute([command, *arguments])
