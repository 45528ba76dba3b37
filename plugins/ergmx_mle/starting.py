"""All that can be settled before any chain runs: exact fits, fixed coefficients, and a start."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains, Runaway
from ergmx_core.interfaces import Distribution
from ergmx_core.mixing import is_varying
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.design import Design, DyadDesign, Rows
from ergmx_mle.estimate import Estimate
from ergmx_mle.logistic import Logistic
from ergmx_mle.newton import Maximum, dependencies, slopes
from ergmx_mle.sampling import tie_limit

_ROUGH_MOVES, _PILOT_MOVES, _MOVES = 40, 6, 60  # for each tie
_MIN_TIES = 500
_MAX_MOVE_ENTRIES = 20_000_000
_PROBE_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Baseline:
    """The exact fit of a model's independent terms alone, as if no constraint tied dyads together.

    Attributes:
        estimate: For all the model's parameters. Those of dependent terms are untouched.
        eta: The coefficients of the statistics at which the model is this fit.
        n_dyads: The observed dyads that no constraint or infinite coefficient fixes.
    """

    estimate: Estimate
    maximum: Maximum
    eta: Floats
    n_dyads: int


def fit_baseline(
    model: Model, estimate: Estimate, target: Floats | None, runner: Runner
) -> Baseline:
    """Whatever is infinite or redundant here is so in the whole model too."""
    flags = [term.independent for term in model.terms]
    chosen, part = model.parameters_of(flags), model.independent_part()
    shift = None
    if target is not None:
        shift = np.nan_to_num(target[model.statistics_of(flags)] - part.statistics())
    inner = Estimate(part.parameters, estimate.theta[chosen], estimate.free[chosen])
    regression, notes = dyad_regression(part, runner, shift)
    maximum = regression.fit(inner)
    whole, position = estimate.copy(), np.flatnonzero(chosen)
    whole.theta[chosen], whole.free[chosen] = inner.theta, inner.free
    whole.shown |= {int(position[at]): value for at, value in inner.shown.items()}
    whole.notes, whole.alerts = inner.notes + notes, inner.alerts
    local = model.near(whole.theta)
    eta = np.where(local.statistics_of(flags), local.eta(whole.theta), 0)
    return Baseline(whole, maximum, eta, regression.n_open(inner.theta))


def dyad_regression(
    model: Model, runner: Runner, shift: Floats | None = None
) -> tuple[Logistic, list[str]]:
    """The regression of each dyad on its change statistics, and notes on any sampling."""
    design = DyadDesign(model, runner)
    pilot = None
    if size := design.pilot_size:
        pilot = Logistic(model, partial(DyadDesign, runner=runner, sample=size), shift)

    def design_of(local: Model) -> Design:
        return design if local is model else DyadDesign(local, runner)

    return Logistic(model, design_of, shift, pilot), design.notes


def rough_pseudolikelihood(model: Model, runner: Runner) -> Logistic:
    """The pseudo-likelihood, near enough for a start."""
    runner.begin("Pseudo-likelihood")
    regression, _ = dyad_regression(model, runner)
    return regression.pilot or regression


def contrastive_divergence(
    model: Model,
    baseline: Baseline,
    seed: np.random.SeedSequence,
    runner: Runner,
    rough: bool = True,
) -> Logistic:
    """One-step contrastive divergence (Hinton 2002), which respects any constraint.

    It asks that one step from the observed network leave the statistics unchanged on average.
    With Barker's acceptance rule, that is a logistic regression on proposed moves, in which every
    outcome is to stay. The rows are weighted as one sweep, so the information is the network's.
    """
    stream = seed.spawn(1)[0].generate_state(4)

    def design_of(per_tie: int, local: Model) -> Design:
        observed = local.observed_part()
        chains = Chains(observed, np.random.SeedSequence(stream), runner, count=1)
        chains.aim(observed, Distribution(baseline.eta))
        n_moves = per_tie * max(chains.sweep, _MIN_TIES)
        n_moves = min(n_moves, _MAX_MOVE_ENTRIES // (len(local.names) + 4))
        changes, ratios = chains.survey(n_moves)
        rounding = 1e-12 * np.abs(changes[:_MIN_TIES]).max(axis=0, initial=1e-3)
        changes = np.where(np.abs(changes) < rounding, 0, changes)
        weight = np.full(len(ratios), 4 * chains.sweep / n_moves)
        return [Rows(changes, 0 * weight, weight, np.log(ratios))]

    runner.begin("Contrastive divergence")
    if rough:
        return Logistic(model, partial(design_of, _ROUGH_MOVES))
    pilot = Logistic(model, partial(design_of, _PILOT_MOVES))
    return Logistic(model, partial(design_of, _MOVES), pilot=pilot)


def fix_dependent_bounds(model: Model, estimate: Estimate, target: Floats | None) -> None:
    """Give an infinite coefficient to each dependent statistic that is at a bound.

    With missing dyads that takes more: a pattern such as a vertex of degree 3 can be absent only
    because ties are hidden. Those are left to the search, unless their count only grows with ties.
    """
    local = model.near(estimate.theta)
    stats = local.statistics() if target is None else target
    jacobian = slopes(local, estimate.theta)
    among = (
        estimate.free & estimate.linear & ~model.parameters_of([t.independent for t in model.terms])
    )
    low, high = (np.isclose(stats, bound, rtol=1e-12, atol=1e-9) for bound in local.bounds)
    if len(model.network.missing):
        low &= local.statistics_of([term.increasing for term in local.terms])
        high[:] = False
    for sign, at_bound in ((-1, low), (1, high)):
        pressed = np.where(at_bound[:, None], jacobian >= 0, jacobian == 0).all(axis=0)
        estimate.fix_at_bound(among & estimate.free & pressed & jacobian.any(axis=0), sign)
    # A decay means nothing once its term's coefficient is infinite.
    for term_mask in (
        model.parameters_of([t is term for t in model.terms]) for term in model.terms if term.curve
    ):
        if np.isinf(estimate.theta[term_mask]).any():
            for at in np.flatnonzero(term_mask & estimate.free).tolist():
                estimate.fix(at, estimate.theta[at], np.nan)


def drop_constant(
    model: Model,
    estimate: Estimate,
    regression: Logistic,
    baseline: Baseline,
    seed: np.random.SeedSequence,
    runner: Runner,
) -> None:
    """Fix the statistics that are constant or redundant over the whole sample space.

    Moves from the observed network clear most of suspicion, and a short chain the rest.
    """
    theta = np.where(estimate.free & estimate.linear & (estimate.theta == 0), 0.1, estimate.theta)
    gram = regression.gram(theta)
    if not dependencies(gram, estimate.free):
        return
    local = model.near(theta)
    chains = Chains(local, seed, runner, count=1, max_ties=tie_limit(model))
    chains.aim(local, Distribution(baseline.eta))
    try:
        seen = chains.run(_PROBE_DRAWS + 2 * len(theta), chains.sweep).stats[0]
    except Runaway:
        seen = local.statistics(chains.densest)[None]
    seen = np.vstack([local.statistics(), seen])
    moved = (seen - seen[0]) * is_varying(seen) @ slopes(local, theta)
    gram += moved.T @ moved / len(moved)
    estimate.drop(dependencies(gram, estimate.free), constrained=not model.has_free_toggles)


def start_from(regression: Logistic, estimate: Estimate) -> tuple[Floats, Floats]:
    """A start and a rough information matrix. Decays keep their starting values.

    If the regression has no finite maximum, though the likelihood may, the start stays as it is.
    """
    trial = replace(estimate.copy(), free=estimate.free & estimate.linear)
    maximum = regression.fit(trial)
    usable = maximum.converged and trial.shown.keys() == estimate.shown.keys()
    theta = trial.theta if usable else estimate.theta
    lively = np.where(estimate.free & estimate.linear & (theta == 0), 1e-3, theta)
    information = (maximum.at if usable else regression.at(lively)).information
    # A statistic that no move from the data changes is taken to be a rare count.
    return theta, information + np.diag(0.25 * (information.diagonal() == 0))
