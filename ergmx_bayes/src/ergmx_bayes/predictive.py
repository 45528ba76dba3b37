"""Networks from the posterior predictive distribution."""

import math
from typing import Any

import numpy as np

from ergmx_bayes.tours import tour
from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains, Runaway
from ergmx_core.checks import Seed, resolve_seed, whole_number
from ergmx_core.independent import MAX_TIES, draw_independent, too_many_ties
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_core.sampler import Plan
from ergmx_core.simulation import MAX_SIMULATIONS, as_output, choose_interval

_TIMES = 4  # autocorrelation times at each draw's parameters


def draw_predictive(
    model: Model,
    thetas: Floats,
    nsim: int,
    runner: Runner,
    *,
    output: str = "network",
    burnin: int | None = None,
    interval: int | None = None,
    seed: Seed = None,
    mixing_time: float | None = None,
) -> Any:
    """As `simulate_model`, with random rows of `thetas`. `interval` is the steps at each."""
    nsim, stream = (
        whole_number("nsim", nsim, 1, MAX_SIMULATIONS),
        np.random.SeedSequence(resolve_seed(seed)),
    )
    rng = np.random.default_rng(stream)
    centre, chosen = np.median(thetas, axis=0), rng.choice(thetas, nsim, replace=nsim > len(thetas))
    if model.independent or not len(model.free_dyads):
        locals_ = (model.near(theta) for theta in chosen)
        networks = (
            next(draw_independent(x, x.eta(theta), 1, rng, runner))
            for x, theta in zip(locals_, chosen, strict=True)
        )
        return as_output(model, networks, output)
    local = model.near(centre)
    chains = Chains(local, stream, runner, max_ties=MAX_TIES)
    chains.aim(local, local.distribution(centre))
    runner.begin("Burning in")
    try:
        chains.warm_up(
            whole_number("burnin", burnin or 0, 0) + math.ceil(_TIMES * (mixing_time or 0))
        )
        if mixing_time is None:
            choose_interval(chains)
    except Runaway:
        raise too_many_ties() from None
    steps = math.ceil(_TIMES * (mixing_time or chains.steps_per_effective_draw))
    plan = Plan(
        1, steps if interval is None else whole_number("interval", interval, 1), keep_networks=True
    )
    runner.begin("Simulating")
    return as_output(model, (run.networks[0] for run in tour(chains, model, chosen, plan)), output)
