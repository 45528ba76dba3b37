"""Goodness of fit: simulate networks, and measure them beside the observed one."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from ergmx_core.arrays import Dyads
from ergmx_core.checks import Seed, named_vector, resolve_seed, whole_number
from ergmx_core.errors import ArgumentError
from ergmx_core.formula.objects import Expression
from ergmx_core.mixing import autocorrelation_time
from ergmx_core.model import Model, build_model
from ergmx_core.runner import ProgressOption, Runner
from ergmx_core.simulation import simulate_model
from ergmx_diagnostics.fitted import FittedModel
from ergmx_diagnostics.goodness import Check, Goodness
from ergmx_diagnostics.measures import Measure, choose_measures

_MAX_SIMULATIONS = 1_000_000


def gof(
    source: Any,
    formula: str | Expression | None = None,
    coef: Any = None,
    *,
    stats: Any = None,
    nsim: int = 100,
    burnin: int | None = None,
    interval: int | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    progress: ProgressOption = None,
    data: Mapping[str, Any] | None = None,
    **model_options: Any,
) -> Goodness:
    """Compare a network with networks simulated from a model of it.

    Args:
        source: A fitted model, or else a network with a `formula` and its `coef`.
        stats: A list, or a dict by label, of any of these. By default degrees, shared partners,
            distances and the model's statistics.

            - ``"degree"``, ``"idegree"``, ``"odegree"``, ``"b1degree"``, ``"b2degree"``, ``"esp"``,
              ``"dsp"``, ``"distance"``, ``"triadcensus"``, ``"model"``;
            - a formula, such as ``"triangle + nodematch('Sex')"``;
            - a function of a graph that gives a number, or a list or dict of numbers.
        model_options: With a network, `constraints`, `directed`, `bipartite` and `registry`.

    If ties are missing, the observed figures are averages over their imputations by the model.
    The other arguments are those of `ergmx.simulate`.
    """
    nsim, seed = whole_number("nsim", nsim, 2, _MAX_SIMULATIONS), resolve_seed(seed)
    model, draw = _model_of(source, formula, coef, data, model_options)
    target = getattr(source, "target", None)
    measures = choose_measures(
        "model" if stats is None and target is not None else stats, model, data
    )
    options = {"output": "ties", "burnin": burnin, "interval": interval}
    with Runner(n_jobs, executor, progress) as runner:
        simulated = draw(model, nsim, runner, seed=seed, **options)
        missing = model.missing_part()
        observed = [model.network.ties]
        if missing is not None:
            observed = draw(missing, nsim, runner, seed=np.random.default_rng(seed), **options)
        checks = check_networks(measures, observed, simulated, runner)
    if "model" in checks:
        series = checks["model"].simulated.to_numpy()
        if target is not None:
            seen = checks["model"].observed
            checks["model"] = replace(
                checks["model"], observed=seen.where(np.isnan(target[None]), target[None])
            )
    else:
        series = np.array([model.statistics(ties) for ties in simulated])
    notes = [measure.note for measure in measures.values() if measure.note]
    notes += _caveats(source, missing is not None, target is not None)
    size = nsim / float(autocorrelation_time(series[None]).max(initial=1))
    return Goodness(checks, nsim, size, seed, tuple(notes))


def check_networks(
    measures: Mapping[str, Measure], observed: list[Dyads], simulated: list[Dyads], runner: Runner
) -> dict[str, Check]:
    checks = {}
    for name, measure in measures.items():
        runner.begin(f"Measuring {measure.title}")
        table = measure.tabulate(observed + simulated, runner)
        seen, drawn = table.iloc[: len(observed)], table.iloc[len(observed) :]
        checks[name] = Check(measure.title, measure.unit, seen, drawn.reset_index(drop=True))
    return checks


def _model_of(
    source: Any, formula: Any, coef: Any, data: Any, options: dict[str, Any]
) -> tuple[Model, Callable[..., Any]]:
    if unknown := set(options) - {"constraints", "directed", "bipartite", "registry"}:
        raise ArgumentError(f"gof has no argument '{min(unknown)}'.")
    if isinstance(source, FittedModel) or hasattr(source, "coef"):
        if formula is not None or coef is not None or options:
            raise ArgumentError("A fit has its own model. Give what to check as stats=[...].")
        if isinstance(source, FittedModel):
            return source.model, source.draw
        model, coef = source.model, source.coef
    elif formula is None or coef is None:
        raise ArgumentError("gof takes a fit, or a network with a formula and its coefficients.")
    else:
        model = build_model(source, formula, data=data, **options)
    theta = named_vector("coef", coef, model.parameter_names)
    return model, lambda model, *rest, **named: simulate_model(model, theta, *rest, **named)


def _caveats(source: Any, imputed: bool, targets: bool) -> list[str]:
    caveats = {
        "The fit did NOT CONVERGE, so this checks only its last coefficients.": (
            not getattr(source, "converged", True)
        ),
        "Some dyads are missing, so the observed figures are averages over imputations.": imputed,
        "The model was fitted to targets, which stand for its observed statistics. Any other "
        "observed figure is of a network that only lent its vertices.": targets,
    }
    return [text for text, applies in caveats.items() if applies]
