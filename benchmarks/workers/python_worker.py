"""Runs one benchmark job: python python_worker.py JOB.json RESULT.json.

This project and the unrelated ``ergmx`` on PyPI share an import name and the calls used
here, so one worker serves both. The interpreter that runs it decides which is measured.
"""

import json
import sys
import time
from pathlib import Path

import igraph
import numpy as np
import python_calls

import ergmx

IS_OURS = hasattr(ergmx, "Registry")


def build_graph(spec):
    ties, missing = spec["edges"], spec["missing"]
    graph = igraph.Graph(spec["n"], ties + missing, directed=spec["directed"])
    if missing:
        graph.es["na"] = [False] * len(ties) + [True] * len(missing)
    for name, values in spec["vertex_attrs"].items():
        graph.vs[name] = values
    if spec["bipartite"]:
        graph.vs["type"] = [vertex >= spec["bipartite"] for vertex in range(spec["n"])]
    for name, matrix in spec["graph_attrs"].items():
        graph[name] = np.array(matrix)
    return graph


def fit(graph, job):
    fitter = ergmx.ergm_tapered if job.get("tapered") else ergmx.ergm
    result = fitter(graph, job["formula"], **job["options"])
    if not result.converged:
        return {"error": "did not converge"}
    return {
        "coef": [float(value) for _, value in result.coef.items()],
        "stderr": [float(value) for _, value in result.stderr.items()],
        "loglik": float(result.loglik),
    }


def sample(graph, job):
    spacing = {key: job[key] for key in ("nsim", "burnin", "interval")}
    coef = [float(value) for value in job["coef"]]
    draws = ergmx.simulate(graph, job["formula"], coef, output="stats", **spacing, **job["options"])
    return {"draws": np.asarray(draws).tolist()}


def gof(graph, job):
    """Only the checks are timed, not the fit."""
    fit = ergmx.ergm(graph, job["formula"], eval_loglik=False, **job["options"])
    options = {"n_jobs": 1} if IS_OURS else {}
    start = time.process_time()
    results = [fit.gof(seed=seed, **options) for seed in job["seeds"]]
    seconds = time.process_time() - start
    draws = [x.simulated("model") if IS_OURS else x["model"].simulated for x in results]
    return {"draws": np.array(draws).tolist(), "task_seconds": seconds}


def posterior(graph, job):
    result = ergmx.bergm(graph, job["formula"], **job["settings"], **job["options"])
    draws = np.reshape(result.draws, (-1, len(result.coef)))
    if IS_OURS and not result.converged:
        return {"error": "did not converge"}
    evidence = result.log_evidence if IS_OURS else np.nan
    return {
        "mean": draws.mean(axis=0).tolist(),
        "sd": draws.std(axis=0).tolist(),
        "log_evidence": evidence,
    }


def call(graph, job):
    work = python_calls.prepare(graph, job)
    start = time.process_time()
    work()
    return {"task_seconds": time.process_time() - start}


def main(job_path, result_path):
    job = json.loads(Path(job_path).read_text())
    job["options"] |= {"seed": job["seed"], "constraints": job["constraints"]}
    graph = build_graph(job["network"])
    if job["network"]["bipartite"]:
        job["options"]["bipartite"] = "type"
    if job.get("python_terms"):
        import python_terms  # noqa: F401 - importing it declares the terms
    # Loading code is not timed, as library(ergm) is not in R. An exact fit loads it.
    ergmx.ergm(igraph.Graph.Ring(5), "edges")
    ergmx.gof(igraph.Graph.Ring(5), "edges", [0.0], nsim=2)
    start = time.process_time()
    ergmx.summary_stats(graph, job["formula"] if job.get("python_terms") else "edges")
    compile_seconds = time.process_time() - start
    task = {"fit": fit, "sample": sample, "gof": gof, "posterior": posterior, "call": call}[
        job["task"]
    ]
    start = time.process_time()
    try:
        result = task(graph, job)
    except Exception as problem:  # a model that an engine refuses is a result too
        result = {"error": str(problem)}
    result["cpu_seconds"] = time.process_time() - start
    result["compile_seconds"] = compile_seconds
    # The figure that the parent gets from Linux is never below the parent's own size.
    if (status := Path("/proc/self/status")).exists():
        result["peak_mb"] = int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    Path(result_path).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
