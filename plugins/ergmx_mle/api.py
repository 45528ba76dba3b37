"""The functions that users call."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any, cast

import numpy as np

from ergmx_core.arrays import unique_dyads
from ergmx_core.checks import Seed, resolve_seed
from ergmx_core.convert import as_graph
from ergmx_core.errors import EstimationError, warn
from ergmx_core.formula.objects import Expression
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import build_model
from ergmx_core.registry import Registry, default_registry
from ergmx_core.runner import ProgressOption, Runner, TimeIsUp
from ergmx_diagnostics.fitted import FittedModel
from ergmx_mle.annealing import anneal
from ergmx_mle.control import Control
from ergmx_mle.estimate import Estimate
from ergmx_mle.fit import Fit
from ergmx_mle.offsets import read_offsets, read_targets
from ergmx_mle.starting import fit_baseline


def ergm(
    network: Any,
    formula: str | Expression,
    *,
    constraints: str | Expression | None = None,
    offset_coef: Any = None,
    target_stats: Any = None,
    estimate: str | Callable[[FitRequest], Any] = "MLE",
    init: Any = None,
    eval_loglik: bool = True,
    control: Control | Mapping[str, Any] | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    progress: ProgressOption = None,
    data: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    registry: Registry | None = None,
) -> Fit:
    """Fit an exponential-family random graph model.

    Ctrl-C, or a `Control`'s time limit, gives an unfinished fit from which `init` resumes.

    Args:
        network: An igraph or NetworkX graph, or a matrix. See `as_network`, which also explains
            `directed` and `bipartite`.
        formula: The terms, as in R: ``"edges + nodematch('Grade') + gwesp(0.5, fixed=TRUE)"``.
        constraints: Limits on the sample space, as in R: ``"bd(maxout=4)"``.
        offset_coef: The coefficients of the terms wrapped in ``offset()``.
        target_stats: Statistics to fit instead of the network's own, in order or by name.
        estimate: ``"MLE"``, ``"MPLE"``, ``"CD"``, the name of another registered fitter, or a
            fitter itself.
        init: Where a Monte Carlo fit starts: ``"MPLE"``, ``"CD"``, coefficients or an earlier fit.
        eval_loglik: Whether a Monte Carlo fit also estimates its log-likelihood.
        seed: The same seed gives the same numbers, whatever `n_jobs` and `executor` are.
        n_jobs: The number of threads; by default one per core.
        executor: A ``concurrent.futures.Executor`` to run the chains on instead.
        progress: True or False for a bar, or a function to call with each `Progress`.
        data: Objects that the formula refers to by name.
        registry: The plugins to use; by default all that are installed.

    Raises:
        DegeneracyError: If no coefficients give networks like the observed one.
    """
    registry = registry or default_registry()
    fitter = estimate if callable(estimate) else registry.fitter(estimate).build
    model = build_model(
        network,
        formula,
        constraints=constraints,
        data=data,
        directed=directed,
        bipartite=bipartite,
        registry=registry,
    )
    with Runner(n_jobs, executor, progress) as runner:
        options = offset_coef, target_stats, init, eval_loglik, control
        fit = _finish_or_stop(fitter, FitRequest(model, runner, resolve_seed(seed), *options))
    if isinstance(fit, FittedModel):
        unconverged = [] if fit.converged else [f"The fit did not converge: {fit.problem}."]
        for message in (*unconverged, *fit.alerts):
            warn(message)
    return cast(Fit, fit)


def _finish_or_stop(fitter: Callable[[FitRequest], Any], request: FitRequest) -> Any:
    runner = request.runner
    try:
        return fitter(request)
    except KeyboardInterrupt:
        if runner.unfinished is None:
            raise
        return runner.unfinished("it was interrupted")
    except TimeIsUp:
        if runner.unfinished is None:
            raise EstimationError(
                "The time limit passed before there was any estimate. Raise time_limit."
            ) from None
        return runner.unfinished("it reached its time limit")


def san(
    network: Any,
    formula: str | Expression,
    target_stats: Any,
    *,
    constraints: str | Expression | None = None,
    offset_coef: Any = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    progress: ProgressOption = None,
    data: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    registry: Registry | None = None,
) -> Any:
    """A graph on the same vertices whose statistics are close to the targets, by annealing.

    It warns if a statistic stays further off than one tie could make up. The other arguments are
    those of `ergm`.
    """
    model = build_model(
        network,
        formula,
        constraints=constraints,
        data=data,
        directed=directed,
        bipartite=bipartite,
        registry=registry,
    ).without_missing()
    target = read_targets(model, target_stats)
    estimate = Estimate.initial(model.parameters, read_offsets(model, offset_coef))
    with Runner(n_jobs, executor, progress) as runner:
        theta = fit_baseline(model, estimate, target, runner).estimate.theta
        ties, missed = anneal(
            model, target, theta, np.random.SeedSequence(resolve_seed(seed)), runner
        )
    if missed:
        warn(f"The targets were not reached: {missed}.")
    return as_graph(model.network, unique_dyads(ties))
