"""Exact draws from models whose dyads are independent. No chain is involved."""

from collections.abc import Iterator

import numpy as np

from ergmx_core.arrays import Dyads, Floats, Ints, ranges, unique_dyads
from ergmx_core.counting import chunk_length, support_of, supported_dyads, track
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import ArgumentError
from ergmx_core.folding import independent_changes, log_odds, probability
from ergmx_core.model import Model
from ergmx_core.runner import Runner

MAX_TIES = 50_000_000


def draw_independent(
    model: Model, coef: Floats, nsim: int, rng: np.random.Generator, runner: Runner
) -> Iterator[Dyads]:
    """The ties of `nsim` independent networks."""
    ties = model.network.ties
    fixed = ties[~model.free_dyads.contains(ties)]
    draw = _dyad_by_dyad if model.live_terms and len(model.free_dyads) else _cell_by_cell
    if draw is _dyad_by_dyad and _are_sparse(model):
        draw = _with_supports
    for done, free in enumerate(draw(model, coef, nsim, rng)):
        runner.report(done + 1, nsim)
        yield np.concatenate([fixed, free])


def _cell_by_cell(
    model: Model, coef: Floats, nsim: int, rng: np.random.Generator
) -> Iterator[Dyads]:
    return draw_cells(model.folding.space, log_odds(model.cell_rows, coef), nsim, rng)


def _are_sparse(model: Model) -> bool:
    supports = [support_of(term) for term in model.live_terms]
    return all(x is not None and x.nnz < len(model.free_dyads) / 10 for x in supports)


def _with_supports(
    model: Model, coef: Floats, nsim: int, rng: np.random.Generator
) -> Iterator[Dyads]:
    """The few dyads that pair covariates concern one by one, and the others by their cells."""
    space, listed = model.folding.space, supported_dyads(model.network, model.live_terms, np.inf)
    assert listed is not None
    listed = listed[space.contains(listed)]
    chance = probability(log_odds(independent_changes(model.network, model.terms, listed), coef))
    for ties in draw_cells(space.without(listed), log_odds(model.cell_rows, coef), nsim, rng):
        yield np.concatenate([ties, listed[rng.random(len(listed)) < chance]])


def draw_cells(
    space: DyadSet, logit: Floats, nsim: int, rng: np.random.Generator
) -> Iterator[Dyads]:
    """Ties with the log odds of their cells, in time proportional to the ties drawn.

    A dyad that is hit a Poisson number of times with mean -log(1 - p) is hit with probability p.
    Dense cells are cheaper to go through whole.
    """
    dense = logit > 0
    mean_hits = np.cumsum(np.where(dense, 0, np.logaddexp(0, logit)) * space.cell_sizes)
    total = mean_hits[-1] if len(mean_hits) else 0
    _check_size(total + space.cell_sizes[dense].sum())
    cell, position = ranges(space.cell_sizes * dense)
    likely, chance = space.dyads_at(cell, position), probability(logit)[cell]
    for _ in range(nsim):
        cell = np.searchsorted(mean_hits, rng.random(rng.poisson(total)) * total, side="right")
        hit = space.dyads_at(cell, rng.integers(space.cell_sizes[cell]))
        ties = unique_dyads(np.concatenate([hit, likely[rng.random(len(chance)) < chance]]))
        yield ties[space.contains(ties)] if len(space.excluded) else ties


def _dyad_by_dyad(
    model: Model, coef: Floats, nsim: int, rng: np.random.Generator
) -> Iterator[Dyads]:
    """For terms that tell nearly all dyads apart: one pass over the dyads serves every draw."""
    tracker, _ = track(model.network, model.terms)
    owners, ties = [], []
    for _, dyads in model.free_dyads.chunks(chunk_length(model.terms)):
        count = rng.binomial(nsim, probability(log_odds(tracker.changes(dyads)[0], coef)))
        ties.append(np.repeat(dyads, count, axis=0))
        owners.append(_distinct_draws(count, nsim, rng))
        _check_size(sum(map(len, ties)) / nsim)
    owner = np.concatenate(owners)
    by_draw = np.concatenate(ties)[np.argsort(owner, kind="stable")]
    yield from np.split(by_draw, np.cumsum(np.bincount(owner, minlength=nsim))[:-1])


def _distinct_draws(count: Ints, nsim: int, rng: np.random.Generator) -> Ints:
    """For each count in turn, that many distinct numbers below `nsim`."""
    chosen = rng.integers(nsim, size=count.sum())
    stops = np.cumsum(count)
    for at in np.flatnonzero(count > 1):
        chosen[stops[at] - count[at] : stops[at]] = rng.choice(nsim, count[at], replace=False)
    return chosen


def _check_size(n_ties: float) -> None:
    if n_ties > MAX_TIES:
        raise too_many_ties()


def too_many_ties() -> ArgumentError:
    return ArgumentError(
        f"These coefficients give networks of more than {MAX_TIES:,} ties, which is the limit. "
        "Check their signs and order."
    )
