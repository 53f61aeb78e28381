"""Lists of models or datasets, and the settings that are shared among their entries."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from seqenh.cli.compose import Inapplicable, Request, options, override_key, quoted
from seqenh.errors import InputError

_FASTA = re.compile(r"\.(fa|fasta|fna|fas)(\.\w+)?$", re.I)
_SUFFIXES = re.compile(r"(\.(gz|bgz|bed|fa|fasta|fna|fas|tsv|csv|txt|xls|\w+Peak))+$", re.I)


def model_entry(entry: str) -> tuple[str, list[str]]:
    """Its name and its overrides. cnn/fold_change is a model with features of its own."""
    model, _, features = entry.partition("/")
    return entry.replace("/", "_"), [
        f"model={model}",
        *([f"features={features}"] if features else []),
    ]


def dataset_entry(entry: str) -> tuple[str, list[str]]:
    """A preset, a prepared folder, a FASTA file of positives, or a region file."""
    path = Path(entry).expanduser().absolute()
    name, text = _SUFFIXES.sub("", path.resolve().name), quoted(str(path))
    if (path / "dataset.tsv").exists():
        return path.resolve().name, ["data=prepared", f"data.folder={text}"]
    if entry in options("data") or (re.fullmatch(r"\w+", entry) and not path.exists()):
        return entry, [f"data={entry}"]
    if _FASTA.search(entry):
        return name, ["data=fasta", f"data.positives={text}"]
    return name, ["data=bed", f"data.regions={text}"]


def each_entry(
    entries: Any,
    read: Callable[[str], tuple[str, list[str]]],
    shared: Request,
    make: Callable[[Request], dict[str, Any]],
) -> dict[str, dict[str, Any]]:
    """A config for each entry. A shared setting goes to those that it applies to, if any does."""
    entries = [str(entry) for entry in entries] if isinstance(entries, list) else [str(entries)]
    if len(set(entries)) < max(len(entries), 2):
        raise InputError(f"give a list of two or more, each once, not [{','.join(entries)}].")
    configs: dict[str, dict[str, Any]] = {}
    refusals: dict[str, list[Inapplicable]] = {}
    for entry in entries:
        name, own = read(entry)
        while name in configs:
            name += "_2"
        fixed = set(map(override_key, own))
        if clash := fixed & set(shared.keys) - {"features"}:
            raise InputError(
                f"{clash.pop()}= cannot apply: the list already decides it. Leave it out."
            )
        overrides = [
            override for override in shared.overrides if override_key(override) not in fixed
        ]
        while name not in configs:
            try:
                configs[name] = make(shared.but([*own, *overrides]))
            except Inapplicable as refusal:
                if refusal.key not in map(override_key, overrides):
                    raise
                refusals.setdefault(refusal.key, []).append(refusal)
                overrides = [o for o in overrides if override_key(o) != refusal.key]
    for refused in refusals.values():
        if len(refused) == len(entries):
            raise refused[0]
    return configs
