"""A plain config to typed settings, or a message that says what is wrong with it."""

from importlib import import_module
from typing import Any

from pydantic import ValidationError

from seqenh.cli.applicable import applicable
from seqenh.cli.commands import COMMANDS
from seqenh.cli.compose import Request, compose_config, options, override_key, read_config
from seqenh.cli.entries import dataset_entry, each_entry, model_entry
from seqenh.errors import InputError


def settings_class(command: str) -> Any:
    module, name = COMMANDS[command].settings.split(".")
    return getattr(import_module(f"seqenh.settings.{module}"), name)


def _missing(config: dict[str, Any], prefix: str = "") -> list[str]:
    found = []
    for key, value in config.items():
        if isinstance(value, dict):
            found += _missing(value, f"{prefix}{key}.")
        elif value == "???":
            found.append(f"{prefix}{key}=...")
    return found


def _complete(config: dict[str, Any]) -> dict[str, Any]:
    if missing := _missing(config):
        where = (config.get("data") or {}).get("published")
        raise InputError(f"give {' and '.join(missing)}{f' ({where})' if where else ''}")
    return config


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


def _divided(request: Request, keys: set[str]) -> tuple[list[str], list[str]]:
    """The overrides of these keys or of what lies under them, and the rest."""
    own = [o for o in request.overrides if {override_key(o), override_key(o).split(".")[0]} & keys]
    return own, [override for override in request.overrides if override not in own]


def _with_sets(request: Request) -> dict[str, Any]:
    """The data settings typed beside data=multi or data=pooled are for the sets."""
    theirs = {key for key in request.keys if key.startswith("data.")} - {"data.sets"}
    shared, own = _divided(
        request, theirs - ({"data.orthologues"} if request.typed("data") == "pooled" else set())
    )
    config = _complete(compose_config(request.but(own)))
    for_sets = request.but(
        [*shared, *_divided(request, {"experiment"})[0]], command="prepare", saved=None
    )
    sets = each_entry(config["data"]["sets"], dataset_entry, for_sets, _one_config)
    config["data"]["sets"] = {name: each["data"] for name, each in sets.items()}
    return config


def _with_search(request: Request) -> dict[str, Any]:
    """The search space is the model's own unless one is chosen. A typed setting is not searched."""
    if not request.typed("search") and not (
        request.saved and "search" in read_config(request.saved)
    ):
        model = _composed(request.but(_divided(request, {"search"})[1]))["model"]["name"]
        if model not in options("search"):
            raise InputError(
                f"{model} has no search space. Choose search= from: {', '.join(options('search'))}."
            )
        request = request.but([f"search={model}", *request.overrides])
    config = _composed(request)
    for key in request.keys:
        *path, last = key.split(".")
        branch = config["search"]["space"]
        for step in path:
            branch = branch.get(step) or {}
        if path and (branch.pop(last, None) or {}).get("per_layer"):
            raise InputError(
                f"{key} is searched for each layer. Change search.space.{key} instead."
            )
    return config


def _composed(request: Request) -> dict[str, Any]:
    has_sets = request.typed("data") in ("multi", "pooled")
    return _with_sets(request) if has_sets else compose_config(request)


def _one_config(request: Request) -> dict[str, Any]:
    config = _with_search(request) if request.command == "tune" else _composed(request)
    return _complete(applicable(config, request, set(settings_class(request.command).model_fields)))


def _many_configs(request: Request, listing: str) -> dict[str, Any]:
    own, shared = _divided(request, set(compose_config(Request(request.command))))
    config = compose_config(request.but(own))
    entries = config.pop(listing)
    if "runs" in config:  # saved by this command
        if shared or request.typed(listing):
            raise InputError(f"{request.saved} fixes every run's settings. Edit them there.")
        return config
    _complete({listing: entries})
    runs = request.but(shared, command="train")
    if request.command == "contrast" and _divided(runs, {"negatives"})[0]:
        raise InputError("negatives cannot apply: each dataset is the other's. Leave it out.")
    read = model_entry if listing == "models" else dataset_entry
    configs = each_entry(entries, read, runs, _one_config)
    for each in configs.values():
        if request.command == "contrast" and each["negatives"]:  # unused, so the cheapest kind
            each["negatives"] = {"kind": "shuffle", "ratio": 1}
    return config | {"runs": configs}


def settings_for(request: Request) -> Any:
    listing = COMMANDS[request.command].listing
    config = _many_configs(request, listing) if listing else _one_config(request)
    try:
        return settings_class(request.command).model_validate(config)
    except ValidationError as error:
        raise InputError(_explain(error, config)) from error


def trial_settings(request: Request, overrides: list[str]) -> Any:
    """What `train` would run with the settings of a `tune` request, and these overrides."""
    kept = _divided(request, {"search", "out", "overwrite", "resume"})[1]
    return settings_for(request.but([*kept, *overrides], command="train"))
