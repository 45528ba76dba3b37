"""Maximising a log-likelihood, and the linear algebra around it. Units never matter here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.interfaces import Parameter
from ergmx_core.model import Model

_CONVERGED_GAIN = 1e-10
_UNBOUNDED = 1e13
# A column is a combination of others if they leave less than this share of its sum of squares.
_DEPENDENT = 1e-12


@dataclass(frozen=True, eq=False)
class Local:
    """A log-likelihood at one point, with its gradient and information for all the parameters.

    `bend` is what a curved model's Hessian has besides its expected information.
    """

    theta: Floats
    value: float
    gradient: Floats
    information: Floats
    bend: Floats | None = None

    def curvature(self, among: Mask) -> Floats:
        """Minus the Hessian, or the information where that would not lead uphill."""
        if self.bend is not None:
            observed, expected = (
                block(self.information - self.bend, among),
                block(self.information, among),
            )
            scale = np.outer(_scale(expected), _scale(expected))
            if (np.linalg.eigvalsh((observed - 0.05 * expected) / scale) > 0).all():
                return self.information - self.bend
        return self.information


def slopes(model: Model, theta: Floats) -> Floats:
    """The model's Jacobian, in which an infinite coefficient's decay has no effect."""
    return np.nan_to_num(model.jacobian(theta), posinf=0, neginf=0)


def in_parameters(
    model: Model, theta: Floats, value: float, gradient: Floats, information: Floats
) -> Local:
    """Carry derivatives in the statistics' coefficients over to the model's parameters."""
    if not model.curved:
        return Local(theta, value, gradient, information)
    jacobian, bend = slopes(model, theta), np.zeros((len(theta), len(theta)))
    for at in np.flatnonzero([parameter.reach < np.inf for parameter in model.parameters]):
        nudged = theta + 1e-6 * (np.arange(len(theta)) == at)
        bend[at] = bend[:, at] = gradient @ (slopes(model, nudged) - jacobian) / 1e-6
    return Local(theta, value, gradient @ jacobian, jacobian.T @ information @ jacobian, bend)


@dataclass(frozen=True, eq=False)
class Maximum:
    at: Local
    converged: bool


def block(matrix: Floats, chosen: Mask) -> Floats:
    return matrix[np.ix_(chosen, chosen)]


def inverse(matrix: Floats) -> Floats:
    """The inverse of an information matrix. Directions without information get a huge variance."""
    scale = _scale(matrix)
    values, vectors = np.linalg.eigh(matrix / np.outer(scale, scale))
    vectors = vectors / scale[:, None]
    return vectors / np.maximum(np.abs(values), 1e-15) @ vectors.T


def _scale(matrix: Floats) -> Floats:
    size = np.sqrt(np.abs(matrix.diagonal()))
    return np.where(size > 1e-140, size, 1)


def movable(local: Local, free: Mask, parameters: Sequence[Parameter]) -> Mask:
    """The free parameters, less those that press against their lower limit."""
    at_limit = local.theta <= np.array([parameter.lower for parameter in parameters])
    return free & ~(at_limit & (local.gradient < 0))


def within_limits(theta: Floats, step: Floats, parameters: Sequence[Parameter]) -> Floats:
    """The step, shortened to the parameters' reach and stopped at their lower limits."""
    reach, lower = np.array([(p.reach, p.lower) for p in parameters]).reshape(-1, 2).T
    step = step / max(1, (np.abs(step) / reach).max(initial=0))
    limited = np.isfinite(lower) & (step != 0)
    step[limited] = np.maximum(step[limited], lower[limited] - theta[limited])
    return step


def maximize(
    objective: Callable[[Floats], Local],
    start: Floats,
    free: Mask,
    parameters: Sequence[Parameter],
    max_iterations: int = 100,
    close: float = 0.0,
) -> Maximum:
    """Newton's method over the free parameters, halving any step that does not climb.

    A step whose squared length in standard errors is below `close` is the last, and is not checked.
    """
    here = objective(start)
    for _ in range(max_iterations):
        moving = movable(here, free, parameters)
        step: Floats = np.zeros(len(start))
        step[moving] = inverse(block(here.curvature(moving), moving)) @ here.gradient[moving]
        promised = float(step[moving] @ here.gradient[moving])
        step = within_limits(here.theta, step, parameters)
        if promised < close:
            return Maximum(
                replace(here, theta=here.theta + step, value=here.value + promised / 2), True
            )
        for _ in range(70):
            trial = objective(here.theta + step)
            if trial.value >= here.value - 1e-12 * (1 + abs(here.value)):
                break
            step = step / 2
        else:
            break
        here = trial
        if promised < _CONVERGED_GAIN or here.value > _UNBOUNDED:
            return Maximum(here, bool(promised < _CONVERGED_GAIN))
    return Maximum(here, False)


def dependencies(gram: Floats, candidates: Mask) -> dict[int, Floats]:
    """Each candidate column that is a combination of earlier ones, with that combination."""
    scale = _scale(gram)
    unit = gram / np.outer(scale, scale)
    found = {}
    whiten = np.zeros_like(unit)  # its rows turn the columns kept so far into orthonormal ones
    for column in np.flatnonzero(candidates).tolist():
        along = whiten @ unit[column]
        combination, left = along @ whiten, unit[column, column] - along @ along
        if left > _DEPENDENT * (1 + combination @ combination):
            whiten[column] = -combination / np.sqrt(left)
            whiten[column, column] = 1 / np.sqrt(left)
        else:
            found[column] = (
                np.where(np.abs(combination) > 1e-6, combination, 0) * scale[column] / scale
            )
    return found
