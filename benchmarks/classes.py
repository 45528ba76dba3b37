"""Congruence class models: effective draws per second, and distance from the target.

CCMnet is not on conda-forge, so its figures are those measured for version 0.1.6 on another
machine.
"""

import sys
import time
import tracemalloc

import numpy as np
import pandas as pd

import ergmx
import jobs

sys.path.append(str(jobs.ROOT / "tests"))
from support.classes import CASES, total_variation

DRAWS = 10_000
CCMNET = {
    "paper: edges, Poisson": 1080,
    "paper: edges, uniform": 1.6,
    "paper: edges, bimodal": 204,
    "paper: density": 155,
    "paper: degreedist": 1480,
    "paper: degmixing alone": 673,
    "paper: degmixing + triangles": 67,
}
LEARNED = {"isolates": [20, 9], "kstar(2)": [300, 225]}


def measure(args):
    start = time.process_time()
    sample = ergmx.sample_ccm(**args, sample_size=DRAWS, seed=1, n_jobs=1)
    seconds = time.process_time() - start
    found, wanted = sample.mcmc_stats, ergmx.sample_theoretical(sample, DRAWS).theoretical_stats
    return {
        "method": sample.method,
        "cpu_seconds": seconds,
        "per second": sample.summary()["effective_size"].min() / seconds,
        "worst shift": ((found.mean() - wanted.mean()) / wanted.std()).abs().max(),
        "worst width": (found.std() / wanted.std() - 1).abs().max(),
    }


def one_large_graph(n):
    def draw():
        ergmx.sample_ccm("degreedist", "dirmult", [[[2, 21, 15, 12]]], n, sample_size=1, seed=1)

    start = time.process_time()
    draw()
    seconds = time.process_time() - start
    tracemalloc.start()
    draw()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"A degreedist graph of {n:,} vertices: {seconds:.2f} s, {peak / 1e6:.0f} MB")


def report(rivals, options):
    ergmx.sample_ccm("edges", "poisson", [[3]], 10)  # loading code is not timed
    cases = {name: case["args"] for name, case in CASES.items() if case["size"] == "full"}
    for term, params in LEARNED.items():
        cases[f"edges + {term}"] = {
            "network_stats": ["edges", term],
            "prob_distr": ["normal"] * 2,
            "prob_distr_params": [[100, 16], params],
            "population": 100,
        }
    table = pd.DataFrame.from_dict({name: measure(args) for name, args in cases.items()}, "index")
    table["times CCMnet"] = table["per second"] / pd.Series(CCMNET)
    print(f"\nCongruence class models\n{table.round(2).to_string(na_rep='')}")
    print(f"Geometric mean: {np.exp(np.log(table['times CCMnet']).mean()):.0f} times CCMnet")
    for n in (100_000, 1_000_000):
        one_large_graph(n)


def report_enumerable(rivals, options):
    print("\nTotal variation from the exact class law, of which about 0.02 is noise")
    for name, case in CASES.items():
        if case["size"] == "enumerable":
            found = {x: round(total_variation(case["args"], x), 3) for x in ("auto", "chain")}
            print(name, *(f"{method} {value}" for method, value in found.items()), flush=True)
