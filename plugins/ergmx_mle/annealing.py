"""Simulated annealing towards target statistics."""

from dataclasses import replace

import numpy as np

from ergmx_core.arrays import Dyads, Floats
from ergmx_core.chains import Chains, Draws, OffWalls, Runaway
from ergmx_core.errors import listing
from ergmx_core.independent import MAX_TIES, too_many_ties
from ergmx_core.interfaces import Distribution
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.penalty import Penalty

# In squared units, where a statistic's unit is the typical change that a move makes in it.
_COLD = 0.01
# The first temperature, the stages, and each one's sweeps and least steps. The next schedule is
# tried only if the targets were missed.
_SCHEDULES = [(30, 8, 6, 6_000), (0.5, 4, 6, 20_000), (30, 20, 30, 20_000)]
_DRAWS = 25
_SURVEY_MOVES = 2000


def anneal(
    model: Model, target: Floats, theta: Floats, seed: np.random.SeedSequence, runner: Runner
) -> tuple[Dyads, str]:
    """The closest network found, and in words the targets that it clearly misses.

    The chain runs on the ERGM with parameters `theta`, under an ever heavier penalty on the
    distance from the targets. A target of NaN is ignored.
    """
    if not len(model.free_dyads):
        return model.network.ties, _missed(model, model.statistics(), target, np.ones(len(target)))
    runner.begin("Annealing")
    eta, centre = model.eta(theta), np.nan_to_num(target)
    chains = Chains(model, seed, runner, count=1, max_ties=MAX_TIES)
    chains.aim(model, Distribution(eta))
    unit: Floats = np.ones(len(target))
    push = np.zeros(len(target))
    found: list[tuple[Floats, Dyads]] = []

    def distance(candidate: tuple[Floats, Dyads]) -> float:
        return np.nansum(((candidate[0] - target) / unit) ** 2)

    for hot, stages, sweeps, least in _SCHEDULES:
        for temperature in np.geomspace(hot, _COLD, stages):
            unit = _typical_changes(chains, unit)
            weight = ~np.isnan(target) / (unit**2 * temperature)
            chains.aim(model, replace(Penalty(centre, weight).distribution(eta + push), slope=eta))
            draws = _stage(chains, max(sweeps * chains.sweep, least))
            found.append(min(zip(draws.stats[0], draws.networks, strict=True), key=distance))
            if distance(found[-1]) < 1e-12:
                break
            # What the penalty had to supply moves into the coefficients, as a Lagrange multiplier.
            push -= weight * (draws.stats[0].mean(axis=0) - centre)
        stats, ties = min(found, key=distance)
        if not (np.abs(stats - target) >= np.minimum(0.75 * unit, 1)).any():
            break
    return ties, _missed(model, stats, target, unit)


def _typical_changes(chains: Chains, default: Floats) -> Floats:
    changes = np.abs(chains.survey(_SURVEY_MOVES)[0])
    seen = (changes > 1e-9 * changes.max(axis=0, initial=1e-6)).sum(axis=0)
    return np.where(seen > 0, changes.sum(axis=0) / np.maximum(seen, 1), default)


def _stage(chains: Chains, steps: int) -> Draws:
    try:
        chains.warm_up(steps // 2)
        return chains.run(_DRAWS, steps // (2 * _DRAWS), keep_networks=True)
    except OffWalls:
        raise
    except Runaway:
        raise too_many_ties() from None


def _missed(model: Model, stats: Floats, target: Floats, unit: Floats) -> str:
    return listing(
        f"{model.names[at]} is {stats[at]:.6g} for a target of {target[at]:.6g}"
        for at in np.flatnonzero(np.abs(stats - target) > 1.5 * unit)
    )
