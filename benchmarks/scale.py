"""Sizes that the rivals do not reach, threads and clusters, and the reading of large files."""

import sys

import pandas as pd

import engines

WORKER = engines.Engine("ours", (sys.executable, engines.WORKERS / "scale_worker.py"))
HOUR = 3600


def run(task, **options):
    result = WORKER.run({"task": task, "time_limit": HOUR, **options})
    if "error" in result:
        sys.exit(f"{task}: {result['error']}")
    return result


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).round(2).to_string(na_rep='')}", flush=True)


def report(*_):
    rows = {n: run("clustered", n=n, calls=["MPLE", "MLE", "others"]) for n in (10_000, 100_000)}
    rows[20_000] = run("clustered", n=20_000, calls=["MPLE"])
    show("A clustered network, by vertices. Times are CPU seconds.", rows)
    rows = {n: run("covariate", n=n) for n in (20_000, 100_000)}
    show("edges + absdiff(x), with a continuous x", rows)


def report_million(*_):
    rows = {name: run("clustered", n=10**6, calls=[name]) for name in ("MPLE", "limited MLE")}
    show("A million vertices", rows)


def report_threads(*_):
    show("One long fit, in seconds on the clock", {"": run("threads")})


def report_reading(*_):
    rows = {kind: run("reading", ids=kind) for kind in ("numbers", "text")}
    show("A file of a million ties, by kind of id", rows)
