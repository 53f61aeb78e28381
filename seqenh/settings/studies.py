"""The settings of the commands that fit many models."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from seqenh.settings.base import InputPath, Names, Settings
from seqenh.settings.commands import FolderOutput, TrainSettings

MAX_RUNS = 40


class CvSettings(TrainSettings):
    folds: Annotated[int, Field(ge=2, le=MAX_RUNS)]


class ManyRuns(FolderOutput):
    runs: Annotated[dict[str, TrainSettings], Field(min_length=2, max_length=MAX_RUNS)]

    @field_validator("runs")
    @classmethod
    def _names_can_be_folders(cls, runs: dict[str, TrainSettings]) -> dict[str, TrainSettings]:
        if any("/" in name or name in ("", ".", "..") for name in runs):
            raise ValueError("each name must be able to name a folder")
        return runs


class TransferSettings(ManyRuns):
    divergence: InputPath | None
    groups: dict[str, Names] | None

    @model_validator(mode="after")
    def _groups_name_datasets(self) -> Self:
        if self.groups is not None and len(self.groups) < 2:
            raise ValueError("groups needs two or more, to test against each other")
        for group, names in (self.groups or {}).items():
            if len(set(names)) < 2 or not set(names) <= set(self.runs):
                raise ValueError(f"group {group} needs two or more of: {', '.join(self.runs)}")
        return self


class Dimension(Settings):
    """A range, of whole numbers if both ends are, or a list of choices."""

    low: int | float | None = None
    high: int | float | None = None
    log: bool = False
    choices: list[Any] | None = None
    per_layer: bool = False

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if self.low is None or self.high is None:
            if not self.choices or (self.low, self.high) != (None, None):
                raise ValueError("give low and high, or choices")
        elif self.choices or self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("a range needs low <= high, above 0 if log, and no choices")
        return self


def _leaves(tree: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(tree, dict) and not {"low", "high", "choices"} & set(tree):
        for key, branch in tree.items():
            yield from _leaves(branch, f"{path}.{key}".lstrip("."))
    elif tree is not None:
        yield path, tree


class SearchSettings(Settings):
    trials: PositiveInt
    workers: Annotated[int, Field(ge=1, le=256)]
    storage: Annotated[str, Field(pattern="://")] | None
    name: str
    metric: Literal["auroc", "loss"]
    prune: bool
    layers: Dimension | None
    space: Annotated[dict[str, Dimension], Field(min_length=1)]

    @field_validator("space", mode="before")
    @classmethod
    def _by_dotted_key(cls, tree: Any) -> dict[str, Any]:
        return dict(_leaves(tree, ""))

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        for key, dimension in self.space.items():
            if key.partition(".")[0] in ("seed", "split"):
                raise ValueError(f"{key} cannot be searched: it decides which rows are tested")
            if dimension.per_layer and not self.layers:
                raise ValueError(f"{key} is chosen per layer, which needs search.layers")
        return self


class TuneSettings(TrainSettings):
    search: SearchSettings
