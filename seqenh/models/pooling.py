"""Summing up a sequence's positions. Hidden values are (batch, position, channel)."""

import torch
from torch import nn

_CENTRE_WIDTH = 0.15  # the standard deviation of the central weights, as a share of the length


# Modules rather than calls, because DeepLIFT attaches its rules to modules.
class Exp(nn.Module):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.exp() if values.requires_grad else values.exp_()


class Log(nn.Module):
    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.log()


class Pooling(nn.Module):
    """`lift` acts on each value alone, and `forward` on the lifted values.

    `sites` gives the best site, and then the log of the mean of the exponentials, which also counts
    the others. That is taken twice: evenly, and with the weight on the middle.
    """

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind, self.takes_max = kind, "max" in kind or kind == "sites"
        self.means = 2 if kind == "sites" else int("mean" in kind)
        self.lift: nn.Module = Exp() if kind == "sites" else nn.Identity()
        self.lower: nn.Module = Log() if kind == "sites" else nn.Identity()
        self.peak = nn.MaxPool1d(1)

    def weights(self, hidden: torch.Tensor, counts: torch.Tensor | None = None) -> torch.Tensor:
        """(batch or 1, means, positions), each summing to one over a row's real positions."""
        positions = torch.arange(hidden.shape[1], device=hidden.device)
        count = hidden.shape[1] if counts is None else counts[:, None]
        offsets = ((positions - (count - 1) / 2) / count).view(-1, len(positions))
        profiles = [torch.ones_like(offsets), torch.exp(-0.5 * (offsets / _CENTRE_WIDTH) ** 2)]
        weights = torch.stack(
            [profile * (positions < count) for profile in profiles[: self.means]], 1
        )
        return weights / weights.sum(dim=2, keepdim=True)

    def forward(
        self, hidden: torch.Tensor, counts: torch.Tensor | None = None, *, plain: bool = False
    ) -> torch.Tensor:
        """(batch, features). `counts` says how many positions of each row are real."""
        if self.kind in ("flatten", "last"):
            return hidden.flatten(1)
        pooled = []
        if self.takes_max and plain:
            self.peak.kernel_size = self.peak.stride = int(hidden.shape[1])
            pooled.append(self.peak(hidden.transpose(1, 2)).flatten(1))
        elif self.takes_max:
            peaks = hidden
            if counts is not None:
                padding = torch.arange(hidden.shape[1], device=hidden.device) >= counts[:, None]
                peaks = hidden.masked_fill(padding[..., None], -torch.inf)
            pooled.append(peaks.max(dim=1).values if peaks.requires_grad else peaks.amax(dim=1))
        if self.means:
            with torch.autocast(hidden.device.type, enabled=False):
                weights = self.weights(hidden, counts).expand(len(hidden), -1, -1)
                pooled.append(torch.bmm(weights, hidden.float()).flatten(1))
        return self.lower(torch.cat(pooled, dim=1))
