"""The settings of each command."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from seqenh.settings.base import MAX_WINDOW, AbsolutePath, InputPath, Settings, existing_path
from seqenh.settings.data import DatasetSettings
from seqenh.settings.features import Features, FoldChangeSettings
from seqenh.settings.models import Model, TrainerSettings

JASPAR_RELEASE = re.compile(r"JASPAR20(14|16|18|20|22|24|26)")


def _release_or_file(value: str) -> str:
    if JASPAR_RELEASE.fullmatch(value.upper()):
        return value.upper()
    return str(existing_path(value))


MotifDatabase = Annotated[str, AfterValidator(_release_or_file)] | None
Device = Annotated[str, Field(pattern=r"^(auto|cpu|gpu|cuda(:\d+)?)$")]


class FolderOutput(Settings):
    out: AbsolutePath | None
    overwrite: bool


class PrepareSettings(DatasetSettings, FolderOutput):
    pass


class TrainSettings(DatasetSettings, FolderOutput):
    features: Features | None
    model: Model
    trainer: TrainerSettings
    database: MotifDatabase

    @property
    def controls(self) -> int:
        """How many control windows per positive the features need."""
        return self.features.controls if isinstance(self.features, FoldChangeSettings) else 0


class UsesRun(Settings):
    run: InputPath
    device: Device
    cache: AbsolutePath


class PredictSettings(UsesRun):
    input: InputPath
    genome: InputPath | None
    window: Annotated[int, Field(ge=1, le=MAX_WINDOW)] | Literal["model"] | None
    out: AbsolutePath | None


class MotifsSettings(UsesRun, FolderOutput):
    database: MotifDatabase
    top: Annotated[float, Field(gt=0, le=1)]


class ExportSettings(Settings):
    run: InputPath
    out: AbsolutePath
