"""What a fit says of single ties: their probabilities, and each term's effect on those."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, Floats, as_dyads, dyad_keys, find_dyads
from ergmx_core.checks import one_of
from ergmx_core.counting import chunk_length, track
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import ArgumentError, listing
from ergmx_core.folding import log_odds, probability
from ergmx_core.model import Model
from ergmx_core.network import Network
from ergmx_core.runner import Runner
from ergmx_diagnostics.display import noted
from ergmx_mle.design import DyadDesign
from ergmx_mle.newton import slopes

if TYPE_CHECKING:
    from ergmx_mle.fit import Fit

MAX_PAIRS = 30_000_000

_CONDITIONAL = (
    "The dyads depend on each other, so these figures are conditional on all the other ties."
)


def wald_test(estimate: Floats, stderr: Floats) -> dict[str, Floats]:
    z = estimate / np.where(stderr > 0, stderr, np.nan)
    return {"z": z, "p_value": np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z])}


def reading_notes(fit: "Fit") -> list[str]:
    return [*fit.caveats, *[_CONDITIONAL] * (not fit.outline.independent), *fit.outline.readings]


def predict(
    fit: "Fit",
    pairs: Any,
    scale: str,
    output: str,
    simulation: dict[str, Any] | None,
    runner: Runner,
) -> pd.DataFrame:
    """`Fit.predict`. `simulation` has the options for unconditional probabilities."""
    model, network, notes = fit.model, fit.model.network, fit.caveats
    wants_link = one_of("type", scale, ("response", "link")) == "link"
    wants_matrix = one_of("output", output, ("frame", "matrix")) == "matrix"
    if wants_matrix and pairs is not None:
        raise ArgumentError('A matrix holds every pair. For some of them, use output="frame".')
    listed = _all_pairs(network) if pairs is None else _read_pairs(network, pairs)
    dyads = as_dyads(listed, network.directed)
    if simulation is None or model.independent:
        logit = _predicted_log_odds(model, fit.theta, dyads, runner)
        values = logit if wants_link else probability(logit)
        notes += [_CONDITIONAL] * (not model.independent)
    else:
        networks = fit.draw(
            model, simulation["nsim"], runner, output="ties", seed=simulation["seed"]
        )
        drawn = np.sort(dyad_keys(np.concatenate(networks)))
        before, after = (
            np.searchsorted(drawn, dyad_keys(dyads), side) for side in ("left", "right")
        )
        values = (after - before) / len(networks)
        with np.errstate(divide="ignore"):
            values = np.log(values) - np.log1p(-values) if wants_link else values
        notes.append(
            f"These come from the shares of {len(networks)} simulated networks with each tie."
        )
    ids = _ids(network)
    if wants_matrix:
        matrix = np.full((network.n, network.n), np.nan)
        matrix[dyads[:, 1], dyads[:, 0]] = values  # with direction, the next line overwrites this
        matrix[dyads[:, 0], dyads[:, 1]] = values
        return noted(pd.DataFrame(matrix, ids, ids).loc[network.mode(1), network.mode(2)], notes)
    observed = 1.0 * (find_dyads(dyads, network.ties) >= 0)
    observed[find_dyads(dyads, network.missing) >= 0] = np.nan
    columns = {"tail": ids.take(listed[:, 0]), "head": ids.take(listed[:, 1])}
    name = "log_odds" if wants_link else "p"
    return noted(pd.DataFrame({**columns, name: values, "observed": observed}, copy=False), notes)


def _ids(network: Network) -> pd.Index:
    if network.ids is None:
        return pd.RangeIndex(network.n)
    return pd.Index(list(network.ids), tupleize_cols=False)


def _all_pairs(network: Network) -> Dyads:
    if network.n_dyads > MAX_PAIRS:
        raise ArgumentError(
            f"The network has {network.n_dyads:,} pairs, and at most {MAX_PAIRS:,} are listed. "
            "Give the ones that you need in pairs=."
        )
    if network.second_mode is not None:
        ends = np.meshgrid(*(np.flatnonzero(network.mode(mode)) for mode in (1, 2)), indexing="ij")
        return as_dyads(np.stack(ends, axis=2), directed=True)
    upper = ~np.tri(network.n, dtype=bool)
    return as_dyads(np.argwhere(upper | upper.T if network.directed else upper), directed=True)


def _read_pairs(network: Network, pairs: Any) -> Dyads:
    rows = pairs.iloc[:, :2].to_numpy(object) if isinstance(pairs, pd.DataFrame) else pairs
    try:
        ends = [end for tail, head in rows for end in (tail, head)]
    except (TypeError, ValueError):
        raise ArgumentError("pairs must be a list of pairs of vertices, as in [(a, b)].") from None
    known = pd.Index([str(label) for label in _ids(network)])
    if known.has_duplicates:
        raise ArgumentError(f"The ids {listing(known[known.duplicated()])} are repeated.")
    found = known.get_indexer(pd.Index([str(end) for end in ends]))
    if (found < 0).any():
        unknown = listing(dict.fromkeys(ends[at] for at in np.flatnonzero(found < 0)))
        raise ArgumentError(f"In pairs, {unknown} is no vertex. The ids are {listing(known)}.")
    listed = as_dyads(found, directed=True)
    wrong = (listed[:, 0] == listed[:, 1]) | (DyadSet.possible(network).cell_of(listed) < 0)
    if wrong.any():
        raise ArgumentError(f"In pairs, {network.name_dyads(listed[wrong])} cannot be tied.")
    return listed


def _refuse_if_constrained(model: Model, way_out: str) -> None:
    if not model.has_free_toggles:
        raise ArgumentError(
            f"Under {model.constraint_formula} a tie cannot change while the others stay, so it "
            f"has no conditional probability. {way_out}"
        )


def conditional_log_odds(
    model: Model, eta: Floats, stats: Floats, changes: Any, tied: Any
) -> Floats:
    """Of dyads with these changes and states, in the network with these statistics."""
    logit = log_odds(changes, eta)
    if model.law is None:
        return logit
    changes = changes if isinstance(changes, np.ndarray) else changes.toarray()
    without = stats - changes * np.reshape(tied, (-1, 1))
    return logit + model.law.log_weight(without + changes) - model.law.log_weight(without)


def _predicted_log_odds(model: Model, theta: Floats, dyads: Dyads, runner: Runner) -> Floats:
    """A dyad that a constraint fixes keeps its observed value for certain."""
    _refuse_if_constrained(model, "Use conditional=False.")
    local = model.near(theta)
    tracker, stats = track(local.network, local.terms)
    eta, length, logit = local.eta(theta), chunk_length(local.terms), np.empty(len(dyads))
    for at in range(0, len(dyads), length):
        part = dyads[at : at + length]
        changes, tied = tracker.changes(part)
        fixed = np.where(tied, np.inf, -np.inf)
        logit[at : at + length] = np.where(
            local.free_dyads.contains(part),
            conditional_log_odds(local, eta, stats, changes, tied),
            fixed,
        )
        runner.report(at + len(part), len(dyads))
    return logit


def marginal_effects(fit: "Fit", runner: Runner) -> pd.DataFrame:
    """Each is its coefficient times the mean of p (1 - p) over the observed free dyads."""
    _refuse_if_constrained(fit.model, "Compare simulations at different coefficients instead.")
    local = fit.model.near(fit.theta)
    eta, spread, tilt = local.eta(fit.theta), 0.0, np.zeros(len(local.names))
    stats, design = local.statistics(), DyadDesign(local, runner)
    for rows in design:
        for count, tied in ((rows.ties, True), (rows.gaps, False)):
            chance = probability(conditional_log_odds(local, eta, stats, rows.changes, tied))
            weight = count * chance * (1 - chance) / fit.n_dyads
            spread += weight.sum()
            tilt += rows.changes.T @ (weight * (1 - 2 * chance))
    known, finite = fit.estimated, np.where(np.isfinite(fit.estimates), fit.estimates, np.nan)
    gradient = spread * np.eye(len(finite)) + np.outer(finite, tilt @ slopes(local, fit.theta))
    variance = (gradient[:, known] @ fit.covariance[np.ix_(known, known)] * gradient[:, known]).sum(
        axis=1
    )
    effect, stderr = finite * spread, np.where(known, np.sqrt(variance), np.nan)
    frame = fit.frame({"effect": effect, "stderr": stderr} | wald_test(effect, stderr))
    return noted(frame[~np.array(fit.outline.decays, bool)], reading_notes(fit) + design.notes)
