"""The benchmark's models, and the jobs that every engine is given for them."""

import json
import random
from itertools import combinations
from pathlib import Path

from networks import INVENTED

ROOT = Path(__file__).parent.parent
MODELS = {
    model["id"]: model for model in json.loads((ROOT / "tests/reference/fits.json").read_text())
}
MODELS["mesa-missing"] = MODELS["mesa"] | {"id": "mesa-missing", "missing_share": 0.1}
_GWESP = "gwesp(0.25, fixed=TRUE)"
# Models of other kinds than the reference ones.
FRESH = {
    "desert": (
        "faux.desert.high",
        f"edges + mutual + absdiff('grade') + nodematch('sex') + {_GWESP}",
    ),
    "directed": (
        "directed",
        f"edges + mutual + nodematch('group') + gwidegree(0.5, fixed=TRUE) + {_GWESP}",
    ),
    "covariate": (
        "covariate",
        f"edges + nodecov('x') + absdiff('x') + nodematch('group') + {_GWESP}",
    ),
    "groups": ("groups", f"edges + nodemix('group') + {_GWESP}"),
    "two-mode": (
        "two-mode",
        "edges + b1cov('x') + b1nodematch('group') + gwb1degree(0.5, fixed=TRUE)",
    ),
}
MODELS |= {key: {"network": name, "formula": text} for key, (name, text) in FRESH.items()}

SAMPLE_SIZE = 10_000
STEPS_PER_TIE_BETWEEN_DRAWS = 5


def find_network(name, data=None):
    """The file of a bundled network, or of one in the folder `data`, or None."""
    folders = filter(None, [ROOT / "plugins/ergmx_data/networks", data])
    return next(filter(Path.exists, (folder / f"{name}.json" for folder in folders)), None)


def load_network(model, data=None):
    if model["network"] in INVENTED:
        return INVENTED[model["network"]]()
    network = json.loads(find_network(model["network"], data).read_text())
    if "missing_share" in model:
        dyads = list(combinations(range(network["n"]), 2))
        hidden = set(random.Random(1).sample(dyads, round(model["missing_share"] * len(dyads))))
        network["missing"] = sorted(hidden)
        network["edges"] = [tie for tie in network["edges"] if tuple(sorted(tie)) not in hidden]
    return network


def fit_job(model, seed, data=None):
    """A fit at the engine's defaults, with its log-likelihood."""
    return {
        "task": "fit",
        "network": load_network(model, data),
        "formula": model["formula"],
        "constraints": model.get("constraints"),
        "seed": seed,
    }


def sample_job(model):
    """The same number of steps for every engine, at the same coefficients."""
    job = fit_job(model, seed=1)
    interval = STEPS_PER_TIE_BETWEEN_DRAWS * len(job["network"]["edges"])
    reference = model["r_ergm"] if "coef" in model["r_ergm"] else model["pypi_ergmx"]
    return job | {
        "task": "sample",
        "coef": reference["coef"],
        "nsim": SAMPLE_SIZE,
        "interval": interval,
        "burnin": 100 * interval,
    }


def steps_job(network, formula, coef, steps=10_000_000):
    """A run that is timed by the step."""
    spacing = {"coef": coef, "nsim": 1000, "interval": steps // 1000, "burnin": 0}
    return fit_job({"network": network, "formula": formula}, 1) | {"task": "sample", **spacing}


def ns_per_step(job, result):
    if "error" in result:
        return float("nan")
    return 1e9 * result["cpu_seconds"] / (job["nsim"] * job["interval"])
