"""Whole fits, and effective samples per second, on the reference models."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pandas as pd

import engines
import jobs
from ergmx_core.mixing import autocorrelation_time

UNCONSTRAINED = ["mesa", "mesa22", "magnolia", "kapferer", "ecoli", "dixon"]
OTHER_SPACES = ["mesa-degrees", "mesa-curved", "mesa-missing"]

# No engine is asked for errors smaller than these, in standard errors and in log-likelihood.
COEF_FLOOR, LOGLIK_FLOOR = 0.05, 0.2


@dataclass(frozen=True)
class Fits:
    """One engine's fits of one model. Errors are deviations over the seeds."""

    engine: str
    completed: str
    cpu_seconds: float = np.nan
    coef_error: float = np.nan
    loglik_error: float = np.nan
    loglik: float = np.nan
    peak_mb: float = np.nan


def measure_fits(engine, model, n_seeds):
    results = (engine.run(jobs.fit_job(model, seed)) for seed in range(1, n_seeds + 1))
    good = list(takewhile(lambda result: "error" not in result, results))
    completed = f"{len(good)}/{n_seeds}"
    if len(good) < n_seeds:
        return Fits(engine.name, completed)
    table = {key: np.array([result[key] for result in good], float) for key in good[0]}
    finite = np.isfinite(table["coef"]).all(axis=0)
    spread = table["coef"][:, finite].std(axis=0, ddof=1) / table["stderr"][:, finite].mean(axis=0)
    return Fits(
        engine.name,
        completed,
        cpu_seconds=table["cpu_seconds"].mean(),
        coef_error=np.sqrt(np.mean(spread**2)),
        loglik_error=table["loglik"].std(ddof=1),
        loglik=table["loglik"].mean(),
        peak_mb=table["peak_mb"].max(),
    )


def compare_fits(model, rivals, options):
    """Rows for the rivals, for our defaults, and for us at the faster rival's precision."""
    rows = [measure_fits(rival, model, options.rival_seeds) for rival in rivals]
    ours = engines.ours()
    default = measure_fits(ours, model, options.seeds)
    finished = [row for row in rows if np.isfinite(row.cpu_seconds)]
    if not finished:
        return [*rows, default], {}
    faster = min(finished, key=lambda row: row.cpu_seconds)
    control = {
        "mcse": max(COEF_FLOOR, faster.coef_error),
        "loglik_mcse": max(LOGLIK_FLOOR, faster.loglik_error),
    }
    matched = replace(ours, name="ours, matched", options=ours.options | {"control": control})
    equal = measure_fits(matched, model, options.seeds)
    ratios = {
        "default fit": faster.cpu_seconds / default.cpu_seconds,
        "equal precision": faster.cpu_seconds / equal.cpu_seconds,
    }
    return [*rows, default, equal], ratios


def effective_samples_per_second(engine, model):
    result = engine.run(jobs.sample_job(model))
    if "error" in result:
        return np.nan
    draws = np.array(result["draws"], float)
    return len(draws) / autocorrelation_time(draws[None]).max() / result["cpu_seconds"]


def report(names, rivals, options):
    ratios = {}
    for name in names:
        model = jobs.MODELS[name]
        rows, ratios[name] = compare_fits(model, rivals, options)
        table = pd.DataFrame(rows).set_index("engine")
        if name in UNCONSTRAINED:
            rates = {
                e.name: effective_samples_per_second(e, model) for e in [*rivals, engines.ours()]
            }
            table["ess_per_second"] = pd.Series(rates)
            ratios[name]["effective samples"] = rates.pop("ours") / np.nanmax(list(rates.values()))
        print(f"\n{name}: {model['formula']}\n{table.round(3).to_string(na_rep='')}", flush=True)
    summary = pd.DataFrame(ratios).T
    summary.loc["geometric mean"] = np.exp(np.log(summary).mean())
    print(f"\nTimes faster than the faster rival\n{summary.round(1).to_string(na_rep='')}")
