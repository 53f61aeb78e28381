"""What all settings share, and the product's limits."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

MAX_WINDOW = 100_000
MAX_K = 12
MAX_L = 13  # of gkm-SVM, whose tables then take 268 MB each
MAX_PARAMETERS = 200_000_000


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )


def as_list(value: Any) -> Any:
    """Let a key that takes a list take a single value too."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _absolute(path: Path) -> Path:
    # Absolute, so that a saved config repeats the run from any folder.
    return path.expanduser().absolute()


def existing_path(name: str | Path) -> Path:
    path = _absolute(Path(name))
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


def is_url(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


JASPAR_RELEASE = re.compile(r"JASPAR20(14|16|18|20|22|24|26)")


def _release_or_file(value: str) -> str:
    if JASPAR_RELEASE.fullmatch(value.upper()):
        return value.upper()
    return value if is_url(value) else str(existing_path(value))


MotifDatabase = Annotated[str, AfterValidator(_release_or_file)]
AbsolutePath = Annotated[
    Path,
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
    AfterValidator(_absolute),
]
InputPath = Annotated[AbsolutePath, AfterValidator(existing_path)]
# A file, or the address of one to download.
Source = Annotated[
    Path | str, PlainValidator(lambda value: value if is_url(value) else existing_path(str(value)))
]
Sources = Annotated[list[Source], BeforeValidator(as_list)]
Names = Annotated[list[str], BeforeValidator(as_list)]
Share = Annotated[float, Field(ge=0, lt=1)]
KmerLength = Annotated[int, Field(ge=1, le=MAX_K)]
