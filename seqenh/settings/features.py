"""Settings for what a model sees of a sequence."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat

from seqenh.settings.base import KmerLength, Settings, as_list


class OneHotSettings(Settings):
    kind: Literal["onehot"]


class FoldChangeSettings(Settings):
    kind: Literal["fold_change"]
    ks: Annotated[list[KmerLength], BeforeValidator(as_list), Field(min_length=1, max_length=12)]
    controls: Annotated[int, Field(ge=0, le=20)]
    protocol: Literal["cross_fitted", "as_published"]
    folds: Annotated[int, Field(ge=2, le=20)]
    scale: Literal["log", "raw"]
    pseudocount: PositiveFloat
    merge_strands: bool
    trim: NonNegativeInt


Features = Annotated[OneHotSettings | FoldChangeSettings, Field(discriminator="kind")]
