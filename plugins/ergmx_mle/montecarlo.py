"""The Monte Carlo maximum likelihood estimate.

Short samples steer trust-region steps towards the maximum. A step that the next sample shows to be
a loss, or that sends the chains off to dense networks, is taken back. Near the maximum one sample
is extended until the estimate's Monte Carlo error is small enough.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ergmx_core.arrays import Dyads, Floats, Mask
from ergmx_core.chains import Draws, Runaway
from ergmx_mle.control import MARGIN, Control
from ergmx_mle.estimate import Estimate
from ergmx_mle.failures import chains_disagree, degeneracy, no_finite_estimate
from ergmx_mle.newton import Local, maximize
from ergmx_mle.sampling import Sources
from ergmx_mle.surface import Surface
from ergmx_mle.trust import TrustRegion

# Effective sizes of the slowest statistic, for up to 20 parameters. More need more, in proportion.
_GLIMPSE_SIZE = 8
_STEERING_SIZE = 20
_FINAL_SIZE = 100
_FEW_PARAMETERS = 20
_STEERING_SWEEPS = 20_000
_PATIENCE_SWEEPS = 320_000

_FIRST_RADIUS = 3.0
_NEAR, _ASTRAY = 1.5, 6.0
_MAX_SETBACKS = 10

# Precision is judged against a corrected variance, but from this share of the plain one to all.
_LEAST_VARIANCE = 0.1

CovarianceOf = Callable[[Surface, Local, Mask], Floats]


@dataclass(frozen=True, eq=False)
class Visit:
    """What the chains showed at one set of parameters."""

    sources: Sources
    draws: list[Draws]
    settled: bool
    surface: Surface
    region: TrustRegion


@dataclass(frozen=True, eq=False)
class Outcome:
    """
    Attributes:
        covariance: Of the free parameters, without the Monte Carlo part.
        problem: Why the fit did not converge, if it did not.
        escapes: The networks of chains that went astray on the way.
    """

    theta: Floats
    covariance: Floats
    mc_variance: Floats
    visit: Visit
    iterations: int
    problem: str
    escapes: list[Dyads]


class MonteCarloSearch:
    """
    Args:
        estimate: The start, and which parameters are free.
        curvature: A rough information matrix at the observed network, such as the MPLE's.
        covariance_of: That of the free parameters, if it is not the inverse information.
        prior: Adds a log prior, so that the search is for the posterior's mode.
        on_step: Told of each set of parameters that proves better than the last.
    """

    def __init__(
        self,
        sources: Sources,
        estimate: Estimate,
        curvature: Floats,
        control: Control,
        covariance_of: CovarianceOf | None = None,
        prior: Callable[[Local], Local] | None = None,
        on_step: Callable[[Floats], None] = lambda _: None,
    ) -> None:
        self._on_step = on_step
        self._start, self._estimate, self._curvature = sources, estimate, curvature
        self.reached_data, self._prior = False, prior
        self._control, self._covariance_of = control, covariance_of
        self._best: Visit | None = None
        self._escaped: Sources | None = None
        self._last_step: Floats = np.zeros(len(estimate.theta))
        self._radius, self._blind_radius = _FIRST_RADIUS, 0.5
        self._setbacks, self._boundary_signs = 0.0, 0
        self._size, self._sweeps = _STEERING_SIZE, _STEERING_SWEEPS

    def run(self) -> Outcome:
        theta = self._estimate.theta
        for iteration in range(1, self._control.max_iterations + 1):
            self._iteration = iteration
            sources = (self._best.sources if self._best else self._start).branch()
            sources.chains[0].runner.begin(f"Iteration {iteration}")
            try:
                result = self._iterate(sources, theta)
            except Runaway:
                result = self._retreat(theta, sources)
            if isinstance(result, Outcome):
                return result
            theta = result
        if self._best is None:
            raise degeneracy(None, sources, theta)
        return self._unfinished(f"it reached the limit of {iteration} iterations")

    def _iterate(self, sources: Sources, theta: Floats) -> Outcome | Floats:
        """Sample at `theta`, and either finish or give the parameters to try next."""
        visit = self._visit(sources, theta)
        if self._best and not self._is_progress(self._best, visit):
            return self._retreat(theta, sources, visit.region.distance > _ASTRAY)
        self._best, self._last_step = visit, np.zeros(len(theta))
        self._on_step(theta)
        noise = np.sqrt(visit.region.moving.sum() / (2 * visit.draws[0].effective_size))
        if visit.region.distance > _NEAR + min(noise, 2):
            self._size = _STEERING_SIZE
            return self._step_from(visit)
        self.reached_data = True
        if not visit.settled:
            if self._sweeps >= min(
                _PATIENCE_SWEEPS * self._size / _STEERING_SIZE, self._control.max_sweeps
            ):
                return self._unfinished("the chains mix too slowly")
            self._sweeps *= 4
        elif self._size == _STEERING_SIZE:
            self._size, self._sweeps = _FINAL_SIZE, 4 * self._sweeps
        elif outcome := self._refine(visit):
            return outcome
        return self._step_from(self._best)

    def _step_from(self, visit: Visit) -> Floats:
        step, estimate = visit.region.step(self._radius), self._estimate
        self._last_step = step
        return visit.surface.theta + visit.surface.straightened(
            step, estimate.free & estimate.linear
        )

    def _visit(self, sources: Sources, theta: Floats) -> Visit:
        draws, settled = [], True
        many = max(self._estimate.free.sum() / _FEW_PARAMETERS, 1)
        for model, chains in zip(sources.models, sources.chains, strict=True):
            local = model.near(theta)
            chains.aim(local, local.distribution(theta))
            sweeps = min(self._sweeps, self._control.max_sweeps)
            sample, done = chains.settle(
                self._size * many, sweeps * many, partial(self._has_left, sources)
            )
            draws.append(sample)
            settled &= done
        return self._assess(sources, theta, draws, settled)

    def _has_left(self, sources: Sources, draws: Draws) -> bool:
        """Whether the chains are plainly far from the data, so need run no further."""
        if len(sources.chains) > 1:
            return False
        gap = draws.stats.mean(axis=(0, 1)) - sources.observed(sources.chains[0].model)
        usual = draws if self._size == _STEERING_SIZE or not self._best else self._best.draws[0]
        if usual is draws and draws.effective_size < _GLIMPSE_SIZE:
            return False
        return bool((np.abs(gap) > 5 * usual.stats.std(axis=(0, 1)) + 1).any())

    def _assess(self, sources: Sources, theta: Floats, draws: list[Draws], settled: bool) -> Visit:
        local = sources.chains[0].model
        observed = draws[1].stats if len(draws) > 1 else sources.observed(local)[None, None]
        surface = Surface(local, theta, draws[0].stats, observed, self._prior)
        return Visit(
            sources, draws, settled, surface, self._region(surface.at(theta), surface.spread())
        )

    def _region(self, local: Local, spread: Floats) -> TrustRegion:
        metric = (spread + self._curvature) / 2
        return TrustRegion(local, metric, self._estimate.free, self._estimate.parameters)

    def _is_progress(self, before: Visit, after: Visit) -> bool:
        """Judge a step by the slopes along it at its two ends, and adapt the radius."""
        theta, free = after.surface.theta, self._estimate.free
        taken = np.subtract(theta, before.surface.theta, out=np.zeros(len(theta)), where=free)
        # The path bends where a decay changes, so its directions at the two ends differ.
        first = self._last_step @ before.region.local.gradient
        last = (2 * taken - self._last_step) @ after.region.local.gradient
        length = before.region.length(self._last_step)
        if length > 0.9 * self._radius and last > 0:
            self._radius *= 2
        return (first + last) / 2 > -0.5 * (1 + length)

    def _retreat(self, theta: Floats, failed: Sources, astray: bool = True) -> Floats:
        best, self._escaped = self._best, failed if astray else self._escaped
        length = best.region.length(self._last_step) if best else 0
        # A long step that fails is no surprise. Only short ones point to degeneracy.
        self._setbacks += astray * (1 if length < _NEAR else 1 / 3)
        if self._setbacks > _MAX_SETBACKS:
            raise degeneracy(best.draws[0] if best else None, failed, theta)
        if best is not None and length > 0:
            self._radius = length / 3
            return self._step_from(best)
        self._blind_radius *= 1 if best else 2
        self._best, self._size = None, _STEERING_SIZE
        # There is no good sample to go back to, so make the dense networks less likely.
        chains = max(failed.chains, key=lambda each: len(each.densest))
        stats = chains.model.statistics(chains.densest)[None, None]
        away = Surface(chains.model, theta, stats, failed.observed(chains.model)[None, None])
        return theta + self._region(away.at(theta), self._curvature).step(self._blind_radius)

    def _refine(self, visit: Visit) -> Outcome | None:
        """Extend the sample until the estimate is precise, unless it proves to lie too far off."""
        estimate, least_efficiency = self._estimate, 0.6
        while True:
            surface, self._best = visit.surface, visit
            found = maximize(surface.at, surface.theta, estimate.free, estimate.parameters, 25)
            if self._is_on_boundary(visit, found.at):
                return None
            if not (found.converged and surface.covers(found.at.theta, least_efficiency)):
                return None
            outcome, variances = self._outcome(visit, found.at)
            excess = variances / (MARGIN * self._control.mcse) ** 2
            if excess.sum(axis=0).max(initial=0) <= 1:
                return outcome
            if visit.draws[0].steps >= self._control.max_sweeps * visit.sources.chains[0].sweep:
                return self._unfinished(
                    "the chains mix too slowly to reach the precision asked for"
                )
            visit, least_efficiency = self._extended(visit, excess.max(axis=1)), 0.35

    def _extended(self, visit: Visit, excess: Floats) -> Visit:
        """Lengthen each sample, at least cost, until their excess variances add up to 1."""
        steps = np.array([draws.steps for draws in visit.draws])
        excess = excess[: len(steps)]
        factors = 1.1 * np.sqrt(excess / steps) * np.sqrt(excess * steps).sum()
        draws = [
            chains.extend(sample, min(factor, 5)) if factor > 1.02 else sample
            for chains, sample, factor in zip(
                visit.sources.chains, visit.draws, factors, strict=True
            )
        ]
        return self._assess(visit.sources, visit.surface.theta, draws, True)

    def _is_on_boundary(self, visit: Visit, maximum: Local) -> bool:
        """Whether no draw lies beyond the data in some direction. If that persists, none can."""
        sizes, directions = visit.region.principal(maximum.information)
        if not len(sizes) or sizes[0] > 1e-5:
            return False
        if visit.surface.efficiency(maximum.theta) > 0.3:
            self._boundary_signs += 1
        if self._boundary_signs >= 3:
            direction = np.zeros(len(maximum.theta))
            direction[visit.region.moving] = directions[:, 0]
            raise no_finite_estimate(
                self._estimate, direction, self._curvature, visit.surface.model
            )
        return True

    def _outcome(self, visit: Visit, at: Local, problem: str = "") -> tuple[Outcome, Floats]:
        """Also each sample's Monte Carlo variances, as shares of the estimates' own."""
        covariance, variances = visit.surface.errors(at, self._estimate.free)
        plain = covariance.diagonal()
        if self._covariance_of is not None:
            covariance = self._covariance_of(visit.surface, at, self._estimate.free)
        escapes = []
        if self._escaped is not None:
            n_ties = len(visit.surface.model.network.ties)
            networks = [state.ties for state in self._escaped.chains[0].states]
            escapes.append(max(networks, key=lambda ties: abs(len(ties) - n_ties)))
        outcome = Outcome(
            at.theta, covariance, variances.sum(axis=0), visit, self._iteration, problem, escapes
        )
        return outcome, variances / np.clip(covariance.diagonal(), _LEAST_VARIANCE * plain, plain)

    def _unfinished(self, reason: str) -> Outcome:
        best = self._best
        assert best is not None
        if self._setbacks > _MAX_SETBACKS / 2 or chains_disagree(best.draws[0]):
            raise degeneracy(best.draws[0], best.sources, best.surface.theta)
        return self._outcome(best, best.region.local, reason)[0]
