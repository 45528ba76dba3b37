"""The command line."""

import argparse
import json
import sys
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import ergmx


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ergmx", description="Statistical models of networks.")
    parser.add_argument("--version", action="version", version=ergmx.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    fit = commands.add_parser("fit", help="fit an ERGM and print its summary")
    fit.set_defaults(run=_fit)
    fit.add_argument("network", help="the name of a bundled data set, such as faux.mesa.high")
    fit.add_argument("formula", help='the terms, such as "edges + gwesp(0.5, fixed=TRUE)"')
    fit.add_argument("--constraints", help='limits on the sample space, such as "degrees"')
    fit.add_argument(
        "--offset-coef",
        type=_numbers,
        metavar="A,B",
        help="the coefficients of offset() terms; write negative ones as --offset-coef=-Inf",
    )
    fit.add_argument("--estimate", default="MLE", help="MLE (the default), MPLE or CD")
    fit.add_argument("--no-loglik", action="store_true", help="skip the log-likelihood")
    fit.add_argument("--seed", type=int)
    fit.add_argument("--jobs", type=int, help="the number of threads; by default one per core")
    fit.add_argument("--json", action="store_true", help="print JSON instead of a table")
    terms = commands.add_parser("terms", help="list the installed terms, or search their help")
    terms.set_defaults(run=_terms)
    terms.add_argument("word", nargs="?", help="a term's name, or a word to look for")
    plugins = commands.add_parser("plugins", help="list the installed plugins")
    plugins.set_defaults(run=_plugins)
    for listing in (terms, plugins):
        listing.add_argument("--json", action="store_true", help="print JSON instead of text")
    return parser


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _fit(options: argparse.Namespace) -> int:
    with warnings.catch_warnings(action="ignore", category=ergmx.ErgmWarning):  # printed below
        fit = ergmx.ergm(
            ergmx.datasets.load(options.network),
            options.formula,
            constraints=options.constraints,
            offset_coef=options.offset_coef,
            estimate=options.estimate,
            eval_loglik=not options.no_loglik,
            seed=options.seed,
            n_jobs=options.jobs,
        )
    print(json.dumps(_strict(fit.to_dict()), indent=2) if options.json else fit.summary())
    return 0 if fit.converged else 3


def _terms(options: argparse.Namespace) -> int:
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


def _plugins(options: argparse.Namespace) -> int:
    table = ergmx.plugins().reset_index()
    print(
        table.to_json(orient="records", indent=2) if options.json else table.to_string(index=False)
    )
    return 0


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity. The first becomes null, and the second a string as in R."""
    spelled = {"NaN": None, "Infinity": "Inf", "-Infinity": "-Inf"}
    return json.loads(json.dumps(value), parse_constant=spelled.get)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 0 on success, 1 on an error, 2 on bad usage and 3 if a fit did not converge."""
    options = _parser().parse_args(arguments)
    try:
        return options.run(options)
    except ergmx.ErgmError as error:
        print(f"ergmx: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
