"""A weighted sum of other models: the default one, a cross-validation's folds, or one output."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch

from seqenh.errors import InputError
from seqenh.io.sequences import Sequences
from seqenh.models.trained import OK, TrainedModel


class Ensemble(TrainedModel):
    """Its values are its members' values side by side, times `blend`, plus `bias`.

    With `of_scores` it blends their scores instead, and the result is itself a score.
    """

    kind = "ensemble"

    def __init__(
        self,
        members: Sequence[TrainedModel],
        blend: np.ndarray,
        bias: np.ndarray,
        *,
        outputs: tuple[str, ...] = (),
        of_scores: bool = False,
    ) -> None:
        self.members, self.blend, self.bias = list(members), blend, bias
        self.outputs, self.of_scores = outputs, of_scores
        self.window, self.threshold = members[0].window, members[0].threshold
        self.gives_logits = members[0].gives_logits and not of_scores
        self.notes = tuple(dict.fromkeys(note for member in members for note in member.notes))

    def combine(self, members_values: Sequence[np.ndarray]) -> np.ndarray:
        if self.of_scores:
            pairs = zip(self.members, members_values, strict=True)
            members_values = [member.link(values) for member, values in pairs]
        return np.concatenate(members_values, axis=-1) @ self.blend + self.bias

    def values(self, sequences: Sequences) -> np.ndarray:
        return self.combine([member.values(sequences) for member in self.members])

    def scorable(self, sequences: Sequences) -> np.ndarray:
        return self.members[0].scorable(sequences)

    def length_statuses(self, lengths: np.ndarray) -> np.ndarray:
        statuses = super().length_statuses(lengths)
        for member in self.members:
            statuses = np.where(statuses == OK, member.length_statuses(lengths), statuses)
        return statuses

    def to(self, device: torch.device) -> Self:
        for member in self.members:
            member.to(device)
        return self

    def state(self) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        members = []
        tensors: dict[str, torch.Tensor] = {}
        for number, member in enumerate(self.members):
            config, own = member.state()
            members.append({"kind": member.kind, "config": config})
            tensors |= {f"{number}.{name}": tensor for name, tensor in own.items()}
        mixing = {"blend": self.blend.tolist(), "bias": self.bias.tolist()}
        return {
            "members": members,
            "outputs": self.outputs,
            "of_scores": self.of_scores,
        } | mixing, tensors

    @classmethod
    def from_state(cls, config: dict[str, Any], tensors: dict[str, torch.Tensor]) -> Self:
        members = []
        for number, saved in enumerate(config["members"]):
            prefix = f"{number}."
            own = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
            members.append(cls.kinds[saved["kind"]].from_state(saved["config"], own))
        blend = np.array(config["blend"])
        bias = np.array(config["bias"])
        outputs = config["outputs"]
        return cls(members, blend, bias, outputs=tuple(outputs), of_scores=config["of_scores"])


def through_members(model: TrainedModel, compute: Callable[[Any], np.ndarray]) -> np.ndarray:
    """A model's values, from a way to compute those of any model that is not an ensemble."""
    if not isinstance(model, Ensemble):
        return compute(model)
    return model.combine([through_members(member, compute) for member in model.members])


def leaves(
    model: TrainedModel, weights: np.ndarray | None = None
) -> Iterator[tuple[TrainedModel, np.ndarray]]:
    """The models inside, each with the weights of its outputs in the mean of `model`'s."""
    weights = np.full(model.width, 1 / model.width) if weights is None else weights
    if not isinstance(model, Ensemble):
        yield model, weights
        return
    ends = np.cumsum([member.width for member in model.members])
    for member, own in zip(model.members, np.split(model.blend @ weights, ends), strict=False):
        yield from leaves(member, own)


def mean_score(models: Sequence[TrainedModel]) -> Ensemble:
    blend = np.full((len(models), 1), 1 / len(models))
    return Ensemble(models, blend, np.zeros(1), of_scores=True)


def one_output(model: TrainedModel, name: str | None) -> TrainedModel:
    """The model as if it had only the named output. None is for a model that has just one."""
    if name is None and not model.outputs:
        return model
    if not model.outputs:
        raise InputError(f"output={name} cannot apply: the model has one output. Leave it out.")
    if name not in model.outputs:
        raise InputError(
            f"choose one of the model's outputs with output=: {', '.join(model.outputs)}."
        )
    return Ensemble([model], np.eye(model.width)[:, [model.outputs.index(name)]], np.zeros(1))
