"""Short runs of warm chains at many parameter values, one run for each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ergmx_core.arrays import Dyads, Floats
from ergmx_core.chains import Chains, run_until_hits
from ergmx_core.interfaces import Proposal
from ergmx_core.model import Model
from ergmx_core.runner import Tick
from ergmx_core.sampler import ChainState, Plan, Run, Sampler
from ergmx_core.walls import Walls


def tour(
    chains: Chains, model: Model, thetas: Floats, plan: Plan, starts: Sequence[Dyads] | None = None
) -> list[Run]:
    """A run at each row of `thetas`, with the chains' tuning, from `starts` or their own networks.

    The chains keep their networks, and only their random numbers move on. A run that passes their
    limit of ties repeats its last network for the draws that it lacks.
    """
    plan = replace(plan, max_ties=chains.max_ties)
    shares = np.array_split(np.arange(len(thetas)), len(chains.states))
    job = partial(_visit, model, chains.proposal, chains.walls, chains.sweep, plan)
    jobs = [
        partial(job, state, thetas[share], starts and [starts[at] for at in share])
        for state, share in zip(chains.states, shares, strict=True)
    ]
    found = chains.runner.run(jobs, len(thetas) * plan.steps, not model.holds_gil)
    chains.states = [
        replace(state, generator=runs[-1].state.generator) if runs else state
        for state, runs in zip(chains.states, found, strict=True)
    ]
    return [run for runs in found for run in runs]


def _visit(
    model: Model,
    proposal: Proposal,
    walls: Walls,
    sweep: int,
    plan: Plan,
    home: ChainState,
    thetas: Floats,
    starts: Sequence[Dyads] | None,
    tick: Tick,
) -> list[Run]:
    runs, generator = [], home.generator
    for at, theta in enumerate(thetas):
        local = model.near(theta)
        law = local.distribution(theta)
        sampler = Sampler(local, replace(law, coef=walls.soften(law.coef)), proposal, sweep)
        state = (
            ChainState.at(local, starts[at], generator)
            if starts
            else replace(home, generator=generator)
        )
        if len(walls.statistic) or law.keep:
            run = run_until_hits(sampler, walls, state, plan, tick)
            hit = np.flatnonzero(walls.hit(run.records))
            run = replace(
                run,
                records=run.records[hit],
                networks=[run.networks[k] for k in hit if run.networks],
            )
        else:
            run = sampler.run(state, plan, tick)
        if lacking := plan.n_draws - len(run.records):
            last = np.append(local.statistics(run.state.ties), len(run.state.ties))
            networks = run.networks + [run.state.ties] * lacking * plan.keep_networks
            run = replace(
                run, records=np.vstack([run.records, *[last] * lacking]), networks=networks
            )
        runs.append(run)
        generator = run.state.generator
    return runs
