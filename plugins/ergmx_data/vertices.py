"""The table of vertices and their attributes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd

from ergmx_core.arrays import Mask
from ergmx_core.errors import listing
from ergmx_core.formula.values import in_order
from ergmx_data.cells import is_number, read_attribute
from ergmx_data.layouts import find_ids, vertex_table
from ergmx_data.options import Options
from ergmx_data.report import SHOWN, Report, some
from ergmx_data.sheets import Sheet


@dataclass(eq=False)
class Vertices:
    ids: "pd.Index[str]"
    attributes: dict[str, list[Any]] = field(default_factory=dict)
    second_mode: Mask | None = None
    graph_attrs: dict[str, Any] = field(default_factory=dict)

    def doubt_twins(self, source: str, report: Report) -> Self:
        loose = pd.Index([_loosely(text) for text in self.ids.tolist()], dtype="object")
        if loose.has_duplicates:
            twins = sorted(self.ids[loose.duplicated(keep=False)], key=_loosely)
            report.doubts.append(
                f"{source} has ids that are nearly the same, and were kept apart: "
                f"{listing(map(repr, twins), 12)}."
            )
        return self


def _loosely(text: str) -> str:
    """An id without what typing and spreadsheets change: case, spacing and the form of a number."""
    if text[0] in "0123456789" and len(text) < 16 and is_number(text):
        return repr(float(text.replace(",", ".")))
    return "".join(text.casefold().split())


def unknown_ids(places: Mapping[str, str], ids: "pd.Index[str]") -> str:
    """Each with where it stands, and any listed id that nearly matches it."""
    near = {_loosely(text): text for text in ids.tolist()}
    described = (
        f"'{text}' in {place}"
        + (f", which nearly matches '{near[_loosely(text)]}'" if _loosely(text) in near else "")
        for text, place in islice(places.items(), SHOWN)
    )
    return some(described, places)


def candidate_ids(nodes: Sheet | None) -> Collection[str]:
    """What could be ids, before it is known which column has them."""
    if nodes is None:
        return ()
    return {
        text
        for column in vertex_table(nodes, None).columns[:3]
        for text in column.distinct.tolist()
    }


def read_vertices(
    sheet: Sheet, used: "pd.Index[str]", options: Options, report: Report
) -> Vertices:
    """`used` are the ids that the ties name."""
    sheet = vertex_table(sheet, options.id_column)
    key = find_ids(sheet, options.id_column, used)
    ids = pd.Index(sheet.columns[key].cells, dtype="object")
    if sheet.header is None and len(ids) and ids[0] not in used and not is_number(ids[0]):
        report.doubts.append(
            f"{sheet.name} has no header 'id', so its first row, '{ids[0]}', was taken for an "
            "isolate."
        )
    _check_rows(sheet, ids, used, report)
    sheet, ids = sheet.rows(kept := ~ids.duplicated() & (ids != "")), ids[kept]
    header = list(sheet.header or [""])
    if twice := [name for at, name in enumerate(header) if name and name in header[:at]]:
        report.problems.append(f"{sheet.name} has more than one column called {listing(twice)}.")
    if any(not name and at > key for at, name in enumerate(header)):
        report.problems.append(
            f"{sheet.name} has values in a column without a name. Name it, or put quotes around "
            "cells with a separator."
        )
    attributes, levels = {}, {}
    for at, name in enumerate(header):
        if name and at != key:
            attributes[name] = read_attribute(sheet, at, options.na_values, report)
            kind = None if sheet.frame is None else sheet.frame.dtypes.iloc[at]
            if isinstance(kind, pd.CategoricalDtype):
                levels[name] = kind.categories.tolist()
    modes = None
    if isinstance(options.bipartite, str):
        at = sheet.find(options.bipartite, "bipartite=")
        modes = _modes(sheet, read_attribute(sheet, at, options.na_values, report), report)
    vertices = Vertices(ids, attributes, modes, {"levels": levels} if levels else {})
    return vertices.doubt_twins(sheet.name, report)


def _check_rows(sheet: Sheet, ids: "pd.Index[str]", used: "pd.Index[str]", report: Report) -> None:
    if len(blank := np.flatnonzero(ids == "")):
        report.problems.append(
            f"{sheet.name} has no id in {some(map(sheet.place, blank[:SHOWN]), blank)}."
        )
    if len(again := np.flatnonzero(ids.duplicated() & (ids != ""))):
        described = (
            f"'{ids[at]}' in {sheet.place(int(np.argmax(ids == ids[at])))} and {sheet.place(at)}"
            for at in again[:SHOWN]
        )
        report.problems.append(f"{sheet.name} lists vertices twice: {some(described, again)}.")
    strays = ids.isin(sheet.header or ()) | ids.str.fullmatch(
        r"(?i)(grand )?totals?:?|sum|(source|notes?):.*"
    )
    if len(odd := np.flatnonzero(strays & ~ids.isin(used) & (ids != ""))):
        described = (f"'{ids[at]}' in {sheet.place(at)}" for at in odd[:SHOWN])
        report.problems.append(
            f"{sheet.name} has a header, total or note among its vertices: {some(described, odd)}. "
            "Remove it."
        )


def _modes(sheet: Sheet, values: list[Any], report: Report) -> Mask:
    levels = in_order(value for value in values if value is not None)
    if len(levels) != 2 or None in values:
        report.problems.append(
            f"In {sheet.name}, the column of modes must have two values and no gaps, but has "
            f"{listing(levels)}."
        )
    return np.array([value != levels[0] if levels else False for value in values], bool)
