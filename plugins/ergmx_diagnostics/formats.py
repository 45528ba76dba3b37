"""A table's cells as text, LaTeX, HTML, Markdown and CSV. Users' text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from ergmx_diagnostics.display import aligned, wrapped

_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        # After a line break, these would be read as its options.
        **{mark: "{" + mark + "}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True)
class Cell:
    text: str
    is_number: bool = False
    stars: str = ""


Row = tuple[str, list[Cell]]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    body: list[Row]
    foot: list[Row]
    notes: list[str]

    @property
    def sections(self) -> list[list[Row]]:
        return [[("", [Cell(name) for name in self.header])], self.body, self.foot]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def text(layout: Layout) -> str:
    def cell(x: Cell) -> str:
        return (
            _one_line(x.text)
            + ("" if x.text.endswith(")") and x.is_number else " ")
            + x.stars.ljust(3)
        )

    rows = [
        [_one_line(label), *map(cell, cells)] for part in layout.sections for label, cells in part
    ]
    lines = aligned(rows)
    heavy, light, split = "=" * len(lines[0]), "-" * len(lines[0]), 1 + len(layout.body)
    lines = [heavy, lines[0], light, *lines[1:split], light, *lines[split:], heavy]
    return "\n".join([*map(str.rstrip, lines), *map(wrapped, layout.notes)])


def latex(layout: Layout) -> str:
    def words(x: str) -> str:
        return _one_line(x).translate(_LATEX)

    def cell(x: Cell) -> str:
        if not (x.is_number and x.text) or x.text == "NA":
            return words(x.text)
        figure = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", x.text).replace("Inf", r"\infty")
        return f"${{{figure}}}^{{{x.stars}}}$" if x.stars else f"${figure}$"

    lines = [rf"\begin{{tabular}}{{l{'c' * len(layout.header)}}}", r"\hline"]
    for part in layout.sections:
        lines += [" & ".join([words(label), *map(cell, cells)]) + r" \\" for label, cells in part]
        lines.append(r"\hline")
    notes = [rf"\par{{\footnotesize {words(note)}}}" for note in layout.notes]
    return "\n".join([*lines, r"\end{tabular}", *notes, ""])


def html(layout: Layout) -> str:
    def cell(x: Cell, tag: str) -> str:
        marks = f"<sup>{x.stars}</sup>" if x.stars else ""
        return (
            f'<{tag} style="text-align: center; padding: 0 0.8em">{escape(x.text)}{marks}</{tag}>'
        )

    lines = ['<table style="border-collapse: collapse">']
    for part, tag in zip(layout.sections, ("th", "td", "td"), strict=True):
        for at, (label, cells) in enumerate(part):
            rule = ' style="border-top: 1px solid"' * (at == 0)
            name = f'<td style="text-align: left">{escape(label)}</td>'
            lines.append(f"<tr{rule}>{name}{''.join(cell(x, tag) for x in cells)}</tr>")
    notes = "<br>".join(map(escape, layout.notes))
    lines.append(
        f'<tr style="border-top: 1px solid"><td colspan="{len(layout.header) + 1}" '
        f'style="text-align: left; font-size: 85%">{notes}</td></tr>'
    )
    return "\n".join([*lines, "</table>", ""]).encode("ascii", "xmlcharrefreplace").decode()


def markdown(layout: Layout) -> str:
    def words(x: str) -> str:
        return re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", escape(_one_line(x), quote=False))

    rows = [
        [words(label), *(words(x.text + x.stars) for x in cells)]
        for part in layout.sections
        for label, cells in part
    ]
    rows.insert(1, [":--", *[":-:"] * len(layout.header)])
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    # A note starts with a model's name, which could read as the marker of a list.
    notes = [re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", words(note)) for note in layout.notes]
    return "\n\n".join([grid, *notes]) + "\n"


def spreadsheet(rows: Sequence[Sequence[Any]]) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            value = "" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        # A spreadsheet would run these as formulas.
        risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return "'" + value if risky else value

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([map(cell, row) for row in rows])
    return out.getvalue()
