"""The cost of terms written in Python, and of importing the package."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd

import engines
import jobs

# For each network, the coefficients of edges and of the term, which give about its density.
PYTHON_TERMS = {
    ("pystar", "kstar(2)"): {"faux.mesa.high": [-4.3, -0.1], "kapferer": [-0.8, -0.03]},
    ("pytriangle", "triangle"): {"faux.mesa.high": [-4.7, 0.3], "kapferer": [-1.6, 0.1]},
    ("pygwesp", "gwesp(0.5, fixed=TRUE)"): {"faux.mesa.high": [-5.5, 1.6], "kapferer": [-3, 0.9]},
}
REPEATS = 3


def report_python_terms(rivals, options):
    ours, pypi = engines.ours(), rivals[1]
    rows = {}
    for (python, builtin), networks in PYTHON_TERMS.items():
        for network, coef in networks.items():
            mine = jobs.steps_job(network, f"edges + {python}", coef) | {"python_terms": True}
            theirs = mine | {"nsim": mine["nsim"] // 10}
            native = jobs.steps_job(network, f"edges + {builtin}", coef)
            runs = [(ours.run(mine), ours.run(native)) for _ in range(REPEATS)]
            compiled = min(jobs.ns_per_step(mine, result) for result, _ in runs)
            built_in = min(jobs.ns_per_step(native, result) for _, result in runs)
            rival = jobs.ns_per_step(theirs, pypi.run(theirs))
            rows[builtin, network] = {
                "built-in ns": built_in,
                "Python ns": compiled,
                "Python / built-in": compiled / built_in,
                "PyPI ergmx's Python ns": rival,
                "times faster": rival / compiled,
                "compile s": runs[0][0]["compile_seconds"],
            }
    print(f"\nPython terms, per step\n{pd.DataFrame(rows).T.round(2).to_string()}", flush=True)


def report_import(*_):
    script = "import time; import ergmx; print(time.process_time())"
    seconds = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)]
    print(f"\nStarting Python and importing ergmx: {np.median(seconds):.3f} CPU seconds")
    before = os.times()
    fit = [sys.executable, "-m", "ergmx", "fit", "flomarriage", "edges"]
    subprocess.run(fit, check=True, capture_output=True, env=os.environ | engines.ONE_THREAD)
    print(f"The command line's smallest fit: {sum(os.times()[2:4]) - sum(before[2:4]):.2f}")
