"""Explaining a model that has no estimate worth reporting."""

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, Floats, dyad_keys
from ergmx_core.chains import Draws
from ergmx_core.errors import DegeneracyError, EstimationError
from ergmx_core.folding import log_odds
from ergmx_core.model import Model
from ergmx_mle.estimate import Estimate
from ergmx_mle.sampling import Sources


def chains_disagree(draws: Draws) -> bool:
    """Whether some statistic differs more between the chains than within them."""
    within = draws.records.var(axis=1).mean(axis=0)
    between = draws.records.mean(axis=1).var(axis=0)
    return bool((between > 2 * within + 1e-9 * (1 + np.abs(draws.records).mean(axis=(0, 1)))).any())


def outweighs_data(
    local: Model, theta: Floats, ties: Dyads, observed: Floats, nested_loglik: float
) -> bool:
    """Whether one network proves that these parameters are no maximum.

    The likelihood is at most the data's weight over that network's, and a maximum cannot be less
    likely than a nested model.
    """
    gap = local.statistics(ties) - observed
    return bool(log_odds(gap[None], local.eta(theta))[0] > -nested_loglik)


def degeneracy(nearest: Draws | None, failed: Sources) -> DegeneracyError:
    """`nearest` is the best sample found, and `failed` holds chains that went astray."""
    chains = failed.chains[0]
    model = chains.model
    observed = failed.observed(model)
    table = pd.DataFrame({"observed": observed}, index=model.names)
    if nearest is not None:
        table["closest mean"] = nearest.stats.mean(axis=(0, 1))
    astray = [model.statistics(state.ties) for state in chains.states]
    drift = np.abs(np.log((np.abs(astray) + 1) / (np.abs(observed) + 1)))
    table["gone astray"] = astray[drift.sum(axis=1).argmax()]
    # A curved term is sampled through its weighted sum, which comes first, and helpers.
    shown = np.concatenate(
        [np.arange(len(t.names)) < (1 if t.curve else np.inf) for t in model.terms]
    )
    dependent = model.statistics_of([not term.independent for term in model.terms])
    culprit = model.names[np.where(dependent & shown, drift.max(axis=0), -1).argmax()]
    table = table[shown]
    return DegeneracyError(
        f"The model is degenerate: as the coefficients approach values that would match the data, "
        f"{culprit} runs away, and the simulated networks are nothing like the observed one.\n\n"
        f"{table.to_string(float_format='{:.6g}'.format, max_rows=30)}\n\n"
        "Use terms whose effect levels off: gwesp(0.5, fixed=TRUE) for triangles, gwdegree(0.5, "
        "fixed=TRUE) for stars, or a smaller decay if you already do. Terms for homophily and "
        "activity also help, by explaining part of the structure."
    )


def no_finite_estimate(
    estimate: Estimate, direction: Floats, curvature: Floats, model: Model
) -> EstimationError:
    weight = np.abs(direction) * np.sqrt(curvature.diagonal() + 1e-200)
    direction = np.where(weight > 0.02 * weight.max(), direction, 0)
    combination = estimate.describe(direction / direction[np.flatnonzero(direction)[0]])
    ties, hint = model.network.ties, ""
    if model.network.directed and np.isin(dyad_keys(ties[:, ::-1]), dyad_keys(ties)).all():
        hint = " Every tie is returned, so the data are probably undirected: pass directed=False."
    return EstimationError(
        f"No finite estimate exists: no simulated network has a more extreme value of "
        f"{combination} than the observed one, so the coefficients run off to infinity. Drop or "
        f"merge these terms.{hint}"
    )
