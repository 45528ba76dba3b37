"""Runs one job of benchmarks/scale.py: python scale_worker.py JOB.json RESULT.json."""

import json
import os
import signal
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import igraph
import numpy as np
import pandas as pd

import ergmx

CLUSTERED = "edges + nodematch('a') + nodematch('b') + gwesp(0.25, fixed=TRUE)"
MILLION_MLE_SECONDS = 600
results = {}


def timed(name, function, *arguments, clock=time.process_time, **options):
    start = clock()
    value = function(*arguments, **options)
    results[name] = min(clock() - start, results.get(name, np.inf))
    return value


def population(n):
    rng, graph = np.random.default_rng(1), igraph.Graph(n)
    graph.vs["a"], graph.vs["b"] = (rng.integers(k, size=n).tolist() for k in (5, 2))
    graph.vs["x"] = rng.random(n).tolist()
    return graph


def clustered(n, calls):
    """The coefficients keep the mean degree and the share of clustered ties as n grows."""
    coef, options = [-np.log(n), 1.5, 0.5, np.log(n / 30) / 3], {"seed": 1, "n_jobs": 1}
    (graph,) = timed("simulate", ergmx.simulate, population(n), CLUSTERED, coef, **options)
    results["mean degree"] = 2 * graph.ecount() / n
    results["ties in triangles, %"] = (
        100 * ergmx.summary_stats(graph, "transitiveties").iloc[0] / graph.ecount()
    )
    if "MPLE" in calls:
        fit = timed("MPLE", ergmx.ergm, graph, CLUSTERED, estimate="MPLE")
    if "MLE" in calls:
        starts = {}
        fit = timed(
            "default fit", ergmx.ergm, graph, CLUSTERED, **options,
            progress=lambda now: starts.setdefault(now.stage, time.process_time()),
        )  # fmt: skip
        results["of which log-likelihood"] = (
            starts["Looking for other phases"] - starts["Log-likelihood"]
        )
        results["its error"], results["converged"] = fit.loglik_se, float(fit.converged)
        results["worst miss, in SE"] = (abs(fit.coef - coef) / fit.stderr).max()
    if "limited MLE" in calls:
        control = {"time_limit": MILLION_MLE_SECONDS}
        fit = timed("MLE", ergmx.ergm, graph, CLUSTERED, control=control, eval_loglik=False, seed=1)
        results["converged"], results["worst miss"] = (
            float(fit.converged),
            abs(fit.coef - coef).max(),
        )
    if "others" in calls:
        timed("describe", ergmx.describe, graph)
        timed("marginal effects", fit.marginal_effects)
        timed("gof of 20 networks", fit.gof, nsim=20, **options)
        timed("save and load", lambda: (fit.save("fit.ergmx"), ergmx.load_fit("fit.ergmx").model))


def covariate(n):
    formula, coef = "edges + absdiff('x')", [np.log(5.4 / n), -1]
    (graph,) = timed("simulate", ergmx.simulate, population(n), formula, coef, seed=1, n_jobs=1)
    fit = timed("fit", ergmx.ergm, graph, formula)
    results["ties"], results["sampled"] = graph.ecount(), len(fit.notes)
    results["worst miss, in SE"] = (abs(fit.coef - coef) / fit.stderr).max()


def threads():
    from distributed import Client

    graph = ergmx.datasets.load("faux.dixon.high")
    formula = "edges + nodematch('grade') + nodematch('race') + mutual + gwesp(0.1, fixed=TRUE)"

    def fit(name, **options):
        found = timed(name, ergmx.ergm, graph, formula, seed=1, clock=time.perf_counter, **options)
        return (*found.coef, found.loglik)

    answers = {fit(f"{k} threads", n_jobs=k) for k in (1, 2, 1, 2)}
    results["speed-up"] = results["1 threads"] / results["2 threads"]
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        answers.add(fit("2 processes", executor=processes))
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, silence_logs=50) as dask:
        answers.add(fit("2 Dask workers", executor=dask))
        victims = list(dask.run(os.getpid).values())[:1]

        def kill(now):
            if now.stage == "Iteration 3" and now.done and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        answers.add(fit("Dask, losing a worker", executor=dask, progress=kill))
    results["workers lost"], results["different answers"] = 1 - len(victims), len(answers)


def reading(ids):
    pairs = np.array(igraph.Graph.Erdos_Renyi(200_000, m=10**6).get_edgelist())
    table = pd.DataFrame(np.random.default_rng(1).permutation(pairs), columns=["from", "to"])
    (table if ids == "numbers" else "person " + table.astype(str)).to_csv("ties.csv", index=False)

    def plainly():
        frame = pd.read_csv("ties.csv")
        return igraph.Graph.DataFrame(frame, directed=False, use_vids=False)

    for _ in range(3):
        timed("read_csv and Graph.DataFrame", plainly)
        timed("read_network", ergmx.read_network, "ties.csv", directed=False)
    results["ratio"] = results["read_network"] / results["read_csv and Graph.DataFrame"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    job = json.loads(Path(sys.argv[1]).read_text())
    ergmx.ergm(igraph.Graph.Ring(5), "edges")  # loading code is not timed
    task = globals()[job.pop("task")]
    task(**{key: value for key, value in job.items() if key not in ("options", "time_limit")})
    Path(sys.argv[2]).write_text(json.dumps(results))
