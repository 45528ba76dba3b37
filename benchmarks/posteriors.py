"""Posteriors: their accuracy, and effective draws per second beside PyPI's ergmx.

An effective size is the posterior's variance over that of the mean across runs, for the worst
parameter. So it counts a learned likelihood's noise, but no bias; that is listed beside it.
"""

import json

import numpy as np
import pandas as pd

import engines
import jobs

REFERENCES = json.loads((jobs.ROOT / "tests/reference/posteriors.json").read_text())
RUNS, OUR_GROUPS = 5, 5
# A published tutorial's. At its defaults the rival takes several times as long on this model.
TUNED = {
    "mesa_model3": {
        "burn_in": 200,
        "main_iters": 2000,
        "aux_iters": 1000,
        "gamma": 0.3,
        "v_proposal": 0.0005,
    }
}


def job_for(model, seed, data, settings=None):
    return jobs.fit_job(model, seed, data) | {"task": "posterior", "settings": settings or {}}


def measure(engine, model, n_groups, data, settings=None):
    results = [
        engine.run(job_for(model, seed + 1, data, settings)) for seed in range(RUNS * n_groups)
    ]
    if failures := [result["error"] for result in results if "error" in result]:
        print(f"{engine.name} failed on {model['id']}: {failures[0]}")
        return {}
    found = {key: np.array([x[key] for x in results], float) for key in results[0]}
    means, sd, seconds = found["mean"], np.array(model["sd"]), found["cpu_seconds"].mean()
    # The worst of many noisy variances is biased, so both engines are judged on equally few runs.
    sizes = (sd**2 / means.reshape(n_groups, RUNS, -1).var(axis=1, ddof=1)).min(axis=1)
    return {
        "cpu_seconds": seconds,
        "size, all runs": (sd**2 / means.var(axis=0, ddof=1)).min(),
        "size per second": np.median(sizes) / seconds,
        "worst shift": np.abs((means - model["mean"]) / sd).max(),
        "worst width": np.abs(found["sd"] / sd - 1).max(),
        "worst evidence": np.abs(found["log_evidence"] - model.get("log_evidence", np.nan)).max(),
    }


def report(rivals, options):
    rows, ratios = {}, {}
    for model in REFERENCES:
        name = model["id"]
        if not jobs.find_network(model["network"], options.data):
            print(f"Skipping {name}: give a folder with {model['network']}.json in --data.")
            continue
        rows[name, "ours"] = ours = measure(engines.ours(), model, OUR_GROUPS, options.data)
        rows[name, "PyPI"] = theirs = measure(rivals[1], model, 1, options.data, TUNED.get(name))
        if ours and theirs:
            ratios[name] = ours["size per second"] / theirs["size per second"]
    print(f"\nPosteriors\n{pd.DataFrame(rows).T.round(2).to_string(na_rep='')}")
    print(f"\nTimes PyPI's effective draws per second\n{pd.Series(ratios).round(1).to_string()}")
