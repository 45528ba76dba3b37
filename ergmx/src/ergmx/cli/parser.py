"""The commands' arguments."""

import argparse

import ergmx
from ergmx.cli import commands


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ergmx", description="Statistical models of networks.")
    parser.add_argument("--version", action="version", version=ergmx.__version__)
    group = parser.add_subparsers(required=True, metavar="COMMAND")
    describe = group.add_parser("describe", help="show a network's size, shape and attributes")
    fit = group.add_parser("fit", help="fit an ERGM and print its summary")
    simulate = group.add_parser("simulate", help="draw networks from an ERGM, and print CSV")
    terms = group.add_parser("terms", help="list the installed terms, or search their help")
    plugins = group.add_parser("plugins", help="list the installed plugins")
    for name, command in group.choices.items():
        command.set_defaults(run=getattr(commands, name))
    for command in (describe, fit, simulate):
        _add_network(command)
    for command in (fit, simulate):
        _add_model(command)
    _add_fitting(fit)
    simulate.add_argument(
        "--coef",
        type=_numbers,
        metavar="A,B",
        required=True,
        help="the coefficients; write negative ones as --coef=-3,0.5",
    )
    simulate.add_argument("--nsim", type=int, default=1, help="the number of networks")
    simulate.add_argument("--output", choices=("stats", "ties"), default="stats")
    terms.add_argument("word", nargs="?", help="a term's name, or a word to look for")
    for command in (describe, fit, simulate, terms, plugins):
        command.add_argument("--json", action="store_true", help="print JSON instead of text")
    return parser


def _add_network(command: argparse.ArgumentParser) -> None:
    command.add_argument("network", help="a file, or a bundled data set such as faux.mesa.high")
    add = command.add_argument_group("reading files").add_argument
    options = [
        add("--nodes", metavar="FILE", help="a table of the vertices and their attributes"),
        add("--directed", action="store_const", const=True, help="the ties have a direction"),
        add("--undirected", dest="directed", action="store_const", const=False, help="or none"),
        add(
            "--two-mode",
            dest="bipartite",
            action="store_const",
            const=True,
            help="the two columns, or the rows and columns, are two modes",
        ),
        add("--modes", dest="bipartite", metavar="COLUMN", help="the attribute that gives them"),
        add("--layout", choices=("edges", "matrix")),
        add("--header", action=argparse.BooleanOptionalAction, help="of a list of ties"),
        add("--columns", nargs=2, metavar=("FROM", "TO"), help="those of a tie's two ends"),
        add("--id-column", metavar="COLUMN", help="that of the ids in the table of vertices"),
        add("--weight", metavar="COLUMN"),
        add(
            "--no-weight",
            dest="weight",
            action="store_const",
            const=False,
            help="every row is a tie",
        ),
        add("--threshold", type=float, help="the least weight that is a tie"),
        add("--empty", choices=("zero", "missing"), help="what a matrix's empty cells mean"),
        add("--na-values", action="append", metavar="TEXT", help="another spelling of a gap"),
        add("--encoding"),
        add("--sheet", help="the workbook's sheet of ties"),
        add("--nodes-sheet", help="its sheet of vertices"),
        add("--name", help="the network to take from a file of R"),
    ]
    command.set_defaults(reading={option.dest for option in options})


def _add_model(command: argparse.ArgumentParser) -> None:
    command.add_argument("formula", help='the terms, such as "edges + gwesp(0.5, fixed=TRUE)"')
    command.add_argument("--constraints", help='limits on the sample space, such as "degrees"')
    command.add_argument("--seed", type=int)
    command.add_argument("--jobs", type=int, help="the number of threads; by default one per core")


def _add_fitting(fit: argparse.ArgumentParser) -> None:
    fit.add_argument(
        "--offset-coef",
        type=_numbers,
        metavar="A,B",
        help="the coefficients of offset() terms; write negative ones as --offset-coef=-Inf",
    )
    fit.add_argument("--estimate", default="MLE", help="MLE (the default), MPLE or CD")
    fit.add_argument("--no-loglik", action="store_true", help="skip the log-likelihood")
    fit.add_argument("--time-limit", type=float, metavar="SECONDS", help="stop, unfinished, after")
    fit.add_argument("--save", metavar="FILE", help="also save the fit")
    fit.add_argument("--init", metavar="FILE", help="a saved fit to go on from")


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]
