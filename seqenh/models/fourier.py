"""Wide convolutions over many channels, as products of short spectra: a third of the arithmetic.

The frequencies lie halfway between the usual ones, so a real tile has TILE / 2 complex values and
no special cases. The transforms are small matrix products.
"""

import torch
from torch.nn import functional

TILE = 32
_ANGLES = (
    torch.outer(torch.arange(0.5, TILE / 2).double(), torch.arange(TILE)) * 2 * torch.pi / TILE
)
_WAVES = torch.stack([_ANGLES.cos(), _ANGLES.sin()], dim=1).flatten(0, 1).float()


def pays(values: torch.Tensor, weight: torch.Tensor) -> bool:
    """Whether it is faster than convolving directly, for (batch, length, channels) values."""
    filters, channels, width = weight.shape
    is_large = min(filters, channels) >= 64 and values.shape[1] >= 3 * TILE
    return is_large and 6 <= width <= TILE // 2 and not torch.is_autocast_enabled("cpu")


class FourierFilters:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self.width, self.bias = weight.shape[2], bias
        spectra = _WAVES[:, : self.width] @ weight.permute(2, 1, 0).flatten(1)
        real, imaginary = spectra.view(TILE // 2, 2, weight.shape[1], -1).unbind(1)
        # Multiplying by a complex conjugate, written as a real matrix.
        rows = torch.cat([real, -imaginary], dim=2), torch.cat([imaginary, real], dim=2)
        self.spectra = torch.cat(rows, dim=1)

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        """(batch, length, channels) in and out. The output runs on to the end of its last tile."""
        step = TILE - self.width + 1
        padded = functional.pad(values, (0, 0, 0, (self.width - 1 - values.shape[1]) % step))
        tiles = padded.unfold(1, TILE, step).transpose(2, 3).flatten(0, 1)
        spectra = (_WAVES.expand(len(tiles), -1, -1) @ tiles).view(len(tiles), TILE // 2, -1)
        products = torch.bmm(spectra.transpose(0, 1), self.spectra).transpose(0, 1)
        inverse = (_WAVES.T[:step] * (2 / TILE)).expand(len(tiles), -1, -1)
        hidden = torch.baddbmm(self.bias, inverse, products.reshape(len(tiles), TILE, -1))
        return hidden.view(len(values), -1, len(self.bias))
