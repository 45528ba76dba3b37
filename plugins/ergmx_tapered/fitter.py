"""Fitting a tapered model with the ordinary Monte Carlo MLE."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, cast

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.chains import Runaway
from ergmx_core.checks import as_options
from ergmx_core.errors import ArgumentError, DegeneracyError, FormulaError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_mle.control import Control
from ergmx_mle.fit import Fit
from ergmx_mle.fitters import fit_mle
from ergmx_mle.montecarlo import Outcome
from ergmx_mle.newton import Local, block, inverse, slopes
from ergmx_mle.penalty import Bridge, Penalty
from ergmx_mle.surface import Surface
from ergmx_tapered import taper
from ergmx_tapered.bridging import learn_bridge
from ergmx_tapered.options import Tapering
from ergmx_tapered.peaks import Trial, shapes, weakest_taper
from ergmx_tapered.result import TaperedFit

# The search for a taper compares shapes, which rough fits show well enough.
_ROUGH: dict[str, Any] = {"mcse": 0.1, "max_iterations": 20, "max_sweeps": 200_000}
_FIRST_ITERATIONS = 19
_STRONGER = 8


def fit_tapered(request: FitRequest, tapering: Tapering | None = None) -> TaperedFit:
    """Maximum likelihood for the model tapered at the observed statistics."""
    tapering = tapering or Tapering()
    if request.model.law is not None:
        raise FormulaError("The formula is tapered already. Take Taper() out of it, or use ergm.")
    if tapering.fixed not in (True, False) or not (tapering.fixed or tapering.by_r):
        raise ArgumentError("fixed must be True, or else False without tau and beta, to choose r.")
    job = _Job(request, tapering, tapering.centres_for(request.model, request.target_stats))
    if tapering.fixed:
        return job.fit_any_shape(tapering.r)
    trials = weakest_taper(job.roughly().fit, job.fit, taper.check_r(tapering.r))
    return _with_search(trials)


def _with_search(trials: list[Trial]) -> TaperedFit:
    fit = trials[-1].fit
    assert fit is not None
    return replace(fit, trials=[[trial.r, trial.flatness, trial.objection] for trial in trials])


@dataclass(frozen=True, eq=False)
class _Job:
    request: FitRequest
    tapering: Tapering
    centres: Floats

    def roughly(self) -> "_Job":
        control = replace(as_options(self.request.control, Control), **_ROUGH)
        return replace(self, request=replace(self.request, eval_loglik=False, control=control))

    def fit_any_shape(self, r: float) -> TaperedFit:
        """If the chains cannot find or cross between two peaks, build them a bridge."""
        control = as_options(self.request.control, Control)
        brief = replace(control, max_iterations=min(control.max_iterations, _FIRST_ITERATIONS))
        try:
            fit = replace(self, request=replace(self.request, control=brief)).fit(r)
            if fit.converged or brief == control:
                return replace(
                    fit, settings={**fit.settings, "max_iterations": control.max_iterations}
                )
        except DegeneracyError:
            pass
        # A far stronger taper gives one peak, and its widest statistic is the one that splits.
        single = self.roughly().fit(r, scale=_STRONGER)
        local = _tapered(self.request.model, single.taus / _STRONGER, self.centres).near(
            single.theta
        )
        assert single.draws is not None
        assert isinstance(local.law, Penalty)
        widest = int((single.draws.stats.var(axis=(0, 1)) * local.law.weight).argmax())
        stream = np.random.SeedSequence([self.request.seed, 2])
        try:
            bridge = learn_bridge(local, single.theta, widest, stream, self.request.runner)
        except Runaway:
            return self.fit(r, single)
        among_tapered = np.count_nonzero(local.law.weight[:widest])
        place = int(np.flatnonzero(single.taus)[among_tapered])
        return self.fit(r, single, bridge=replace(bridge, statistic=place))

    def fit(
        self, r: float, init: Fit | None = None, scale: float = 1.0, bridge: Bridge | None = None
    ) -> TaperedFit:
        plain, tapering = self.request.model, replace(self.tapering, r=r)
        tau = scale * tapering.tau_for(plain, self.centres)
        request = replace(
            self.request,
            model=_tapered(plain, tau, self.centres, bridge),
            init=init or self.request.init,
        )
        covariance_of = _sandwich if tapering.centers is None else None
        return cast(
            TaperedFit, fit_mle(request, covariance_of, partial(self._dress, r, tau, bridge))
        )

    def _dress(
        self, r: float, tau: Floats, bridge: Bridge | None, fit: Fit, outcome: Outcome | None
    ) -> TaperedFit:
        kurtosis, flatness = np.full((2, len(fit.theta)), np.nan)
        strength = np.nan
        if outcome is not None:
            surface, free = outcome.visit.surface, fit.estimated
            deviation, weight = surface.deviations(fit.theta)
            kurtosis[free], flatness[free] = shapes(
                deviation @ slopes(surface.model, fit.theta)[:, free], weight
            )
            strength = _strength(surface, fit.theta)
        plain_fields: dict[str, Any] = {x.name: getattr(fit, x.name) for x in fields(fit)}
        plain_fields["method"] = "Tapered MCMLE"
        return TaperedFit(
            **plain_fields,
            taper_names=taper.names_of(self.request.model.terms),
            taus=tau,
            centres=self.centres,
            centred_on_data=self.tapering.centers is None,
            r=r if self.tapering.by_r else None,
            kurtoses=kurtosis,
            flatnesses=flatness,
            strength=strength,
            bridge=taper.write_bridge(bridge),
        )


def _tapered(model: Model, tau: Floats, centres: Floats, bridge: Bridge | None = None) -> Model:
    """Its specification spells out the taper, so that a saved fit has it too."""
    given = model.specification
    assert given is not None
    specification = replace(
        given,
        formula=f"Taper({given.formula}\n, .taper.coef, .taper.center, bridge=.taper.bridge)",
        data={
            **given.data,
            ".taper.coef": tau,
            ".taper.center": centres,
            ".taper.bridge": taper.write_bridge(bridge),
        },
    )
    terms = taper.taper_terms(model.network, model.terms, tau, centres, bridge)
    return replace(model, terms=tuple(terms), specification=specification)


def _covariance_and_tau(surface: Surface, theta: Floats) -> tuple[Floats, Floats]:
    deviation, weight = surface.deviations(theta)
    assert isinstance(surface.model.law, Penalty)
    return deviation.T @ (deviation * weight[:, None]), surface.model.law.weight


def _sandwich(surface: Surface, at: Local, free: Mask) -> Floats:
    """The estimate's covariance when the centres move with the data.

    With S the statistics' covariance and T the diagonal of tau, it is (I - 2TS) S^-1 (I - 2ST).
    """
    covariance, tau = _covariance_and_tau(surface, at.theta)
    score = slopes(surface.model, at.theta)[:, free]
    influence = (score - 2 * tau[:, None] * (covariance @ score)) @ inverse(
        block(at.information, free)
    )
    return influence.T @ covariance @ influence


def _strength(surface: Surface, theta: Floats) -> float:
    """The largest eigenvalue of 2TS."""
    covariance, tau = _covariance_and_tau(surface, theta)
    return float(np.linalg.eigvalsh(2 * covariance * np.sqrt(np.outer(tau, tau)))[-1])
