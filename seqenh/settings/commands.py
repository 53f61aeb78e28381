"""The settings of each command."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from seqenh.settings.base import (
    MAX_WINDOW,
    AbsolutePath,
    InputPath,
    MotifDatabase,
    Settings,
    Share,
    as_list,
)
from seqenh.settings.data import DatasetSettings, Seeded
from seqenh.settings.features import Features
from seqenh.settings.models import Model, NetworkSettings, TrainerSettings

Device = Annotated[str, Field(pattern=r"^(auto|cpu|gpu|cuda(:\d+)?)$")]
TopShare = Annotated[float, Field(gt=0, le=1)]


class FolderOutput(Settings):
    out: AbsolutePath | None
    overwrite: bool


class PrepareSettings(DatasetSettings, FolderOutput):
    pass


class Fitting(FolderOutput, Seeded):
    trainer: TrainerSettings
    resume: bool

    @model_validator(mode="after")
    def _resumes_something(self) -> Self:
        if self.resume and (self.out is None or self.overwrite):
            raise ValueError("resume=true needs the run's out=, and no overwrite=true")
        return self


class TrainSettings(Fitting, DatasetSettings):
    features: Features | None
    model: Model
    init: InputPath | None
    database: MotifDatabase | None


class TrainFeaturesSettings(Fitting):
    train_features: InputPath
    train_labels: InputPath
    test_features: InputPath
    test_labels: InputPath
    layout: Literal["position_major", "k_major"]
    channels: PositiveInt
    val: Share
    model: NetworkSettings


class UsesRun(Settings):
    run: InputPath
    output: str | None
    device: Device
    cache: AbsolutePath


class EvaluateSettings(DatasetSettings, UsesRun, FolderOutput):
    rows: Literal["auto", "test", "all"]


class ReadsInput(UsesRun):
    input: InputPath
    genome: InputPath | None
    window: Annotated[int, Field(ge=1, le=MAX_WINDOW)] | Literal["model"] | None


class PredictSettings(ReadsInput):
    out: AbsolutePath | None


class ExplainSettings(ReadsInput, FolderOutput, Seeded):
    method: Literal["mutagenesis", "deeplift"]
    shuffles: Annotated[int, Field(ge=1, le=1000)]
    logos: Annotated[int, Field(ge=0, le=200)]
    database: MotifDatabase | None


class ScanGenomeSettings(UsesRun, Seeded):
    genome: InputPath
    regions: InputPath | None
    stride: PositiveInt | None
    fpr: Annotated[float, Field(ge=1e-4, lt=1)]
    out: AbsolutePath


class VariantsSettings(UsesRun):
    vcf: InputPath
    genome: InputPath
    out: AbsolutePath | None


class MotifsSettings(UsesRun, FolderOutput):
    database: MotifDatabase | None
    top: TopShare


class SharingSettings(FolderOutput, Seeded):
    runs: Annotated[list[InputPath], BeforeValidator(as_list), Field(min_length=1, max_length=12)]
    database: MotifDatabase
    top: TopShare
    q_value: Annotated[float, Field(gt=0, lt=1)]
    random_sets: Annotated[int, Field(ge=1, le=10_000)]
    expression: InputPath | None
    tissue: str | None
    expressed_above: float
    cache: AbsolutePath

    @model_validator(mode="after")
    def _expression_names_a_tissue(self) -> Self:
        if bool(self.expression) != bool(self.tissue):
            raise ValueError("expression= and tissue= go together")
        return self


class ExportSettings(Settings):
    run: InputPath
    output: str | None
    out: AbsolutePath
