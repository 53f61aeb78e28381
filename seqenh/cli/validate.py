"""A plain config to typed settings, or a message that says what is wrong with it."""

from typing import Any

from pydantic import ValidationError

from seqenh.cli.commands import COMMANDS
from seqenh.cli.compose import Request, compose_config
from seqenh.errors import InputError
from seqenh.settings import commands


def _inapplicable(config: dict[str, Any]) -> dict[str, str]:
    """The keys that this config leaves no use for, each with the reason."""
    reasons = {}
    data, split = config.get("data") or {}, config.get("split") or {}
    if data.get("kind") == "fasta":
        if data.get("negatives"):
            reasons["negatives"] = "data.negatives already gives the negatives"
        if data.get("test_positives"):
            reasons["split.test"] = reasons["split.test_chroms"] = (
                "the test files are the test split"
            )
        reasons["features.controls"] = "with no genome, the training negatives are the controls"
    for name in ("val", "test"):
        if split.get(f"{name}_chroms"):
            reasons.setdefault(f"split.{name}", f"split.{name}_chroms names that split")
    features = config.get("features") or {}
    if features.get("protocol") == "as_published":
        reasons["features.folds"] = "the published protocol does not cross-fit"
    if features.get("scale") == "raw":
        reasons["features.pseudocount"] = "raw fold changes have none"
    model = config.get("model") or {}
    if model.get("kind") in ("spectrum", "gkm"):
        reasons["features"] = f"{model['name']} counts k-mers itself"
    if model and model.get("kind") != "network":
        for key in set(config["trainer"]) - {"accelerator"}:
            reasons[f"trainer.{key}"] = f"{model['name']} is not a network"
    if "input" in config and not config.get("genome"):
        reasons["window"] = "it cuts windows from a genome, and none is given"
    return reasons


def _missing(config: dict[str, Any], prefix: str = "") -> list[str]:
    found = []
    for key, value in config.items():
        if isinstance(value, dict):
            found += _missing(value, f"{prefix}{key}.")
        elif value == "???":
            found.append(f"{prefix}{key}=...")
    return found


def _explain(error: ValidationError, config: dict[str, Any]) -> str:
    """The first faulty key, with all that it could have been."""
    faults: dict[str, list[str]] = {}
    for fault in error.errors():
        # A location also names the alternatives of unions; only its real keys are kept.
        keys, node = [], config
        for step in fault["loc"]:
            if isinstance(node, dict) and step in node:
                keys.append(str(step))
                node = node[step]
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if fault["type"] == "missing":
            message = f"{fault['loc'][-1]} is missing"
        subject = ".".join(keys) + ("" if isinstance(node, dict) else f"={node}")
        faults.setdefault(subject, []).append(message)
    subject, messages = next(iter(faults.items()))
    return f"{subject}{': ' if subject else ''}{', or '.join(dict.fromkeys(messages))}."


def settings_for(request: Request) -> Any:
    config = compose_config(request)
    sections = [key for key, value in config.items() if isinstance(value, dict)]
    for key, reason in _inapplicable(config).items():
        for override, typed in zip(request.overrides, request.keys, strict=True):
            if typed == key or typed.startswith(f"{key}."):
                raise InputError(f"{override} cannot apply: {reason}. Leave it out.")
        if key in sections:
            config[key] = None
    if missing := _missing(config):
        raise InputError(f"give {' and '.join(missing)}")
    try:
        return getattr(commands, COMMANDS[request.command].settings).model_validate(config)
    except ValidationError as error:
        raise InputError(_explain(error, config)) from error
