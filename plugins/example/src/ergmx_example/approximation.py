"""A fitter: stochastic approximation, in a few lines that drive the core's chains."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import ergmx
from ergmx_core.chains import Chains
from ergmx_core.interfaces import Distribution, FitRequest
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_core.simulation import simulate_model

ROUNDS = 30


@dataclass(frozen=True)
class Approximation:
    model: Model
    coef: pd.Series
    converged: bool

    def summary(self) -> str:
        return self.coef.to_string() + ("" if self.converged else "\nNOT CONVERGED")

    def simulate(self, nsim: int = 1, **options: Any) -> Any:
        with Runner() as runner:
            return simulate_model(self.model, self.coef.to_numpy(), nsim, runner, **options)


def approximate(request: FitRequest) -> Approximation:
    """Newton steps on noisy samples, at most a standard error long, and shrinking in the end."""
    model = request.model
    given = request.offset_coef is not None or request.target_stats is not None
    if model.curved or len(model.network.missing) or given:
        raise ergmx.ArgumentError("This fitter takes no free decay, missing tie, offset or target.")
    chains = Chains(model, np.random.SeedSequence(request.seed), request.runner)
    observed, theta = model.statistics(), np.zeros(len(model.names))
    for done in range(ROUNDS):
        chains.aim(model, Distribution(theta))
        draws, settled = chains.settle(effective_size=100, max_sweeps=50_000)
        stats = draws.stats.reshape(-1, len(theta))
        gap = observed - stats.mean(axis=0)
        step = np.linalg.pinv(np.atleast_2d(np.cov(stats.T))) @ gap
        length = np.sqrt(step @ gap)
        theta = theta + step / max(length, 1) / max(done - 2 * ROUNDS // 3, 1)
    matched = bool((np.abs(gap) <= 0.5 * stats.std(axis=0)).all())
    return Approximation(model, pd.Series(theta, model.names), settled and matched)
