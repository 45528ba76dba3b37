"""Finding the header and the ids in a sheet of ties or of vertices."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ergmx_core.errors import DataError, listing
from ergmx_data.cells import is_number
from ergmx_data.sheets import Sheet

# What the two ends of a tie are usually called, the sender first.
_ENDS = [
    ("from", "to"), ("source", "target"), ("tail", "head"), ("sender", "receiver"),
    ("sender", "recipient"), ("ego", "alter"), ("src", "dst"), ("origin", "destination"),
    ("fromnodeid", "tonodeid"), ("fromid", "toid"), ("sourceid", "targetid"), ("egoid", "alterid"),
    *((f"{stem}1", f"{stem}2") for stem in ("id", "node", "vertex", "actor", "person", "name")),
]  # fmt: skip
_IDS = ["id", "name", "node", "vertex", "nodeid", "vertexid", "vertexnames", "actor", "label"]
_TITLE_ROWS = 20


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def known_ends(names: Collection[str]) -> tuple[int, int] | None:
    plain = list(map(_plain, names))
    return next(
        ((plain.index(a), plain.index(b)) for a, b in _ENDS if a in plain and b in plain), None
    )


def without_titles(sheet: Sheet, ids: Collection[str] = ()) -> Sheet:
    """Without the leading rows that are comments, or have one cell that is no id."""
    first = 0
    while first < min(len(sheet) - 1, _TITLE_ROWS) and len(sheet.columns) > 1:
        cells = list(filter(None, sheet.row(first)))
        is_comment = cells[0].startswith(("#", "%")) and not is_number(cells[0][1:])
        is_title = len(cells) == 1 and not any(
            (column.cells[first + 1 :] == cells[0]).any() for column in sheet.columns[:2]
        )
        if cells[0] in ids or not (is_comment or is_title):
            break
        first += 1
    return sheet.rows(slice(first, None)).without_blanks() if first else sheet


def tie_table(
    sheet: Sheet, header: bool | None, ends: Collection[str] | None, ids: Collection[str]
) -> tuple[Sheet, int, int]:
    """The rows of ties, and the columns of their senders and receivers."""
    if sheet.header is None:
        sheet = _with_tie_header(sheet, header, ends, ids)
    names = sheet.header or [""] * len(sheet.columns)
    if ends is not None:
        tail, head = (sheet.find(name, "columns=") for name in ends)
        return sheet, tail, head
    if known := known_ends(names):
        return sheet, *known
    # A first column without a name holds the row numbers that R and pandas write.
    first = int(any(names) and not names[0])
    if len(sheet.columns) < first + 2:
        raise DataError(
            f"{sheet.name} needs two columns of ids, separated by commas, semicolons or tabs."
        )
    return sheet, first, first + 1


def _with_tie_header(
    sheet: Sheet, header: bool | None, ends: Collection[str] | None, ids: Collection[str]
) -> Sheet:
    for at in range(min(len(sheet), _TITLE_ROWS) if header is not False else 0):
        row = sheet.row(at)
        if set(map(str.casefold, ends)) <= set(map(str.casefold, row)) if ends else known_ends(row):
            return _after_comment(sheet, at) if row[0] == "#" else sheet.below(at)
    sheet = without_titles(sheet, ids)
    if not len(sheet):
        raise DataError(f"{sheet.name} is empty.")
    return (
        sheet.below(0) if (_looks_like_header(sheet, ids) if header is None else header) else sheet
    )


def _after_comment(sheet: Sheet, at: int) -> Sheet:
    """The names follow a lone "#", so they stand one column to the right of their values."""
    return replace(
        sheet.rows(slice(at + 1, None)), header=[*sheet.row(at)[1:], ""]
    ).without_blanks()


def _looks_like_header(sheet: Sheet, ids: Collection[str]) -> bool:
    first, rest = sheet.row(0), sheet.rows(slice(1, None))
    if not first[0] and len(first) > 2:
        return True
    if not len(rest) or all(map(is_number, first[:2])):
        return False
    if any(x in ids or any(x in column.distinct for column in rest.columns[:2]) for x in first[:2]):
        return False
    numeric = [
        all(map(is_number, column.distinct)) and len(column.distinct) for column in rest.columns
    ]
    if len(ids) or any(
        below and name and not is_number(name) for name, below in zip(first, numeric, strict=True)
    ):
        return True
    if any(map(is_number, first)):
        return False
    raise DataError(
        f"The first row of {sheet.name}, {listing(first)}, could be a header or a tie. Pass "
        "header=True or header=False, or call the columns 'from' and 'to'."
    )


def vertex_table(sheet: Sheet, id_column: str | None) -> Sheet:
    """The rows below the header. A single column of ids needs none."""
    if sheet.header is not None:
        return sheet
    wanted = [_plain(id_column)] if id_column else _IDS
    for at in range(min(len(sheet), _TITLE_ROWS)):
        cells = list(filter(None, sheet.row(at)))
        if set(map(_plain, cells)) & set(wanted) and (
            len(cells) > 1 or len(sheet.below(at).columns) == 1
        ):
            return sheet.below(at)
    sheet = without_titles(sheet)
    if not len(sheet):
        raise DataError(f"{sheet.name} is empty.")
    if len(sheet.columns) > 1:
        return sheet.below(0)
    first, rest = sheet.row(0)[0], sheet.columns[0][1:].distinct
    return (
        sheet.below(0)
        if not is_number(first) and len(rest) and all(map(is_number, rest))
        else sheet
    )


def find_ids(sheet: Sheet, id_column: str | None, used: "pd.Index[str]") -> int:
    """The column that is called an id, or else has most of the ids that are in use."""
    if id_column is not None:
        return sheet.find(id_column, "id_column=")
    names = [_plain(name) for name in sheet.header or [""]]
    if sheet.header and any(name in used for name in sheet.header) and not set(names) & set(_IDS):
        raise DataError(
            f"The first row of {sheet.name} is a vertex. Add a header that names the columns."
        )
    covered = np.array([used.isin(column.distinct).sum() for column in sheet.columns])
    ranks = [_IDS.index(name) if name in _IDS else len(_IDS) + (not name) for name in names]
    called = [
        at for at, rank in enumerate(ranks) if rank < len(_IDS) and covered[at] > covered.max() / 2
    ]
    return min(called or range(len(names)), key=lambda at: (-covered[at], ranks[at], at))
