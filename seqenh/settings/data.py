"""Settings that decide a dataset: its source, negatives and splits."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from seqenh.settings.base import (
    MAX_WINDOW,
    AbsolutePath,
    InputPath,
    Names,
    Settings,
    Share,
    Source,
    Sources,
    as_list,
)


class Windowing(Settings):
    """How regions become windows."""

    window: Annotated[int, Field(ge=10, le=MAX_WINDOW)] | Literal["auto"] | None
    tile: bool
    flank: Annotated[int, Field(ge=0, le=MAX_WINDOW)]
    mask_repeats: bool
    exclude: Sources

    @model_validator(mode="after")
    def _tiles_need_a_length(self) -> Self:
        if self.tile and self.window is None:
            raise ValueError("data.tile=true needs a length, such as data.window=200")
        return self


class RegionData(Windowing):
    """Region files, and the rules that pick enhancers from them."""

    kind: Literal["bed"]
    genome: Source
    regions: Annotated[list[Source], BeforeValidator(as_list), Field(min_length=1)]
    published: str | None = None
    vista_tissue: str | None = None
    first_rows: PositiveInt | None = None
    states: Names = Field(default_factory=list)
    avoid: Sources = Field(default_factory=list)
    subtract: Sources = Field(default_factory=list)
    tss: Source | None = None
    tss_distance: NonNegativeInt = 0
    orthologues: Source | None = None
    orthologue_species: Names = Field(default_factory=list)

    @property
    def title(self) -> str:
        return ", ".join(Path(source).name for source in self.regions)


class DemoData(Windowing):
    kind: Literal["demo"]
    enhancers: Annotated[int, Field(ge=50, le=100_000)]
    cell_type: Literal["blood", "liver", "immune"]
    divergence: Annotated[float, Field(ge=0, le=0.5)]

    @property
    def title(self) -> str:
        return "simulated enhancers"


class FastaData(Settings):
    kind: Literal["fasta"]
    positives: Source
    negatives: Source | None
    test_positives: Source | None
    test_negatives: Source | None
    positive_tag: str | None
    negative_tag: str | None

    @property
    def title(self) -> str:
        return Path(self.positives).name

    @model_validator(mode="after")
    def _test_files_mirror_training_files(self) -> Self:
        expected = bool(self.test_positives and self.negatives)
        if bool(self.test_negatives) != expected:
            raise ValueError(
                "give data.test_negatives when, and only when, you give both data.test_positives "
                "and data.negatives"
            )
        return self


class PreparedData(Settings):
    kind: Literal["prepared"]
    folder: InputPath

    @property
    def title(self) -> str:
        return self.folder.name


class _Sets(Settings):
    @property
    def title(self) -> str:
        return ", ".join(vars(self)["sets"])


class MultiData(_Sets):
    """Several sets of regions on one genome, each with an output of its own."""

    kind: Literal["multi"]
    sets: Annotated[
        dict[str, Annotated[RegionData | DemoData, Field(discriminator="kind")]],
        Field(min_length=2),
    ]


OneSet = RegionData | DemoData | FastaData | PreparedData


class PooledData(_Sets):
    """Several datasets, such as species, as one."""

    kind: Literal["pooled"]
    sets: Annotated[dict[str, Annotated[OneSet, Field(discriminator="kind")]], Field(min_length=2)]
    orthologues: Sources


def brings_negatives(data: OneSet | MultiData | PooledData) -> bool:
    if isinstance(data, PooledData):
        return all(map(brings_negatives, data.sets.values()))
    return isinstance(data, PreparedData) or (isinstance(data, FastaData) and bool(data.negatives))


Ratio = Annotated[float, Field(gt=0, le=1000)]


class GenomicNegatives(Settings):
    kind: Literal["random", "gc", "gc_repeat"]
    ratio: Ratio
    exclude: Sources
    gc_tolerance: Share | None = None
    repeat_tolerance: Share | None = None


class FlankNegatives(Settings):
    kind: Literal["flank"]
    ratio: Ratio
    exclude: Sources
    reach: Annotated[PositiveInt, Field(le=1000)]


class ShuffledNegatives(Settings):
    kind: Literal["shuffle"]
    ratio: Ratio


class RegionNegatives(Settings):
    kind: Literal["regions"]
    regions: Source
    ratio: Ratio | None
    shared: Literal["drop", "positive"]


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


Data = Annotated[OneSet | MultiData | PooledData, Field(discriminator="kind")]
Negatives = Annotated[
    GenomicNegatives | FlankNegatives | ShuffledNegatives | RegionNegatives,
    Field(discriminator="kind"),
]


class Seeded(Settings):
    seed: Annotated[NonNegativeInt, Field(lt=2**32)]


class DatasetSettings(Seeded):
    """All that a dataset depends on. `negatives` is None where the data brings its own."""

    data: Data
    negatives: Negatives | None
    split: SplitSettings
    cache: AbsolutePath

    @model_validator(mode="after")
    def _negatives_have_a_source(self) -> Self:
        sets = self.data.sets.values() if isinstance(self.data, PooledData) else [self.data]
        for data in sets:
            if brings_negatives(data):
                continue
            if isinstance(data, FastaData) and not isinstance(self.negatives, ShuffledNegatives):
                raise ValueError(
                    "data=fasta has no genome to draw negatives from: give data.negatives=FILE, "
                    "or negatives=shuffle"
                )
            if self.negatives is None:
                raise ValueError("regions need negatives: choose one, such as negatives=gc")
        return self
