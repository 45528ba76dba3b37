"""The command line."""

import os
import re
import sys
import warnings
from collections.abc import Sequence

import ergmx
from ergmx.cli.parser import make_parser

_FLAGS = {
    "directed=True": "--directed",
    "directed=False": "--undirected",
    "bipartite=True": "--two-mode",
    "bipartite=": "--modes",
    "header=True": "--header",
    "header=False": "--no-header",
    "weight=False": "--no-weight",
    "empty=": "--empty ",
}
_ARGUMENTS = re.compile(
    rf"\b(?:{'|'.join(_FLAGS)}|(nodes|nodes_sheet|sheet|columns|id_column|weight|threshold"
    r"|na_values|encoding|name)=)"
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 0 on success, 1 on an error, 2 on bad usage and 3 if a fit did not converge."""
    options = make_parser().parse_args(arguments)
    try:
        with warnings.catch_warnings(action="always", category=ergmx.ErgmWarning):
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            return options.run(options)
    except ergmx.ErgmError as error:
        _say(str(error), as_flags=not isinstance(error, ergmx.FormulaError))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as when the output goes to head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


def _say(message: str, as_flags: bool = True) -> None:
    """On one line, without any table, and with flags in place of Python's arguments."""
    paragraphs = message.split("\n\n")
    lines = "\n".join(dict.fromkeys([paragraphs[0], paragraphs[-1]])).splitlines()
    line = " ".join(text.strip().removeprefix("- ") for text in lines).replace(": - ", ": ", 1)
    flagged = _ARGUMENTS.sub(lambda x: _FLAGS.get(x[0]) or f"--{x[1].replace('_', '-')}", line)
    print(f"ergmx: {flagged if as_flags else line}", file=sys.stderr)
