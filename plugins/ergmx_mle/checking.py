"""New chains at a fit's coefficients, for its diagnostics."""

from typing import TYPE_CHECKING

import numpy as np

from ergmx_core.chains import Runaway
from ergmx_core.checks import Seed, resolve_seed
from ergmx_core.runner import Runner
from ergmx_diagnostics.mcmc import Diagnostics, Verdict
from ergmx_diagnostics.traces import Traces
from ergmx_mle.control import Control
from ergmx_mle.newton import slopes
from ergmx_mle.sampling import Sources
from ergmx_mle.surface import Surface

if TYPE_CHECKING:
    from ergmx_mle.fit import Fit

_EFFECTIVE_SIZE = 600
_MAX_SWEEPS = 1_000_000

_RESUME = "Fit again from here with init=fit, and if need be raise max_iterations in control."
_GOF = "Check with gof() that the model reproduces what it was not fitted to."


def diagnose(fit: "Fit", seed: Seed, runner: Runner) -> Diagnostics:
    known = _known_verdict(fit)
    if not fit.iterations:
        return Diagnostics(None, known=known)
    # The fit's own chains came from this seed too, and these must not repeat them.
    stream = np.random.SeedSequence([resolve_seed(seed), 1])
    sources, draws = Sources.start(fit.model, fit.target, stream, runner, Control()), []
    try:
        for model, chains in zip(sources.models, sources.chains, strict=True):
            local = model.near(fit.theta)
            chains.aim(local, local.distribution(fit.theta))
            draws.append(chains.settle(_EFFECTIVE_SIZE, _MAX_SWEEPS)[0])
    except Runaway:
        finding = "At these coefficients the chains leave for networks far denser than the data."
        return Diagnostics(None, known=Verdict(False, finding, "Fit with ergm_tapered."))
    local, free = sources.chains[0].model, fit.estimated
    observed = draws[1].stats if len(draws) > 1 else sources.observed(local)[None, None]
    surface = Surface(local, fit.theta, draws[0].stats, observed)
    # A curved model matches these combinations of its statistics, one for each parameter.
    weights = slopes(local, fit.theta)[:, free]
    names = [name for name, kept in zip(fit.outline.parameter_names, free, strict=True) if kept]
    simulated, imputed = (Traces(sample @ weights, names) for sample in surface.samples)
    _, noise = surface.errors(surface.at(fit.theta), free)
    ratios = fit.mc_variance[free] / np.maximum(noise.sum(axis=0), 1e-300)
    return Diagnostics(
        simulated,
        imputed if len(draws) > 1 else None,
        draws[0].interval,
        inflation=1 + min(float(np.median(ratios)), 100) * fit.converged,
        known=known,
        remedy=_RESUME,
    )


def _known_verdict(fit: "Fit") -> Verdict | None:
    if not fit.converged:
        return Verdict(False, f"The fit did not converge: {fit.problem}.", _RESUME)
    if fit.method in ("MPLE", "CD"):
        finding = (
            f"{fit.method} only approximates the maximum likelihood, and runs no chain to check."
        )
        return Verdict(False, finding, 'Fit with estimate="MLE" and init=fit.')
    if fit.method == "MLE" or not fit.estimated.any():
        return Verdict(True, "The fit is exact and needs no chain.", _GOF)
    return None
