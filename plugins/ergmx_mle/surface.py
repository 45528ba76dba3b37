"""The log-likelihood near some parameters, as draws at those parameters show it.

This is the importance-sampling estimate of Geyer and Thompson (1992). With missing dyads, the
observed statistics are draws too, from a chain in which only those dyads change.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.mixing import standard_error
from ergmx_core.model import Model
from ergmx_mle.newton import Local, block, in_parameters, inverse, slopes


@dataclass(frozen=True, eq=False)
class _Reweighted:
    log_mean: float
    weight: Floats
    mean: Floats
    deviation: Floats

    @property
    def covariance(self) -> Floats:
        return self.deviation.T @ (self.deviation * self.weight[:, None])


class Surface:
    """`simulated` and `observed` are indexed by chain, draw and statistic of the local `model`.

    `prior` adds a log prior to the log-likelihood.
    """

    def __init__(
        self,
        model: Model,
        theta: Floats,
        simulated: Floats,
        observed: Floats,
        prior: Callable[[Local], Local] | None = None,
    ) -> None:
        self.model, self.theta, self._prior = model, theta, prior
        self.observed = observed.mean(axis=(0, 1))
        self.samples = [sample - self.observed for sample in (simulated, observed)]
        self._eta = _finite(model.eta(theta))

    def _reweight(self, theta: Floats) -> list[_Reweighted]:
        change = _finite(self.model.eta(theta)) - self._eta
        found = []
        for sample in self.samples:
            stats = sample.reshape(-1, sample.shape[2])
            log_weight = stats @ change
            weight = np.exp(log_weight - log_weight.max())
            log_mean = log_weight.max() + np.log(weight.mean())
            weight /= weight.sum()
            mean = weight @ stats
            found.append(_Reweighted(log_mean, weight, mean, stats - mean))
        return found

    def at(self, theta: Floats) -> Local:
        """The value is relative to the log-likelihood where the draws were made."""
        simulated, observed = self._reweight(theta)
        local = in_parameters(
            self.model,
            theta,
            observed.log_mean - simulated.log_mean,
            observed.mean - simulated.mean,
            simulated.covariance - observed.covariance,
        )
        return self._prior(local) if self._prior else local

    def deviations(self, theta: Floats) -> tuple[Floats, Floats]:
        """The simulated statistics less their mean at `theta`, and the weights that give that."""
        simulated = self._reweight(theta)[0]
        return simulated.deviation, simulated.weight

    def spread(self) -> Floats:
        """The covariance of the simulated statistics, for each parameter."""
        jacobian = slopes(self.model, self.theta)
        return jacobian.T @ self._reweight(self.theta)[0].covariance @ jacobian

    def straightened(self, step: Floats, adjustable: Mask) -> Floats:
        """A step in a curved model, corrected to have the effect that its tangent promises.

        A new decay rescales its statistic, and the `adjustable` coefficients must make up for it.
        """
        if not self.model.curved:
            return step
        error = (
            _finite(self.model.eta(self.theta + step))
            - self._eta
            - slopes(self.model, self.theta) @ step
        )
        levers = slopes(self.model, self.theta + step)[:, adjustable]
        weighted = levers.T @ self._reweight(self.theta)[0].covariance
        corrected = step.copy()
        corrected[adjustable] -= inverse(weighted @ levers) @ weighted @ error
        return corrected

    def efficiency(self, theta: Floats) -> float:
        """The share of the draws' worth that is left after reweighting them to `theta`."""
        return min(1 / float(r.weight @ r.weight * len(r.weight)) for r in self._reweight(theta))

    def covers(self, theta: Floats, least_efficiency: float) -> bool:
        """Whether the draws can speak for these parameters."""
        moves = zip(_finite(theta) - _finite(self.theta), self.model.parameters, strict=True)
        decays_near = all(abs(move) <= parameter.reach / 2 for move, parameter in moves)
        return decays_near and self.efficiency(theta) >= least_efficiency

    def errors(self, maximum: Local, free: Mask) -> tuple[Floats, Floats]:
        """The estimate's covariance, and its Monte Carlo variances, with a row for each sample."""
        covariance = inverse(block(maximum.information, free))
        variances = np.zeros((len(self.samples), len(covariance)))
        # How a change in the statistics' means would move the estimate.
        response = slopes(self.model, maximum.theta)[:, free] @ inverse(
            block(maximum.curvature(free), free)
        )
        for at, part in enumerate(self._reweight(maximum.theta)):
            if len(part.weight) > 1:
                pull = (part.deviation @ response) * (part.weight * len(part.weight))[:, None]
                variances[at] = standard_error(pull.reshape(*self.samples[at].shape[:2], -1)) ** 2
        return covariance, variances


def _finite(values: Floats) -> Floats:
    """Infinite coefficients never change, so they drop out of every difference."""
    return np.where(np.isfinite(values), values, 0)
