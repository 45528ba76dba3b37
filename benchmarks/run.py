"""Measure this project beside R's ergm and the unrelated ergmx on PyPI.

    python benchmarks/run.py [MODEL | SECTION ...] [--seeds N] [--rival-seeds N]

Every job runs in a process of its own on one thread, and is timed in CPU seconds. The rivals are
installed on first use, which needs micromamba. docs/performance.md explains the figures.
"""

import argparse
from pathlib import Path

import calls
import checking
import classes
import engines
import extending
import fits
import jobs
import kernels
import posteriors
import scale
import tapering

SECTIONS = {
    "python-terms": extending.report_python_terms,
    "import": extending.report_import,
    "kernels": kernels.report,
    "calls": calls.report,
    "scale": scale.report,
    "million": scale.report_million,
    "threads": scale.report_threads,
    "reading": scale.report_reading,
    "gof": checking.report,
    "tapered": tapering.report,
    "bayes": posteriors.report,
    "ccm": classes.report,
    "ccm-enumerable": classes.report_enumerable,
}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    everything = [*fits.UNCONSTRAINED, *fits.OTHER_SPACES, *jobs.FRESH, *SECTIONS]
    parser.add_argument("names", nargs="*", default=everything)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--rival-seeds", type=int, default=3)
    parser.add_argument("--rivals", type=Path, default=jobs.ROOT / ".rivals", help="their folder")
    parser.add_argument("--reuse", action="store_true", help="keep the rivals' results for later")
    parser.add_argument("--data", type=Path, help="a folder of networks that are not bundled")
    options = parser.parse_args()
    if unknown := set(options.names) - {*jobs.MODELS, *SECTIONS}:
        parser.error(f"unknown names {sorted(unknown)}; choose from {[*jobs.MODELS, *SECTIONS]}")
    if min(options.seeds, options.rival_seeds) < 2:
        parser.error("an error over seeds needs at least two of them")
    return options


def main():
    options = parse_options()
    rivals = engines.rivals(options.rivals.resolve(), options.reuse)
    if models := [name for name in options.names if name in jobs.MODELS]:
        fits.report(models, rivals, options)
    for name, report in SECTIONS.items():
        if name in options.names:
            report(rivals, options)


if __name__ == "__main__":
    main()
