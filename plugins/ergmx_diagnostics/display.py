"""Text and tables that show well at a prompt and in a notebook."""

import html
import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ergmx_core.network import Network

WIDTH = 96

_MAX_WHOLE = 40  # rows and columns; a larger table is shortened as pandas does it
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))


class Summary(str):
    """Text that shows as it is at a prompt or in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


class Summarized:
    """A result that shows as its summary."""

    def summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


class NotedFrame(pd.DataFrame):
    """A DataFrame that prints the sentences in ``attrs["notes"]`` below itself."""

    def __repr__(self) -> str:
        table = frame_text(self, 6) if max(self.shape) <= _MAX_WHOLE else super().__repr__()
        return paragraphs(table, bullets(self.attrs.get("notes", ())))

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.attrs.get("notes", ()))
        return (pd.DataFrame(self)._repr_html_() or "") + notes  # type: ignore[operator]


def noted(frame: pd.DataFrame, notes: Iterable[str]) -> pd.DataFrame:
    result = NotedFrame(frame)
    result.attrs["notes"] = list(notes)
    return result


def paragraphs(*parts: str) -> Summary:
    return Summary("\n\n".join(filter(None, parts)))


def wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH)


def bullets(notes: Iterable[str], title: str = "") -> str:
    """A line of a note that is indented is code, and stays whole."""
    lines = [
        "  " + line
        if line.startswith(" ")
        else textwrap.fill(line, WIDTH, initial_indent="  " if at else "* ", subsequent_indent="  ")
        for note in notes
        for at, line in enumerate(note.splitlines())
    ]
    return "\n".join([title] * bool(title and lines) + lines)


def number(value: float, beside: float = 0.0, digits: int = 4) -> str:
    """Fixed decimals, unless that would hide both the value and the one printed `beside` it."""
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    size = max(abs(value), 0 if math.isnan(beside) else abs(beside))
    smallest = 0.5 * 10 ** -min(digits - 1, 2)
    if size == 0 or smallest <= size < 1e6:
        return f"{value:.{digits}f}"
    return f"{value:.{max(digits - 1, 1)}e}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a number after any that is repeated."""
    seen, result = Counter[str](), []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def stars(p_value: float) -> str:
    return next((mark for level, mark in _STARS if p_value < level), "")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines with the first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]


def frame_text(frame: Any, digits: int = 4) -> str:
    """A whole table, with this many significant digits."""

    def cell(value: float) -> str:
        return f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e15 else f"{value:.{digits}g}"

    return frame.to_string(float_format=cell, na_rep="")


def network_line(network: Network) -> str:
    kind = network.kind.replace("bipartite", "two-mode")
    facts = [kind, f"{network.n} vertices", f"{len(network.ties)} ties"]
    return ", ".join(facts + [f"{len(network.missing)} missing dyads"] * bool(len(network.missing)))
