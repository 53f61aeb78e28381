"""Settings that decide a dataset: its source, negatives and splits."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from seqenh.settings.base import (
    MAX_WINDOW,
    AbsolutePath,
    InputPath,
    InputPaths,
    Names,
    Settings,
    Share,
)


class Windowing(Settings):
    """How regions become windows."""

    window: Annotated[int, Field(ge=10, le=MAX_WINDOW)] | Literal["auto"] | None
    tile: bool
    flank: Annotated[int, Field(ge=0, le=MAX_WINDOW)]
    mask_repeats: bool
    exclude: InputPaths

    @model_validator(mode="after")
    def _tiles_need_a_length(self) -> Self:
        if self.tile and self.window is None:
            raise ValueError("data.tile=true needs a length, such as data.window=200")
        return self


class RegionData(Windowing):
    kind: Literal["bed"]
    genome: InputPath
    regions: InputPath

    @property
    def title(self) -> str:
        return self.regions.name


class DemoData(Windowing):
    kind: Literal["demo"]
    enhancers: Annotated[int, Field(ge=50, le=100_000)]

    @property
    def title(self) -> str:
        return "simulated enhancers"


class FastaData(Settings):
    kind: Literal["fasta"]
    positives: InputPath
    negatives: InputPath | None
    test_positives: InputPath | None
    test_negatives: InputPath | None

    @property
    def title(self) -> str:
        return self.positives.name

    @model_validator(mode="after")
    def _test_files_mirror_training_files(self) -> Self:
        expected = bool(self.test_positives and self.negatives)
        if bool(self.test_negatives) != expected:
            raise ValueError(
                "give data.test_negatives when, and only when, you give both data.test_positives "
                "and data.negatives"
            )
        return self


Ratio = Annotated[float, Field(gt=0, le=1000)]


class GenomicNegatives(Settings):
    kind: Literal["random", "gc", "gc_repeat"]
    ratio: Ratio
    exclude: InputPaths
    gc_tolerance: Share | None = None
    repeat_tolerance: Share | None = None


class FlankNegatives(Settings):
    kind: Literal["flank"]
    ratio: Ratio
    exclude: InputPaths
    reach: Annotated[PositiveInt, Field(le=1000)]


class ShuffledNegatives(Settings):
    kind: Literal["shuffle"]
    ratio: Ratio


class RegionNegatives(Settings):
    kind: Literal["regions"]
    regions: InputPath
    ratio: Ratio | None


class SplitSettings(Settings):
    method: Literal["chromosome", "random"]
    val: Share
    test: Share
    val_chroms: Names
    test_chroms: Names

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("split.val and split.test must add up to less than 1")
        return self


Data = Annotated[RegionData | DemoData | FastaData, Field(discriminator="kind")]
Negatives = Annotated[
    GenomicNegatives | FlankNegatives | ShuffledNegatives | RegionNegatives,
    Field(discriminator="kind"),
]


class DatasetSettings(Settings):
    """All that a dataset depends on. `negatives` is None where the data brings its own."""

    data: Data
    negatives: Negatives | None
    split: SplitSettings
    seed: Annotated[NonNegativeInt, Field(lt=2**32)]
    cache: AbsolutePath

    @model_validator(mode="after")
    def _negatives_have_a_source(self) -> Self:
        if isinstance(self.data, FastaData):
            if not self.data.negatives and not isinstance(self.negatives, ShuffledNegatives):
                raise ValueError(
                    "data=fasta has no genome to draw negatives from: give data.negatives=FILE, "
                    "or negatives=shuffle"
                )
        elif self.negatives is None:
            raise ValueError("regions need negatives: choose one, such as negatives=gc")
        return self
