"""Goodness of fit of a fit, at each engine's defaults, and what its 100 networks are worth."""

import numpy as np
import pandas as pd

import engines
import jobs
from ergmx_core.mixing import autocorrelation_time

SEEDS = [1, 2, 3, 4, 5]


def measure(engine, model):
    result = engine.run(jobs.fit_job(model, 1) | {"task": "gof", "seeds": SEEDS})
    if "error" in result:
        return {}
    # The runs are pooled, so that one that never leaves its start counts as a single draw.
    draws = np.array(result["draws"], float)
    return {
        "cpu_seconds": result["task_seconds"] / len(SEEDS),
        "effective_size": draws.shape[1] / autocorrelation_time(draws).max(),
    }


def report(rivals, options):
    for name in ("mesa", "magnolia"):
        rows = {e.name: measure(e, jobs.MODELS[name]) for e in [*rivals, engines.ours()]}
        table = pd.DataFrame(rows).T
        table["times ours"] = table["cpu_seconds"] / table.loc["ours", "cpu_seconds"]
        print(f"\nGoodness of fit: {name}\n{table.round(3).to_string()}", flush=True)
