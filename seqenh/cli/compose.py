"""Hydra overrides to a plain config."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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

from seqenh.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# conf/ lies inside the package in a wheel, and beside it in a checkout.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_SAVED = "_saved"
_TEXT_KEYS = ("out", "run")  # a folder may well be called 1e3 or true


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


def override_key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def groups() -> list[str]:
    return sorted(path.name for path in CONF.iterdir() if path.is_dir())


def options(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _parseable(override: str) -> str:
    """Quote a value that Hydra's grammar would refuse or misread, as it does many paths."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise InputError(f"{override!r} is not a setting. Write KEY=VALUE, with no blank around =.")
    if key in _TEXT_KEYS and value != "null" and not value.startswith(("'", '"', "$")):
        return f"{key}={_quoted(value)}"
    try:
        if not OverridesParser.create().parse_override(override).is_sweep_override():
            return override
    except HydraException:
        pass
    if value.startswith("[") and value.endswith("]"):
        return f"{key}=[{','.join(_quoted(item.strip()) for item in value[1:-1].split(','))}]"
    return f"{key}={_quoted(value)}"


def _saved_overrides(path: Path, typed: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Overrides that select a saved config's sections, and its remaining values."""
    try:
        saved = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    if not isinstance(saved, dict):
        raise InputError(f"{path} is not a config. Give a run's config.yaml.")
    selections = []
    for group in set(groups()) & set(saved):
        section = saved.pop(group)
        if section is not None and group not in typed:
            ConfigStore.instance().store(name=_SAVED, group=group, node=section)
            selections.append(f"{group}={_SAVED}")
    return selections, {key: value for key, value in saved.items() if key not in typed}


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
    return InputError(f"there is no setting {key} here.{guess} There are: {', '.join(siblings)}.")


def _compose(command: str, overrides: list[str]) -> DictConfig:
    try:
        return compose(command, overrides)
    except MissingConfigException as error:
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        choices = ", ".join(name for name in error.options or [] if name != _SAVED)
        raise InputError(f"there is no {group}={option}. Choose from: {choices}.") from error
    except HydraException as error:
        if match := re.match(r"Could not override '([^']+)'", str(error)):
            rest = [override for override in overrides if override_key(override) != match[1]]
            raise _unknown_key(match[1], _compose(command, rest)) from error
        raise InputError(" ".join(str(error.__cause__ or error).split())) from error


def compose_config(request: Request, *, resolve: bool = True) -> dict[str, Any]:
    """The command's config with the overrides applied. A value still to be given is '???'."""
    overrides = [_parseable(override) for override in request.overrides]
    values: dict[str, Any] = {}
    if request.saved:
        selections, values = _saved_overrides(request.saved, request.keys)
        overrides = selections + overrides
    if request.extra_conf:
        overrides.append(f"hydra.searchpath=[{_quoted(f'file://{request.extra_conf.absolute()}')}]")
    with initialize_config_dir(str(CONF), version_base="1.3"):
        config = _compose(request.command, overrides)
    try:
        plain: Any = OmegaConf.to_container(config, resolve=resolve)
    except OmegaConfBaseException as error:
        raise InputError(" ".join(str(error).split())) from error
    return plain | values
