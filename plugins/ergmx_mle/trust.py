"""Steps that trust a sample only so far."""

from collections.abc import Sequence

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.interfaces import Parameter
from ergmx_mle.newton import Local, block, movable, within_limits

# Relative to the metric. It keeps a statistic that never varied from asking for an endless step.
_LEAST_INFORMATION = 0.01


class TrustRegion:
    """A quadratic model of the log-likelihood. Lengths are in about standard errors.

    The metric should mix the sample's covariance with the curvature at the observed network. The
    first alone would allow a huge step in a count that is rare in the sample but not in the data.
    """

    def __init__(
        self, local: Local, metric: Floats, free: Mask, parameters: Sequence[Parameter]
    ) -> None:
        self.local, self._parameters = local, parameters
        self.moving = movable(local, free, parameters)
        self._metric = block(metric, self.moving)
        scale = np.sqrt(np.maximum(self._metric.diagonal(), 1e-280))
        sizes, axes = np.linalg.eigh(self._metric / np.outer(scale, scale))
        self._whiten = axes / np.sqrt(np.maximum(sizes, 1e-13)) / scale[:, None]
        curvature, self._axes = self.principal(local.curvature(self.moving))
        self._curvature = np.maximum(curvature, _LEAST_INFORMATION)
        self._slope = local.gradient[self.moving] @ self._axes

    def principal(self, information: Floats) -> tuple[Floats, Floats]:
        """An information matrix's sizes relative to the metric, rising, and their directions."""
        sizes, turn = np.linalg.eigh(
            self._whiten.T @ block(information, self.moving) @ self._whiten
        )
        return sizes, self._whiten @ turn

    @property
    def distance(self) -> float:
        """The length of the full Newton step."""
        return float(np.linalg.norm(self._slope / self._curvature))

    def length(self, step: Floats) -> float:
        return float(np.sqrt(np.abs(step[self.moving] @ self._metric @ step[self.moving])))

    def step(self, radius: float) -> Floats:
        """The best step no longer than `radius`, by Levenberg and Marquardt's damping."""
        damping = 0.0
        while (length := np.linalg.norm(self._slope / (self._curvature + damping))) > 1.01 * radius:
            damping += (length / radius - 1) * (self._curvature.min() + damping)
        step = np.zeros(len(self.moving))
        step[self.moving] = self._axes @ (self._slope / (self._curvature + damping))
        return within_limits(self.local.theta, step, self._parameters)
