"""Random work for .ci/fuzz: python fuzz.py SECONDS FIRST_SEED. Any error but ours is a failure."""

import ctypes
import faulthandler
import gc
import itertools
import os
import sys
import time
import traceback
import warnings
from collections import Counter

import numpy as np

import ergmx
from ergmx_core import _graph
from support.definitions import DEFINITIONS, make_network, possible_dyads

HANG_SECONDS, CASE_SECONDS = 90, 1.5
LEAK_BYTES = 20_000
CONSTRAINTS = {
    "any": [
        "edges",
        "bd(maxout={d})",
        "Dyads(~nodematch('group'))",
        "blocks('group', levels2=1)",
        "observed",
        "fixedas(absent=c(1, {v}))",
    ],
    "undirected": ["degrees", "degreedist", "bd(minout=1)", "blockdiag('group')"],
    "directed": ["odegrees", "idegrees", "degrees", "idegreedist", "bd(maxin={d}, maxout={d})"],
    "bipartite": ["b1degrees", "b2degrees", "degrees"],
}
PROPERTIES = [
    ["edges"],
    ["mixing"],
    ["degreedist"],
    ["degmixing"],
    ["degreedist", "mixing"],
    ["degmixing", "triangles"],
    ["edges", "isolates"],
]


class Enough(Exception):
    """A case has had its share of the time, which also tries stopping at any point."""


def random_network(rng):
    kind = rng.choice(list(DEFINITIONS))
    n = int(rng.choice([1, 2, 3, 5, 8, 13, 30, 64, 65, 130]))
    dyads = np.reshape(possible_dyads(n, kind), (-1, 2))
    draw, density = (
        rng.random(len(dyads)),
        rng.choice([0, 2 / n, 4 / n, 0.3, 1] if n < 40 else [0, 1 / n, 3 / n]),
    )
    missing = (draw >= density) & (rng.random(len(dyads)) < rng.choice([0, 0, 0.1]))
    return kind, make_network(n, kind, dyads[draw < density], dyads[missing])


def run_case(seed, seconds=CASE_SECONDS):
    rng, deadline = np.random.default_rng(seed), time.monotonic() + seconds

    def watch(_):
        if time.monotonic() > deadline:
            raise Enough

    _graph.BIT_ROW_LIMIT = int(rng.choice([0, 3000]))
    kind, network = random_network(rng)
    terms = rng.choice(list(DEFINITIONS[kind]), rng.integers(1, 4), replace=False)
    formula = " + ".join(["edges"] * rng.integers(2) + list(terms))
    limits = " + ".join(
        rng.choice(
            CONSTRAINTS["any"] + CONSTRAINTS[kind], rng.choice([0, 0, 1, 1, 2]), replace=False
        )
    )
    busiest = np.bincount(network.ties.ravel(), minlength=1).max()
    shared = {"seed": seed, "progress": watch, "n_jobs": int(rng.integers(1, 3))}
    options = shared | {"constraints": limits.format(d=busiest + rng.integers(3), v=network.n)}
    task = rng.choice(
        ["simulate"] * 4 + ["MLE", "MLE", "MPLE", "CD", "tapered", "bayes", "san", "ccm"]
    )
    print(
        f"\r{seed} {task} {network!r} {formula} | {options['constraints']}"[:150].ljust(150),
        end="",
        flush=True,
    )
    stats = ergmx.summary_stats(network, formula)
    if task == "simulate":
        coef = rng.normal(size=len(stats)) * rng.choice([0.1, 1, 1e3])
        coef[rng.random(len(coef)) < 0.03] = -np.inf
        ergmx.gof(network, formula, coef, nsim=8, burnin=2000, interval=500, **options)
    elif task == "san":
        ergmx.san(network, formula, stats * rng.uniform(0.5, 1.5), **options)
    elif task == "ccm":
        target = ergmx.ccm_target(network, PROPERTIES[rng.integers(len(PROPERTIES))], "group")
        ergmx.sample_ccm(**target, sample_size=8, method=rng.choice(["auto", "chain"]), **shared)
    else:
        fit = ergmx.ergm(network, formula, estimate=task, **options)
        fit.summary()
        fit.simulate(2, burnin=500, interval=100, **shared)


def outcome_of(seed, seconds=CASE_SECONDS):
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        run_case(seed, seconds)
    except Enough:
        return "stopped"
    except ergmx.ErgmError:
        return "refused"
    except Exception:
        print(f"\nSeed {seed} failed:\n{traceback.format_exc(-3)}")
        return "failed"
    return "finished"


def leaked_bytes(seed):
    """The least growth of the heap when a case is repeated, which leaves caches out of it."""
    allocated = getattr(ctypes.CDLL(None), "__sanitizer_get_current_allocated_bytes", None)
    if allocated is None:
        return 0
    allocated.restype, sizes = ctypes.c_size_t, []
    for _ in range(4):
        outcome_of(seed, CASE_SECONDS / 3)
        gc.collect()
        sizes.append(allocated())
    return min(np.diff(sizes))


def abort(failure):
    print(f"\n{failure.exc_value!r} in {failure.object}", flush=True)
    os._exit(1)


def main(seconds, first_seed):
    warnings.simplefilter("ignore")
    sys.unraisablehook = abort  # how a bounds check fails in a kernel that cannot raise
    outcomes, stop = Counter(), time.monotonic() + seconds
    for seed in itertools.count(first_seed):
        outcomes[outcome_of(seed)] += 1
        if seed % 10 == 0 and (leak := leaked_bytes(seed)) > LEAK_BYTES:
            print(f"\nSeed {seed} leaks {leak} bytes.")
            outcomes["failed"] += 1
        if time.monotonic() > stop:
            break
    print(f"\n{dict(outcomes)}")
    return int("failed" in outcomes)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
