"""Cutting a whole batch of windows out of base codes, on the device that holds them."""

from typing import NamedTuple

import numpy as np
import torch

from seqenh.io.sequences import N


class Reach(NamedTuple):
    """The lengths that a network takes in one piece. They are equal if it has a fixed window."""

    shortest: int
    longest: int

    def extents(self, lengths: np.ndarray) -> np.ndarray:
        return lengths.clip(self.shortest, self.longest)


def cut_batch(
    codes: torch.Tensor,
    starts: np.ndarray,
    lengths: np.ndarray,
    extents: np.ndarray,
    *,
    flips: np.ndarray,
    shifts: np.ndarray | None = None,
) -> torch.Tensor:
    """(batch, longest extent) codes of the spans, reverse-complemented under `flips`.

    A span shorter than its extent is repeated to fill it: padding would show a network the
    length, and with it often the label. Beyond the extent, and where a shift leaves room, is N.
    """
    width = int(extents.max())
    columns = [starts, lengths, extents, flips, np.zeros_like(starts) if shifts is None else shifts]
    start, length, extent, flip, shift = torch.from_numpy(np.stack(columns)).to(codes.device)[
        ..., None
    ]
    position = torch.arange(width, device=codes.device).expand(len(starts), width)
    outside = None
    if shifts is not None or extents.min() < width:
        position = position + shift
        outside = (position < 0) | (position >= extent)
    if outside is not None or lengths.min() < width:
        position = position % length
    bases = torch.take(codes, torch.addcmul(start + flip * (length - 1), position, 1 - 2 * flip))
    # XOR with 3 complements A, C, G and T, and turns N into 7, which the clamp turns back.
    bases = (bases ^ (3 * flip).to(torch.uint8)).clamp_(max=N)
    return bases if outside is None else bases.masked_fill_(outside, N)
