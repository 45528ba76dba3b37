"""The log-likelihood of a Monte Carlo fit, anchored where it is known."""

import math
from dataclasses import replace

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.chains import Runaway
from ergmx_core.errors import EstimationError
from ergmx_core.sampler import NO_TIE_LIMIT
from ergmx_mle.control import Control
from ergmx_mle.path import LostPath, Path
from ergmx_mle.sampling import Sources
from ergmx_mle.starting import Baseline

_WALL_SIZE = 400


def log_likelihood(
    sources: Sources, theta: Floats, baseline: Baseline, control: Control
) -> tuple[float, float]:
    """The log-likelihood and its Monte Carlo error.

    The path starts at the exact fit of the independent terms. If a constraint ties dyads together
    there is no such fit, and the result is relative to the uniform law on the allowed networks.
    """
    sources = sources.branch()
    sources.chains[0].runner.begin("Log-likelihood")
    for model, chains in zip(sources.models, sources.chains, strict=True):
        local = model.near(theta)
        chains.aim(local, local.distribution(theta))
    try:
        end, within_walls, wall_error = _leave_walls(sources, control)
        start, known = baseline.eta, baseline.maximum.at.value
        if not local.has_free_toggles:
            start, known = np.where(np.isinf(end), end, 0), 0.0
        if (np.isinf(end) != np.isinf(start)).any():
            raise EstimationError("a dependent term without a declared bound is infinite")
        if not start.any():  # the path then passes through dense networks
            for chains in sources.chains:
                chains.max_ties = NO_TIE_LIMIT
        difference, error = Path(sources, start, end, control).integrate()
    except Runaway:
        raise LostPath from None
    return known + difference + within_walls, math.hypot(error, wall_error)


def _leave_walls(sources: Sources, control: Control) -> tuple[Floats, float, float]:
    """Finite coefficients for the walls, and what the log-likelihood gains by making them infinite.

    That is minus the log chance of being at the walls, plus the same chance given the data.
    """
    first = sources.chains[0]
    gain = variance = 0.0
    for sign, chains in zip((-1, 1), sources.chains, strict=False):
        if len(chains.walls.statistic):
            if chains is not first:  # both chances must be at one strength
                chains.walls = replace(first.walls, frozen=True)
                chains.aim(chains.model, chains.distribution)
            size = _WALL_SIZE * max(0.2 / (control.loglik_mcse or 0.2), 1) ** 2
            draws, _ = chains.settle(size, control.max_sweeps)
            gain += sign * math.log(draws.hit_rate)
            variance += (1 - draws.hit_rate) / draws.effective_size
    return first.walls.soften(first.distribution.coef), gain, math.sqrt(variance)
