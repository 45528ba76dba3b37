"""Default tapered fits: their accuracy, and their time beside PyPI's ergmx.

tapered.json has fits by R's ergm.tapered 1.1-0, which does not load with today's ergm, and by an
independent sampler. Most are of networks that cannot be bundled, and need ``--data``.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import engines
import jobs

REFERENCES = json.loads(Path(__file__).with_name("tapered.json").read_text())
BUNDLED = [
    {"id": "mesa-triangle", "network": "faux.mesa.high", "formula": "edges + triangle"},
    {"id": "kapferer-stars", "network": "kapferer", "formula": "edges + kstar(2) + triangle"},
]
TIME_LIMIT = 300


def accuracy(results, reference):
    """The worst over the seeds and the finite coefficients."""
    coef, stderr = (np.array(reference[key], float) for key in ("coef", "se"))
    finite = np.isfinite(coef)
    found = {key: np.array([x[key] for x in results]) for key in ("coef", "stderr", "loglik")}
    return {
        "gap in errors": np.abs((found["coef"][:, finite] - coef[finite]) / stderr[finite]).max(),
        "stderr off by": np.abs(found["stderr"][:, finite] / stderr[finite] - 1).max(),
        "loglik off by": np.abs(found["loglik"] - reference.get("loglik", np.nan)).max(),
    }


def report(rivals, options):
    models = {model["id"]: model for model in REFERENCES + BUNDLED}
    times, errors = {}, {}
    for name, model in models.items():
        if not jobs.find_network(model["network"], options.data):
            print(f"Skipping {name}: give a folder with {model['network']}.json in --data.")
            continue
        job = jobs.fit_job(model, 1, options.data)
        job |= {"tapered": model.get("tapered", True), "time_limit": TIME_LIMIT}
        theirs = rivals[1].run(job)
        ours = [engines.ours().run(job | {"seed": seed}) for seed in range(1, options.seeds + 1)]
        times[name] = {
            "ours": np.mean([result["cpu_seconds"] for result in ours]),
            "PyPI ergmx": theirs.get("cpu_seconds", TIME_LIMIT),
            "its outcome": theirs.get("error", "converged")[:40],
        }
        for reference in (x for x in REFERENCES if x["id"] == name):
            errors[name, reference["source"][:19]] = accuracy(ours, reference)
    table = pd.DataFrame.from_dict(times, orient="index")
    table["times ours"] = table["PyPI ergmx"] / table["ours"]
    print(f"\nTapered fits, in CPU seconds\n{table.round(2).to_string()}")
    print(f"\nAgainst the references\n{pd.DataFrame(errors).T.round(2).to_string(na_rep='')}")
