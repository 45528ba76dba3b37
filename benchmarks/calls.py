"""Each public call beside its counterparts, on networks of many shapes."""

import numpy as np
import pandas as pd

import engines
import ergmx
import jobs
from ergmx_data.datasets import graph_from_record

GWESP = "gwesp(0.25, fixed=TRUE)"
# The independent terms, and dependent ones with the coefficients that they are simulated at.
CASES = {
    "small": ("edges + nodematch('group')", {GWESP: 0.2}),
    "dense": ("edges + nodematch('group')", {GWESP: 0.1, "kstar(2)": -0.001}),
    "sparse": ("edges + nodematch('group') + nodematch('sex')", {GWESP: 0.5}),
    "directed": ("edges + nodematch('group')", {"mutual": 1, GWESP: 0.3}),
    "hubs": ("edges + nodematch('group')", {"gwdegree(0.5, fixed=TRUE)": -0.5, GWESP: 0.3}),
    "covariate": ("edges + nodecov('x') + absdiff('x')", {GWESP: 0.3}),
    "groups": ("edges + nodemix('group')", {GWESP: 0.1}),
    "two-mode": ("edges + b1cov('x')", {"gwb2degree(0.5, fixed=TRUE)": -0.5, "b1star(2)": -0.02}),
}
CALLS = [
    "statistics", "exact fit", "MPLE", "CD", "simulate statistics", "simulate graphs", "gof",
    "predict", "marginal effects", "annealing", "save and load",
]  # fmt: skip
SECONDS_ALLOWED, SECONDS_THAT_COUNT = 60, 0.1


def job_for(name):
    independent, dependent = CASES[name]
    job = jobs.fit_job({"network": name, "formula": " + ".join([independent, *dependent])}, 1)
    graph = graph_from_record(job["network"])
    coef = np.clip(ergmx.ergm(graph, independent).coef, -10, 10).round(2).tolist()
    return job | {
        "task": "call",
        "independent": independent,
        "coef": [*coef, *dependent.values()],
        "targets": ergmx.summary_stats(graph, job["formula"]).round(2).tolist(),
        "interval": 10 * graph.ecount(),
        "time_limit": SECONDS_ALLOWED,
    }


def report(rivals, options):
    rows = {}
    for name in CASES:
        job = job_for(name)
        for call in CALLS:
            results = {e.name: e.run(job | {"call": call}) for e in [*rivals, engines.ours()]}
            rows[name, call] = {k: x.get("task_seconds", np.nan) for k, x in results.items()}
    table = pd.DataFrame(rows).T
    faster = table.drop(columns="ours").min(axis=1)
    table["times faster"] = (faster / table["ours"]).where(faster > SECONDS_THAT_COUNT)
    print(f"\nCalls, in CPU seconds\n{table.round(3).to_string(na_rep='')}", flush=True)
    print(table["times faster"].unstack(0).loc[CALLS].round(1).to_string(na_rep=""))
