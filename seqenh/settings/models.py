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

from seqenh.settings.base import MAX_K, MAX_L, KmerLength, Settings, Share, as_list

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
    averaging: NonNegativeFloat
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


class ScanSettings(Settings):
    name: str
    motifs: str  # a MotifDatabase, but unchecked: a saved model no longer needs the file
    longest_word: Annotated[int, Field(ge=2, le=5)]
    penalty: PositiveFloat
    both_strands: Literal[True] = True


class EnsembleSettings(Settings):
    kind: Literal["ensemble"]
    name: str
    scan: ScanSettings | None
    network: NetworkSettings | None
    negatives_per_positive: Annotated[int, Field(ge=0, le=20)]

    @model_validator(mode="after")
    def _has_a_member(self) -> Self:
        if not self.scan and not self.network:
            raise ValueError("scan and network cannot both be null")
        return self


class _Margin(Settings):
    """What all SVMs share. Of several values of C, validation picks one."""

    name: str
    C: Annotated[list[PositiveFloat], BeforeValidator(as_list), Field(min_length=1)]
    class_weights: bool
    merge_strands: bool
    tolerance: PositiveFloat
    max_steps: PositiveInt


class SpectrumSettings(_Margin):
    kind: Literal["spectrum"]
    k: KmerLength
    mismatches: NonNegativeInt = 0
    gaps: NonNegativeInt | None = None  # if given, the features are pairs of k-mers
    degree: Literal[1, 2] = 1

    @property
    def word_length(self) -> int:
        return self.k if self.gaps is None else 2 * self.k

    @model_validator(mode="after")
    def _features_fit_in_memory(self) -> Self:
        if sum([self.mismatches > 0, self.gaps is not None, self.degree > 1]) > 1:
            raise ValueError("mismatches, gaps and degree cannot be combined")
        if self.mismatches >= self.k:
            raise ValueError("mismatches must be fewer than k")
        if self.gaps is not None and (self.k > 4 or self.word_length + self.gaps > MAX_K):
            raise ValueError(f"pairs need k of at most 4, and 2k + gaps of at most {MAX_K}")
        if self.degree > 1 and self.k > 6:
            raise ValueError("degree 2 needs a weight for each pair of k-mers, so k is at most 6")
        return self


class GkmSettings(_Margin):
    kind: Literal["gkm"]
    kernel: Literal["estimated", "gapped"]
    l: PositiveInt  # noqa: E741 (the name that the field knows)
    k: PositiveInt
    d: NonNegativeInt
    centre_weighted: bool

    @model_validator(mode="after")
    def _words_fit_in_memory(self) -> Self:
        if self.l > MAX_L:
            raise ValueError(
                f"l={self.l} needs several tables of 4^{self.l} weights; l is at most {MAX_L}"
            )
        if self.k > self.l or self.d > self.l - self.k:
            raise ValueError("k must be at most l, and d at most l - k")
        return self


SvmSettings = Annotated[SpectrumSettings | GkmSettings, Field(discriminator="kind")]


class ConventionalSettings(Settings):
    """One of scikit-learn's classifiers, on flattened features."""

    kind: Literal["conventional"]
    name: Literal[
        "linear_svc", "rbf_svc", "decision_tree", "random_forest", "adaboost", "naive_bayes"
    ]
    both_strands: bool
    C: PositiveFloat | None = None
    gamma: PositiveFloat | Literal["scale"] | None = None
    max_depth: PositiveInt | None = None
    n_estimators: PositiveInt | None = None
    max_features: PositiveInt | Literal["sqrt"] | None = None


class TrainerSettings(Settings):
    """Lightning's Trainer arguments. Those not named here are passed on unchecked."""

    model_config = ConfigDict(extra="allow")

    max_epochs: PositiveInt
    accelerator: Literal["auto", "cpu", "gpu", "cuda"]
    devices: PositiveInt | list[NonNegativeInt] | Literal["auto", -1]
    num_nodes: PositiveInt
    strategy: str
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed", 32, 16, "bf16"]


Model = Annotated[
    EnsembleSettings | NetworkSettings | SpectrumSettings | GkmSettings | ConventionalSettings,
    Field(discriminator="kind"),
]
