"""The command line."""

import argparse
import json
import sys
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
