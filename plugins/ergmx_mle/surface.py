"""The log-likelihood near some parameters, as draws at those parameters show it.

This is the importance-sampling estimate of Geyer and Thompson (1992). With missing dyads, the
observed statistics are draws too, from a chain in which only those dyads change.
"""

from dataclasses import dataclass

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.mixing import standard_error
from ergmx_core.model import Model
from ergmx_mle.newton import Local, block, inverse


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
    """`simulated` and `observed` are indexed by chain, draw and statistic of the local `model`."""

    def __init__(self, model: Model, theta: Floats, simulated: Floats, observed: Floats) -> None:
        self.model, self.theta = model, theta
        self.samples = [sample - observed.mean(axis=(0, 1)) for sample in (simulated, observed)]
        self._eta = _finite(model.eta(theta))

    def _reweight(self, theta: Floats) -> list[_Reweighted]:
        change = _finite(self.model.eta(theta)) - self._eta
        jacobian = _finite(self.model.jacobian(theta)) if self.model.curved else None
        found = []
        for sample in self.samples:
            stats = sample.reshape(-1, sample.shape[2])
            log_weight = stats @ change
            weight = np.exp(log_weight - log_weight.max())
            log_mean = log_weight.max() + np.log(weight.mean())
            weight /= weight.sum()
            score = stats if jacobian is None else stats @ jacobian
            mean = weight @ score
            found.append(_Reweighted(log_mean, weight, mean, score - mean))
        return found

    def at(self, theta: Floats) -> Local:
        """The value is relative to the log-likelihood where the draws were made."""
        simulated, observed = self._reweight(theta)
        return Local(
            theta,
            observed.log_mean - simulated.log_mean,
            observed.mean - simulated.mean,
            simulated.covariance - observed.covariance,
        )

    def spread(self) -> Floats:
        """The covariance of the simulated statistics, for each parameter."""
        return self._reweight(self.theta)[0].covariance

    def efficiency(self, theta: Floats) -> float:
        """The share of the draws' worth that is left after reweighting them to `theta`."""
        return min(1 / (r.weight @ r.weight * len(r.weight)) for r in self._reweight(theta))

    def errors(self, maximum: Local, free: Mask) -> tuple[Floats, Floats]:
        """The estimate's covariance, and its Monte Carlo variances, with a row for each sample."""
        covariance = inverse(block(maximum.information, free))
        variances = np.zeros((len(self.samples), len(covariance)))
        for at, part in enumerate(self._reweight(maximum.theta)):
            if len(part.weight) > 1:
                pull = (part.deviation[:, free] * (part.weight * len(part.weight))[:, None]) @ covariance
                variances[at] = standard_error(pull.reshape(*self.samples[at].shape[:2], -1)) ** 2
        return covariance, variances


def _finite(values: Floats) -> Floats:
    """Infinite coefficients never change, so they drop out of every difference."""
    return np.where(np.isfinite(values), values, 0)
