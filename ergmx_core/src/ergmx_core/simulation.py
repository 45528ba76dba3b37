"""The statistics of a network, and networks drawn from a model."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, Floats, unique_dyads
from ergmx_core.chains import DEFAULT_CHAINS, Chains, Draws, OffWalls, Runaway
from ergmx_core.checks import Seed, named_vector, one_of, resolve_seed, whole_number
from ergmx_core.convert import as_graph
from ergmx_core.errors import warn
from ergmx_core.formula.build import build_distribution
from ergmx_core.formula.objects import Expression
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import parse
from ergmx_core.independent import MAX_TIES, draw_independent, too_many_ties
from ergmx_core.interfaces import Distribution
from ergmx_core.model import Model, build_model
from ergmx_core.registry import Registry, default_registry
from ergmx_core.runner import ProgressOption, Runner

MAX_SIMULATIONS = 100_000_000

# Exact draws go through all the dyads if a covariate tells them apart. Beyond this, chains are
# used.
_MAX_LISTED_DYADS = 25_000_000
_PILOT_EFFECTIVE_SIZE = 80
_PILOT_MAX_SWEEPS = 100_000
# In autocorrelation times. Successive draws then correlate by about 0.05 at most.
_SPACING = 1.5
_BURN_IN = 3


def summary_stats(
    network: Any,
    formula: str | Expression,
    *,
    data: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    registry: Registry | None = None,
) -> "pd.Series[float]":
    """The formula's statistics on the network, by name. Missing dyads count as no tie."""
    model = build_model(
        network, formula, data=data, directed=directed, bipartite=bipartite, registry=registry
    )
    return pd.Series(model.statistics(), index=model.names)


def simulate(
    network: Any,
    formula: str | Expression,
    coef: Any,
    nsim: int = 1,
    *,
    output: str = "network",
    constraints: str | Expression | None = None,
    distribution: str | None = None,
    burnin: int | None = None,
    interval: int | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    progress: ProgressOption = None,
    data: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    registry: Registry | None = None,
) -> Any:
    """Draw networks from an ERGM on the vertices of `network`, which is also the start.

    Args:
        coef: The parameters, in order or by name. They may be infinite.
        output: ``"network"`` for a list of graphs, ``"stats"`` for a DataFrame of statistics.
        distribution: A registered law to use in place of the ERGM, with its arguments.
        burnin: The fewest steps before the first draw. By default, chosen from the mixing.
        interval: Steps between draws. By default, enough to make them nearly independent.
            If it is given, the draws come from one chain, in order.

    Models without dependence between dyads are drawn exactly, whatever `burnin` and `interval`,
    unless they have both a continuous vertex covariate and over 25 million dyads.
    """
    model = build_model(
        network,
        formula,
        constraints=constraints,
        data=data,
        directed=directed,
        bipartite=bipartite,
        registry=registry,
    )
    theta = named_vector("coef", coef, model.parameter_names)
    law = None
    if distribution is not None:
        scope = Scope(model.network, registry or default_registry(), data or {})
        local = model.near(theta)
        law = build_distribution(parse(distribution), scope, local, local.eta(theta))
    with Runner(n_jobs, executor, progress) as runner:
        spacing = {"burnin": burnin, "interval": interval}
        return simulate_model(
            model, theta, nsim, runner, output=output, seed=seed, law=law, **spacing
        )


def simulate_model(
    model: Model,
    theta: Floats,
    nsim: int,
    runner: Runner,
    *,
    output: str = "network",
    burnin: int | None = None,
    interval: int | None = None,
    seed: Seed = None,
    law: Distribution | None = None,
    mixing_time: float | None = None,
) -> Any:
    """`simulate`, for a model that is already built. `law` is by default the model's own.

    `output` may also be ``"ties"``, for an array of the ties of each network.
    `mixing_time`, in steps per effective draw, spares the chains from measuring it.
    """
    nsim = whole_number("nsim", nsim, 1, MAX_SIMULATIONS)
    wants_stats = output != "ties" and one_of("output", output, ("network", "stats")) == "stats"
    burnin = None if burnin is None else whole_number("burnin", burnin, 0)
    interval = None if interval is None else whole_number("interval", interval, 1)
    model.check_decays(model.parameters, theta)
    stream = np.random.SeedSequence(resolve_seed(seed))
    local = model.near(theta)
    distribution = law or local.distribution(theta)
    networks: Iterable[Dyads]
    guided = model.live_terms and all(term.classes is not None for term in model.live_terms)
    listable = not (guided and len(model.free_dyads) > _MAX_LISTED_DYADS)
    if (model.independent and listable and not distribution.kernel) or not len(model.free_dyads):
        rng = np.random.default_rng(stream)
        networks = draw_independent(local, distribution.coef, nsim, rng, runner)
    else:
        count = 1 if interval else DEFAULT_CHAINS
        chains = Chains(local, stream, runner, count, max_ties=MAX_TIES)
        chains.aim(local, distribution)
        if mixing_time is not None:
            burnin = max(burnin or 0, math.ceil(_BURN_IN * mixing_time))
            interval = interval or math.ceil(_SPACING * mixing_time)
        # A curved model's chain does not carry the statistics that are reported.
        keep_networks = model.curved or not wants_stats
        try:
            draws = draw_from_chains(chains, nsim, burnin, interval, keep_networks)
        except OffWalls:
            raise
        except Runaway:
            raise too_many_ties() from None
        if not keep_networks:
            rows = draws.stats.reshape(len(chains.states) * draws.length, -1)
            return pd.DataFrame(rows[:nsim], columns=model.names)
        networks = draws.networks[:nsim]
    return as_output(model, networks, output)


def as_output(model: Model, networks: Iterable[Dyads], output: str) -> Any:
    """Simulated ties in the form that `simulate_model` was asked for."""
    if output == "ties":
        return list(networks)
    if one_of("output", output, ("network", "stats")) == "stats":
        return pd.DataFrame([model.statistics(ties) for ties in networks], columns=model.names)
    return [as_graph(model.network, unique_dyads(ties)) for ties in networks]


def draw_from_chains(
    chains: Chains,
    nsim: int,
    burnin: int | None = None,
    interval: int | None = None,
    keep_networks: bool = False,
) -> Draws:
    """At least `nsim` draws from chains that are aimed, by default nearly independent ones."""
    chains.runner.begin("Burning in")
    if burnin is not None:
        chains.warm_up(burnin)
    if burnin is None or interval is None:
        spacing = choose_interval(chains)
        interval = interval or spacing
    chains.runner.begin("Simulating")
    return chains.run(math.ceil(nsim / len(chains.states)), interval, keep_networks)


def choose_interval(chains: Chains) -> int:
    """Burn in, and find the steps between nearly independent draws."""
    _, settled = chains.settle(_PILOT_EFFECTIVE_SIZE, _PILOT_MAX_SWEEPS)
    if not settled:
        warn(
            "The chains were still drifting, or disagreed, after a long burn-in, so these networks "
            "may not represent the model. It may be degenerate at these coefficients. To run "
            "longer, give burnin and interval."
        )
        return 1000 * chains.sweep
    return math.ceil(_SPACING * chains.steps_per_effective_draw)
