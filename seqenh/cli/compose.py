"""Hydra overrides to a plain config."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from seqenh.cli.commands import COMMANDS
from seqenh.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# conf/ lies inside the package in a wheel, and beside it in a checkout.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_SAVED = "_saved"
_TEXT_KEYS = ("out", "run", "init", "output")  # a folder may well be called 1e3 or true


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    command: str
    overrides: list[str] = field(default_factory=list)
    saved: Path | None = None  # a config.yaml to start from
    extra_conf: Path | None = None  # a folder of the user's own group options

    @property
    def keys(self) -> list[str]:
        return [override_key(override) for override in self.overrides]

    def typed(self, key: str) -> str | None:
        """The last value that the user gave this key."""
        values = (o.partition("=")[2] for o in reversed(self.overrides) if override_key(o) == key)
        return next((value.strip("'\"") for value in values), None)

    def but(self, overrides: Iterable[str], **changes: Any) -> "Request":
        return replace(self, overrides=list(overrides), **changes)


class Inapplicable(InputError):
    """A key that this config has no use for. Another run of the same command may have one."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def override_key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def groups() -> list[str]:
    return sorted(path.name for path in CONF.iterdir() if path.is_dir())


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def parseable(override: str, *, sweeps: bool = False) -> str:
    """Quote a value that Hydra's grammar would refuse or misread, as it does many paths."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"{override!r} is not a setting. Write KEY=VALUE, with no blank around =.")
    if (
        key in _TEXT_KEYS
        and not sweeps
        and value != "null"
        and not value.startswith(("'", '"', "$"))
    ):
        return f"{key}={quoted(value)}"
    try:
        if not OverridesParser.create().parse_override(override).is_sweep_override() or sweeps:
            return override
    except HydraException:
        pass
    if value.startswith("[") and value.endswith("]"):
        return f"{key}=[{','.join(quoted(item.strip()) for item in value[1:-1].split(','))}]"
    return f"{key}={quoted(value)}"


def read_config(path: Path) -> dict[str, Any]:
    try:
        saved = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    if not isinstance(saved, dict):
        raise InputError(f"{path} is not a config. Give a run's config.yaml.")
    return saved


def _saved_values(request: Request) -> dict[str, Any]:
    """What a saved config gives, and the user has not typed over."""
    saved = read_config(request.saved) if request.saved else {}
    earlier = Path(request.typed("init") or "", "config.yaml").expanduser()
    if request.typed("init") and not request.typed("model") and earlier.is_file():
        saved |= {
            key: value
            for key, value in read_config(earlier).items()
            if key in ("model", "features")
        }
    if dimensions := (saved.get("search") or {}).get("space"):
        # As branches, for overrides to reach.
        saved["search"]["space"] = tree = OmegaConf.create()
        for key, dimension in dimensions.items():
            OmegaConf.update(tree, key, dimension)
    return {key: value for key, value in saved.items() if key not in request.keys}


def _papers_version(override: str, experiment: str | None) -> str:
    """Beside experiment=seqenhdl, model=cnn means that paper's CNN."""
    group, _, option = override.partition("=")
    is_versioned = group in groups() and f"{experiment}_{option}" in options(group)
    return f"{group}={experiment}_{option}" if is_versioned else override


def _flat_keys(config: Any, prefix: str = "") -> Iterator[str]:
    for key, value in config.items():
        yield f"{prefix}{key}"
        if isinstance(value, dict):
            yield from _flat_keys(value, f"{prefix}{key}.")


def _unknown_key(key: str, config: DictConfig) -> InputError:
    known = list(_flat_keys(OmegaConf.to_container(config)))
    section = key.rpartition(".")[0]
    siblings = [name for name in known if name.rpartition(".")[0] == section] or known
    close = difflib.get_close_matches(key, known, 1, 0.75)
    guess = f" Did you mean {close[0]}?" if close else ""
    if section == "trainer" and not close:
        guess = f" Lightning's other arguments need a plus: +{key}=..."
    return Inapplicable(
        key, f"there is no setting {key} here.{guess} There are: {', '.join(siblings)}."
    )


def _compose(command: str, overrides: list[str]) -> DictConfig:
    try:
        return compose(command, overrides)
    except MissingConfigException as error:
        group, _, option = (error.missing_cfg_file or "").partition("/")
        choices = ", ".join(name for name in error.options or [] if name != _SAVED)
        raise InputError(f"there is no {group}={option}. Choose from: {choices}.") from error
    except HydraException as error:
        if match := re.match(r"Could not override '([^']+)'", str(error)):
            rest = [override for override in overrides if override_key(override) != match[1]]
            raise _unknown_key(match[1], _compose(command, rest)) from error
        raise InputError(" ".join(str(error.__cause__ or error).split())) from error


def compose_config(request: Request) -> dict[str, Any]:
    """The command's config with the overrides applied. A value still to be given is '???'."""
    experiment, values = request.typed("experiment"), _saved_values(request)
    overrides = [parseable(_papers_version(override, experiment)) for override in request.overrides]
    if request.command != "tune":
        values.pop("search", None)
    if COMMANDS[request.command].listing:  # the rest is for its runs
        values = values if "runs" in values else {}
    for group in set(groups()) & set(values):
        if (section := values.pop(group)) is not None:
            ConfigStore.instance().store(name=_SAVED, group=group, node=section)
            overrides.insert(0, f"{group}={_SAVED}")
    if request.extra_conf:
        overrides.append(f"hydra.searchpath=[{quoted(f'file://{request.extra_conf.absolute()}')}]")
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = _compose(request.command, overrides)
    try:
        plain: Any = OmegaConf.to_container(config, resolve=True)
    except OmegaConfBaseException as error:
        raise InputError(" ".join(str(error).split())) from error
    return plain | {key: value for key, value in values.items() if key in plain or key == "runs"}
