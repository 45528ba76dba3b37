"""Explaining a model that has no estimate worth reporting."""

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, Floats, dyad_keys
from ergmx_core.chains import Draws
from ergmx_core.errors import DegeneracyError, EstimationError
from ergmx_core.model import Model
from ergmx_mle.advice import levelled_formula, ways_out
from ergmx_mle.estimate import Estimate
from ergmx_mle.sampling import Sources


def chains_disagree(draws: Draws) -> bool:
    """Whether some statistic differs more between the chains than within them."""
    within = draws.records.var(axis=1).mean(axis=0)
    between = draws.records.mean(axis=1).var(axis=0)
    return bool((between > 2 * within + 1e-9 * (1 + np.abs(draws.records).mean(axis=(0, 1)))).any())


def degeneracy(nearest: Draws | None, failed: Sources, theta: Floats) -> DegeneracyError:
    """`nearest` is the best sample found, and `failed` holds chains that went astray."""
    astray = [state.ties for state in failed.chains[0].states]
    table, statistic, source = runaway_table(failed, nearest, astray)
    model = failed.models[0]
    error = DegeneracyError(
        "The model is degenerate: as the coefficients approach values that would match the data, "
        f"{statistic} runs away, and the simulated networks are nothing like the observed one.\n\n"
        f"{table.to_string(float_format='{:.6g}'.format, max_rows=30)}\n\n"
        + ways_out(model, theta, failed.target, source)
    )
    error.statistic, error.table = statistic, table
    error.alternative = levelled_formula(model, source)
    return error


def runaway_table(
    sources: Sources, nearest: Draws | None, astray: list[Dyads]
) -> tuple[pd.DataFrame, str, str]:
    """Observed and simulated statistics, the one that strays most, and the source of its term."""
    model = sources.chains[0].model
    observed = sources.observed(model)
    table = pd.DataFrame({"observed": observed}, index=model.names)
    if nearest is not None:
        table["simulated near the data"] = nearest.stats.mean(axis=(0, 1))
    stats = [model.statistics(ties) for ties in astray]
    drift = np.abs(np.log((np.abs(stats) + 1) / (np.abs(observed) + 1)))
    table["simulated astray"] = stats[drift.sum(axis=1).argmax()]
    # A curved term is sampled through its weighted sum, which comes first, and helpers.
    shown = np.concatenate(
        [np.arange(len(t.names)) < (1 if t.curve else np.inf) for t in model.terms]
    )
    dependent = model.statistics_of([not term.independent for term in model.terms])
    at = np.where(dependent & shown, drift.max(axis=0), -1).argmax()
    return table[shown], model.names[at], [t.source for t in model.terms for _ in t.names][at]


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
