"""Settings for each kind of model, and for the trainer."""

from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from seqenh.settings.base import Settings, Share, as_list

Sizes = Annotated[list[PositiveInt], BeforeValidator(as_list)]


class NetworkSettings(Settings):
    kind: Literal["network"]
    name: str
    filters: Sizes
    widths: Sizes
    pools: Annotated[list[Annotated[int, Field(ge=0, le=250)]], BeforeValidator(as_list)]
    dropout: Share | list[Share]
    share_channels: bool
    lstm: NonNegativeInt
    pooling: Literal["max", "mean", "max_mean", "flatten", "last"]
    pooled_dropout: Share
    dense: Sizes
    dense_dropout: Share
    init: Literal["torch", "keras"]

    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    l2: NonNegativeFloat
    batch_size: PositiveInt
    patience: PositiveInt | None
    class_weights: bool
    both_strands: bool
    shift: NonNegativeInt

    @property
    def block_dropouts(self) -> list[float]:
        return (
            self.dropout if isinstance(self.dropout, list) else [self.dropout] * len(self.filters)
        )

    @model_validator(mode="after")
    def _stages_fit(self) -> Self:
        sizes = [len(part) for part in (self.filters, self.widths, self.pools, self.block_dropouts)]
        if len(set(sizes)) > 1:
            raise ValueError(
                "filters, widths, pools and dropout need one entry per block, but have "
                + ", ".join(map(str, sizes))
            )
        if self.pooling == "last" and not self.lstm:
            raise ValueError("pooling=last takes a BiLSTM's final states, so it needs model.lstm")
        return self


class TrainerSettings(Settings):
    """Lightning's Trainer arguments. Those not named here are passed on unchecked."""

    model_config = ConfigDict(extra="allow")

    max_epochs: PositiveInt
    accelerator: Literal["auto", "cpu", "gpu", "cuda"]
    devices: PositiveInt | list[NonNegativeInt] | Literal["auto", -1]
    num_nodes: PositiveInt
    strategy: str
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed", 32, 16, "bf16"]


Model = NetworkSettings
