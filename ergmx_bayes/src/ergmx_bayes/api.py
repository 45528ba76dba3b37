"""The functions that users call."""

from dataclasses import replace
from typing import Any, cast

from ergmx_bayes.fitters import FITTERS
from ergmx_bayes.posterior import Posterior
from ergmx_bayes.settings import EXCHANGE_SETTINGS, Settings
from ergmx_core.checks import one_of, whole_number
from ergmx_core.errors import ArgumentError, listing, suggestion
from ergmx_core.formula.objects import Expression
from ergmx_diagnostics.goodness import Goodness
from ergmx_mle.api import ergm

_SHARED = (
    "constraints",
    "offset_coef",
    "seed",
    "n_jobs",
    "executor",
    "progress",
    "data",
    "directed",
    "bipartite",
    "registry",
)


def bergm(
    network: Any,
    formula: str | Expression,
    *,
    prior_mean: Any = 0,
    prior_sd: Any = None,
    prior_cov: Any = None,
    prior: Any = None,
    method: str = "auto",
    eval_evidence: bool = True,
    burn_in: int | None = None,
    main_iters: int | None = None,
    aux_iters: int | None = None,
    nchains: int | None = None,
    gamma: float | None = None,
    v_proposal: Any = None,
    start: Any = None,
    **options: Any,
) -> Posterior:
    """Draw from the posterior of an ERGM. Nothing needs tuning.

    Args:
        prior_mean: Of a normal prior: one number, or one for each parameter that is no offset.
        prior_sd: Its standard deviations, by default 10. `prior_cov` is its covariance instead.
        prior: A law of scipy.stats for every parameter, a list or dict of them, or a joint one.
        method: ``"exact"``, ``"pooled"``, ``"surrogate"`` or ``"exchange"``; by default the first
            that serves. Any of the exchange algorithm's settings, which follow, chooses that.
        burn_in: Sweeps to discard.
        main_iters: Sweeps to keep. By default, enough for an effective size of 1000.
        aux_iters: Steps for each auxiliary network. By default, from the measured mixing.
        nchains: By default twice the parameters, and at least 16.
        gamma: The scale of a step along the difference of two other chains.
        v_proposal: The variance, or covariance matrix, of the noise added to each step.
        start: Parameters, or a fit, around which the chains start. By default the mode.
        options: As for `ergm`: `constraints`, `offset_coef`, `seed`, `n_jobs`, `data` and so on.
    """
    for name in sorted(set(options) - set(_SHARED)):
        known = [*_SHARED, *EXCHANGE_SETTINGS, "prior_mean", "prior_sd", "prior_cov", "start"]
        raise ArgumentError(f"bergm has no argument '{name}'. {suggestion(name, known)}")
    settings = Settings(
        prior_mean,
        prior_sd,
        prior_cov,
        prior,
        burn_in,
        main_iters,
        aux_iters,
        nchains,
        gamma,
        v_proposal,
    )
    if settings.asks_for_exchange or start is not None:
        if method not in ("auto", "exchange"):
            raise ArgumentError(
                f'{listing([*EXCHANGE_SETTINGS, "start"], 7)} are only for method="exchange".'
            )
        method = "exchange"
    fitter = FITTERS[one_of("method", method, list(FITTERS))]
    found = ergm(
        network,
        formula,
        estimate=fitter,
        control=cast(Any, settings),
        init=start,
        eval_loglik=eval_evidence,
        **options,
    )
    return cast(Posterior, found)


def bgof(
    posterior: Posterior,
    stats: Any = None,
    *,
    n_deg: int | None = None,
    n_dist: int | None = None,
    n_esp: int | None = None,
    **options: Any,
) -> Goodness:
    """`gof` of a posterior, whose plot has at most so many bins of degree, distance and partners.

    Each network is simulated at its own draw of the parameters.
    """
    result = posterior.gof(stats, **options)
    limits = {"degree": ("n_deg", n_deg), "distance": ("n_dist", n_dist), "sp": ("n_esp", n_esp)}
    bins = {
        name: whole_number(argument, limit, 1)
        for name in result
        for ending, (argument, limit) in limits.items()
        if limit is not None and name.endswith(ending)
    }
    return replace(result, max_bins=bins)
