"""What each command does. Each gives the exit code."""

import argparse
import difflib
import json
import os
import sys
import textwrap
import warnings
from typing import Any

import ergmx


def fit(options: argparse.Namespace) -> int:
    network = _network(options)
    with warnings.catch_warnings(action="ignore", category=ergmx.ErgmWarning):  # printed below
        result = ergmx.ergm(
            network,
            options.formula,
            constraints=options.constraints,
            offset_coef=options.offset_coef,
            estimate=options.estimate,
            init=options.init and ergmx.load_fit(options.init),
            eval_loglik=not options.no_loglik,
            control=None if options.time_limit is None else {"time_limit": options.time_limit},
            seed=options.seed,
            n_jobs=options.jobs,
        )
    _show(result, options)
    if options.save:
        result.save(options.save)
    return 0 if result.converged else 3


def simulate(options: argparse.Namespace) -> int:
    import pandas as pd

    drawn = ergmx.simulate(
        _network(options),
        options.formula,
        options.coef,
        options.nsim,
        output="stats" if options.output == "stats" else "network",
        constraints=options.constraints,
        seed=options.seed,
        n_jobs=options.jobs,
    )
    if options.output == "ties":
        rows = []
        for number, graph in enumerate(drawn, 1):
            ids = graph.vs["name"]
            rows += [(number, ids[tail], ids[head]) for tail, head in graph.get_edgelist()]
        drawn = pd.DataFrame(rows, columns=["network", "from", "to"])
    if options.json:
        _print_json([dict(zip(drawn, row, strict=True)) for row in drawn.to_numpy(object).tolist()])
    else:
        from ergmx_diagnostics.formats import spreadsheet

        sys.stdout.write(spreadsheet([list(drawn), *drawn.to_numpy(object).tolist()]))
    return 0


def describe(options: argparse.Namespace) -> int:
    _show(ergmx.describe(_network(options)), options)
    return 0


def terms(options: argparse.Namespace) -> int:
    table = ergmx.terms(options.word)
    if options.json:
        print(table.reset_index().to_json(orient="records", indent=2))
    elif table.empty:
        print(f"ergmx: no term mentions '{options.word}'.", file=sys.stderr)
    for name, row in [] if options.json else table.iterrows():
        if options.word:
            text = textwrap.indent(row["help"], "    ")
            print(row["usage"], text, sep="\n")
            print(f"    For {row['networks']} networks; from {row['plugin']}.\n")
        else:
            print(f"{name:<16}{textwrap.shorten(row['help'], 84, placeholder=' ...')}")
    return int(table.empty)


def plugins(options: argparse.Namespace) -> int:
    table = ergmx.plugins().reset_index()
    print(
        table.to_json(orient="records", indent=2) if options.json else table.to_string(index=False)
    )
    return 0


def _network(options: argparse.Namespace) -> Any:
    given = {x: value for x in options.reading if (value := getattr(options, x)) is not None}
    if os.path.exists(options.network):
        return ergmx.read_network(options.network, **given)
    if options.network not in ergmx.datasets.names():
        near = difflib.get_close_matches(options.network, ergmx.datasets.names(), 1)
        hint = f" Did you mean '{near[0]}'?" if near else ""
        raise ergmx.FileError(f"There is no file or bundled data set '{options.network}'.{hint}")
    graph = ergmx.datasets.load(options.network)
    if given.pop("directed", graph.is_directed()) != graph.is_directed() or given:
        raise ergmx.ArgumentError(f"{options.network} is bundled, and takes no options for files.")
    return graph


def _show(result: Any, options: argparse.Namespace) -> None:
    if options.json:
        _print_json(result.to_dict())
    else:
        print(result.summary())


def _print_json(value: Any) -> None:
    """JSON has no NaN or infinity. The first becomes null, and the second a string as in R."""
    spelled = {"NaN": None, "Infinity": "Inf", "-Infinity": "-Inf"}
    print(json.dumps(json.loads(json.dumps(value), parse_constant=spelled.get), indent=2))
