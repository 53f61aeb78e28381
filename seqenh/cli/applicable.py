"""A setting that cannot apply is an error if it was typed, and is left out if it is a default."""

from collections.abc import Iterator
from typing import Any

from seqenh.cli.compose import Inapplicable, Request
from seqenh.errors import InputError
from seqenh.settings.data import Windowing

Reasons = Iterator[tuple[str, str]]


def _brings_negatives(data: dict[str, Any]) -> bool:
    if data["kind"] == "pooled":
        return isinstance(data["sets"], dict) and all(map(_brings_negatives, data["sets"].values()))
    return data["kind"] == "prepared" or bool(data.get("negatives"))


def _of_data(config: dict[str, Any], command: str) -> Reasons:
    data, split = config["data"], config["split"]
    if _brings_negatives(data):
        yield "negatives", "the data brings its own negatives"
    if data["kind"] in ("fasta", "prepared", "pooled"):
        yield "features.controls", "with no one genome, the training negatives are the controls"
    if data["kind"] == "prepared" and command != "cv":
        yield "split", "a prepared dataset keeps its splits"
    if data.get("test_positives"):
        if command == "cv":
            raise InputError("cv tests every row, so it takes no test files. Leave them out.")
        for key in ("split.test", "split.test_chroms"):
            yield key, "the test files are the test split"
    for name in ("val", "test"):
        if split[f"{name}_chroms"]:
            yield f"split.{name}", f"split.{name}_chroms names that split"
    if command == "cv":
        for key in ("split.test", "split.test_chroms", "split.val_chroms"):
            yield key, "each fold is the test split in turn"
    if not data.get("tss"):
        yield "data.tss_distance", "data.tss gives no start sites"
    if not data.get("orthologues"):
        yield "data.orthologue_species", "data.orthologues gives no table"
    if data["kind"] == "fasta" and not data["negatives"]:
        yield "data.negative_tag", "data.negatives gives no file"


def _of_model(config: dict[str, Any]) -> Reasons:
    model, features = config["model"], config.get("features") or {}
    if features.get("protocol") == "as_published":
        yield "features.folds", "the published protocol does not cross-fit"
    if features.get("scale") == "raw":
        yield "features.pseudocount", "raw fold changes have none"
    if model["kind"] in ("spectrum", "gkm"):
        yield "features", f"{model['name']} counts k-mers itself"
    if model["kind"] != "network" and not model.get("network"):
        for key in set(config["trainer"]) - {"accelerator"}:
            yield f"trainer.{key}", f"{model['name']} trains no network"
        if model["kind"] == "ensemble":
            yield "features", "the motif scan reads bases itself"
        else:
            yield "init", f"{model['name']} cannot be fine-tuned"


def _reasons(config: dict[str, Any], command: str, fields: set[str]) -> Reasons:
    for key in set(config) - fields:
        yield key, f"{command} has no use for it"
    if "data" in config:
        yield from _of_data(config, command)
    if "model" in fields:
        yield from _of_model(config)
    if "input" in config and not config.get("genome"):
        yield "window", "it cuts windows from a genome, and none is given"
    if config.get("method") == "mutagenesis":
        yield "shuffles", "only DeepLIFT uses them"


def applicable(config: dict[str, Any], request: Request, fields: set[str]) -> dict[str, Any]:
    """The config with only the top-level keys in `fields`."""
    reasons = dict(_reasons(config, request.command, fields))
    data = config.get("data") or {}
    if data.get("kind") not in (None, "bed", "demo"):
        # An experiment cuts windows with flanks, which other kinds of data do not have.
        if "flank" in data and not request.typed("features.trim") and "trim" in config["features"]:
            config["features"]["trim"] = (
                next(iter(data["sets"].values())).get("flank", 0)
                if isinstance(data.get("sets"), dict)
                else 0
            )
        for key in set(Windowing.model_fields) & set(data):
            reasons[f"data.{key}"] = "these sequences are used as they are"
            del data[key]
    for key, reason in reasons.items():
        for override, typed in zip(request.overrides, request.keys, strict=True):
            if typed == key or typed.startswith(f"{key}."):
                raise Inapplicable(typed, f"{override} cannot apply: {reason}. Leave it out.")
        if key in ("negatives", "features"):
            config[key] = None
    return {key: value for key, value in config.items() if key in fields}
