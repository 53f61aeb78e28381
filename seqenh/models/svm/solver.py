"""The soft-margin SVM, solved from products with its Gram matrix K.

It minimises c'Kc / 2 - y'c over signed coefficients c that lie in a box and sum to zero. Each
step solves that problem with K replaced by UU' + damping * I, by Newton's method in the few
dimensions of U. Where a kernel's features can be listed, they are U. Otherwise every product
with K adds a column to U, which soon holds the large eigenvalues that slow first-order solvers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import brentq

from seqenh.models.svm.embedding import Embedding, Linear, row_chunks, weighted_rows
from seqenh.progress import progress

_MOST_COLUMNS = 300
_MOST_NEWTON_STEPS = 30
_NEWTON_ROWS_PER_COLUMN = 10  # a sample of this many gives a good enough Hessian
_NEWTON_ACCURACY = 0.1  # relative to the size of the step
_DAMPING_SHARE = 0.7  # of the curvature that U missed in the last step
# Less damping takes fewer steps, but makes each harder. So it falls by how the last one went:
# these factors, at these counts of Newton steps.
_DAMPING_FALL = (4, 15, _MOST_NEWTON_STEPS - 1), (0.3, 0.7, 2.0)
_LEAST_DAMPING = 1e-7


class Solution(NamedTuple):
    coefficients: torch.Tensor
    bias: float
    steps: int
    violation: float  # of the optimality conditions, in units of the margin, as in LIBSVM


def _root(falling: Callable[[float], float], start: float) -> float:
    """Where a falling function that is positive at zero changes sign."""
    low, high = 0.0, start
    for _ in range(60):
        if falling(high) <= 0:
            return brentq(falling, low, high, xtol=1e-300, rtol=1e-9, disp=False)
        low, high = high, 4 * high
    return low


class _Model(NamedTuple):
    """The problem of one step d: min g'd + |U'd|^2 / 2 + damping |d|^2 / 2, low <= d <= high."""

    columns: torch.Tensor
    damping: float
    low: torch.Tensor
    high: torch.Tensor

    def step(self, slopes: torch.Tensor) -> torch.Tensor:
        return torch.clamp(slopes / -self.damping, self.low, self.high)

    def balanced(self, slopes: torch.Tensor) -> torch.Tensor:
        """The slopes, shifted so that their step sums to zero."""
        sign = float(self.step(slopes).sum().sign())
        if sign == 0:
            return slopes
        shift = _root(lambda by: sign * float(self.step(slopes + sign * by).sum()), 1e-3)
        return slopes + sign * shift

    def newton_direction(self, step: torch.Tensor, misfit: torch.Tensor) -> torch.Tensor:
        """For U'd, and last for the shift that keeps the sum at zero."""
        size = len(misfit)
        free = ((step > self.low) & (step < self.high)).nonzero().squeeze(1)
        sample = free[:: len(free) // max(_NEWTON_ROWS_PER_COLUMN * size, 4000) + 1]
        hessian = misfit.new_zeros(size + 1, size + 1)
        for _, rows in row_chunks(self.columns, sample) if len(free) else ():
            rows = torch.nn.functional.pad(rows.double(), (0, 1), value=1)
            hessian.addmm_(rows.T, rows, alpha=len(free) / len(sample) / self.damping)
        hessian.diagonal().add_(1)
        target = torch.cat([misfit, step.sum()[None]])[:, None]
        return torch.cholesky_solve(target, torch.linalg.cholesky(hessian)).squeeze(1)

    def solve(self, gradient: torch.Tensor) -> tuple[torch.Tensor, int]:
        """The step, and how many Newton steps it took."""
        slopes = self.balanced(gradient)
        image = gradient.new_zeros(self.columns.shape[1])
        for effort in range(_MOST_NEWTON_STEPS):  # noqa: B007 (returned)
            step = self.step(slopes)
            misfit = weighted_rows(self.columns, step) - image
            if misfit.square().sum() <= _NEWTON_ACCURACY**2 * self.damping * step.square().sum():
                break
            direction = self.newton_direction(step, misfit)
            turn = (self.columns @ direction[:-1].float()).double() + direction[-1]
            length = self._best_length(slopes, turn, image, direction[:-1])
            slopes, image = self.balanced(slopes + length * turn), image + length * direction[:-1]
        return self.step(slopes), effort

    def _best_length(
        self, slopes: torch.Tensor, turn: torch.Tensor, image: torch.Tensor, direction: torch.Tensor
    ) -> float:
        along, square = float(direction @ image), float(direction @ direction)

        def ascent(length: float) -> float:
            return float(turn @ self.step(slopes.add(turn, alpha=length))) - along - length * square

        return _root(ascent, 1.0) if ascent(0) > 0 else 0.0


def _leading(columns: torch.Tensor, count: int) -> torch.Tensor:
    """The best approximation of UU' by fewer columns."""
    _, vectors = torch.linalg.eigh((columns.T @ columns).double())
    return columns @ vectors[:, -count:].float()


def _bias_range(
    gradient: torch.Tensor, coefficients: torch.Tensor, low: torch.Tensor, high: torch.Tensor
) -> tuple[float, float]:
    """The least bias that some rows ask for and the most that others allow; optimal if in order."""
    slack = 1e-9 * (high - low)
    least = -gradient[coefficients < high - slack].min()
    return float(least), float(-gradient[coefficients > low + slack].max())


def solve(
    embedding: Embedding,
    labels: torch.Tensor,
    costs: torch.Tensor,
    *,
    tolerance: float,
    most_steps: int,
) -> Solution:
    """`labels` are 1 or -1, and `costs` are each row's C. Both are float64."""
    low, high = (labels * costs).clamp(max=0), (labels * costs).clamp(min=0)
    coefficients, gradient = torch.zeros_like(labels), -labels
    features, damping = embedding.features(), 1.0
    columns, gram = labels.new_zeros(len(labels), 0).float(), embedding
    if features is not None:
        # Coefficients sum to zero, so centring changes only the bias, and it spares precision.
        columns = features.sub_(features.mean(0))
        gram = Linear(columns)
        damping = max(float(columns[:1000].square().sum(1).mean()), 1e-3)

    bar, steps = progress(None, "fitting the SVM", unit="step"), 0
    while steps < most_steps:
        least, most = _bias_range(gradient, coefficients, low, high)
        if least - most < tolerance:
            break
        problem = _Model(columns, damping, low - coefficients, high - coefficients)
        step, effort = problem.solve(gradient)
        change = gram.score(gram.combine(step))
        change -= change.mean()
        curvature, descent = float(step @ change), -float(step @ gradient)
        length = 1.0 if descent > 0.5 * curvature else max(descent, 0) / curvature
        coefficients, gradient = coefficients + length * step, gradient + length * change

        unexplained = 0.0
        if features is None:
            rest = change - columns @ weighted_rows(columns, step).float()
            unexplained = float(step @ rest)
            if unexplained > 1e-3 * float(step.norm() * rest.norm()):
                if columns.shape[1] == _MOST_COLUMNS:
                    columns = _leading(columns, _MOST_COLUMNS // 2)
                columns = torch.cat([columns, (rest / unexplained**0.5).float()[:, None]], dim=1)
        size = max(float(step @ step), 1e-300)
        floor = max(float(np.interp(effort, *_DAMPING_FALL)) * damping, _LEAST_DAMPING)
        damping = max(_DAMPING_SHARE * unexplained / size, floor)
        steps += 1
        bar.update()
    bar.close()

    least, most = _bias_range(gradient, coefficients, low, high)
    # Centring has shifted the gradient by a constant, which the true scores give back.
    shift = float((embedding.score(embedding.combine(coefficients)) - labels - gradient).mean())
    return Solution(coefficients, (least + most) / 2 - shift, steps, max(least - most, 0.0))
