"""Adjacency matrices and two-mode matrices, with or without labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.errors import DataError, listing
from ergmx_data.assembly import Listing
from ergmx_data.cells import GAPS, is_number, read_numbers
from ergmx_data.layouts import known_ends, without_titles
from ergmx_data.options import Options
from ergmx_data.report import SHOWN, Report, some
from ergmx_data.sheets import Sheet
from ergmx_data.vertices import Vertices, read_vertices, unknown_ids

_TITLE_ROWS = 20


def _is_binary(sheet: Sheet, first_column: int) -> bool:
    allowed = GAPS | {"0", "1", "0.0", "1.0", "0,0", "1,0", "true", "false", "-"}
    return all(
        text.casefold() in allowed for x in sheet.columns[first_column:] for text in x.distinct[:20]
    )


def with_labels(sheet: Sheet) -> Sheet:
    """The matrix below its row of labels, or with no header if it has none."""
    if sheet.header is not None:
        return sheet
    if len(sheet.columns) > 2:
        # The labels are the first row that is nearly full.
        full = [
            sum(map(bool, sheet.row(at))) >= len(sheet.columns) - 1
            for at in range(min(len(sheet), _TITLE_ROWS))
        ]
        sheet = sheet.rows(slice(full.index(True) if any(full) else 0, None)).without_blanks()
    first = sheet.row(0) if len(sheet) else []
    numeric = all(is_number(text) or text.casefold() in GAPS for text in first)
    if numeric and (
        _is_binary(sheet, 0)
        or (len(sheet) == len(first) and not set(first[1:]) >= set(sheet.columns[0][1:].distinct))
    ):
        return sheet
    if first.count("") == 1 and (at := first.index("")):
        texts = sheet.columns[at].distinct
        if not any(is_number(text) for text in texts):  # the rows' labels stand further right
            order = [at, *range(at), *range(at + 1, len(first))]
            return replace(sheet, columns=[sheet.columns[x] for x in order]).below(0)
    if first[0] and not first[-1] and len(first) > 2:  # R's write.table leaves out the corner
        return replace(sheet.rows(slice(1, None)), header=["", *first[:-1]])
    return replace(sheet.rows(slice(1, None)), header=first)


def is_matrix(sheet: Sheet) -> bool:
    """Whether a sheet is plainly a matrix. A table of two columns never is, unless it says so."""
    if len(sheet.columns) < 3 and sheet.frame is None:
        return False
    names = [sheet.header] if sheet.header else map(sheet.row, range(min(len(sheet), _TITLE_ROWS)))
    if not len(sheet) or any(map(known_ends, names)):
        return False
    sheet = with_labels(sheet if sheet.header else without_titles(sheet))
    if sheet.header is None or (sheet.frame is not None and _is_binary(sheet, 0)):
        square = len(sheet) == len(sheet.columns)
        return (_is_binary(sheet, 0) and (square or len(sheet.columns) > 2)) or (
            square and len(sheet) > 3
        )
    rows, labels = set(sheet.columns[0].distinct), set(sheet.header[1:])
    return (
        len(rows & labels) > len(labels) / 2
        or (len(sheet.columns) > 2 and _is_binary(sheet, 1))
        or _is_binary(sheet, 0)
    )


def read_matrix(sheet: Sheet, nodes: Sheet | None, options: Options, report: Report) -> Listing:
    sheet = with_labels(sheet if sheet.header else without_titles(sheet))
    two_mode = bool(options.bipartite)
    rows, columns, body = _labels(sheet, two_mode)
    if not two_mode and len(by_case := {x.casefold(): x for x in rows}) == len(rows):
        columns = pd.Index([by_case.get(x.casefold(), x) for x in columns], dtype="object")
    _check_labels(sheet.name, rows, columns, two_mode, report)
    labels = rows.append(columns) if two_mode else rows
    vertices = (
        Vertices(labels) if nodes is None else _listed(sheet.name, labels, nodes, options, report)
    )
    tails, heads = vertices.ids.get_indexer(rows), vertices.ids.get_indexer(columns)
    values = _values(body, rows, columns, tails[:, None] == heads, options, report)
    wanted, directed = values != 0, False
    if not two_mode:
        square = values[:, columns.get_indexer(rows)]
        if not (directed := _direction(sheet.name, square, options, report)):
            # Each pair is listed once, by its larger entry. A gap outweighs only a 0.
            larger = np.fmax(square, square.T)
            values, heads = np.where(larger == 0, square + square.T, larger), tails
            wanted = np.triu(values != 0)
    at_row, at_column = np.nonzero(wanted)
    modes = vertices.ids.isin(columns) if two_mode else None
    pairs = np.stack([tails[at_row], heads[at_column]], axis=1)
    vertices = replace(vertices, second_mode=modes)
    return Listing(
        sheet.name, vertices, pairs, directed, lambda at: sheet.place(at_row[at]), values[wanted]
    )


def _check_labels(
    name: str, rows: "pd.Index[str]", columns: "pd.Index[str]", two_mode: bool, report: Report
) -> None:
    for labels, what in ((rows, "rows"), (columns, "columns")):
        if len(odd := labels[labels.duplicated() | (labels == "")]):
            report.problems.append(
                f"In {name}, {what} have empty or repeated labels: {listing(map(repr, odd))}."
            )
    report.raise_problems()
    if two_mode and len(both := rows.intersection(columns)):
        report.problems.append(
            f"In {name}, {listing(both)} label both a row and a column. Give the two modes "
            "different ids."
        )
    if not two_mode and set(rows) != set(columns):
        described = "; ".join(
            unknown_ids(dict.fromkeys(strays, where), other)
            for own, other, where in ((rows, columns, "the rows"), (columns, rows, "the columns"))
            if len(strays := own.difference(other))
        )
        report.problems.append(
            f"The rows and columns of {name} have different labels: {described}. If they are two "
            "modes, pass bipartite=True."
        )
    report.raise_problems()


def _labels(sheet: Sheet, two_mode: bool) -> tuple["pd.Index[str]", "pd.Index[str]", Sheet]:
    """Those of the rows and of the columns, and the sheet without them."""
    width, height = len(sheet.columns), len(sheet)
    if not height or not width:
        raise DataError(f"{sheet.name} is empty.")
    if sheet.header and _has_row_labels(sheet, two_mode):
        rows, columns = sheet.columns[0].cells.tolist(), list(sheet.header[1:])
        sheet = replace(sheet, columns=sheet.columns[1:])
    elif two_mode:
        rows = list(map(str, range(1, height + 1)))
        columns = list(sheet.header or map(str, range(height + 1, height + width + 1)))
    elif width != height:
        raise DataError(
            f"{sheet.name} has {height} rows and {width} columns. If they are two modes, pass "
            "bipartite=True."
        )
    else:
        rows = columns = list(sheet.header or map(str, range(1, width + 1)))
    return pd.Index(rows, dtype="object"), pd.Index(columns, dtype="object"), sheet


def _has_row_labels(sheet: Sheet, two_mode: bool) -> bool:
    if two_mode:
        return not _is_binary(sheet, 0)
    if len(sheet.columns) != len(sheet) or not sheet.title(0):
        return True
    texts = sheet.columns[0].distinct
    return sheet.frame is None and not all(is_number(x) or x.casefold() in GAPS for x in texts)


def _listed(
    name: str, labels: "pd.Index[str]", nodes: Sheet, options: Options, report: Report
) -> Vertices:
    vertices = read_vertices(nodes, labels, replace(options, bipartite=None), report)
    if len(unknown := labels.difference(vertices.ids)):
        report.problems.append(
            f"{name} has labels that are not in {nodes.name}: "
            f"{unknown_ids(dict.fromkeys(unknown, 'the matrix'), vertices.ids)}."
        )
    if len(absent := vertices.ids.difference(labels)):
        report.problems.append(
            f"{name} lacks vertices that {nodes.name} lists: {listing(absent)}. Add them, or "
            "remove them there."
        )
    report.raise_problems()
    return vertices


def _values(
    body: Sheet,
    rows: "pd.Index[str]",
    columns: "pd.Index[str]",
    diagonal: np.ndarray,
    options: Options,
    report: Report,
) -> Floats:
    values, blank, wrong = np.empty(diagonal.shape), np.empty(diagonal.shape, bool), []
    for at, column in enumerate(body.columns):
        # Anything but a number may stand on the diagonal.
        excused = {text for text in column[diagonal[:, at]].distinct if not is_number(text)} - set(
            column[~diagonal[:, at]].distinct
        )
        numbers = read_numbers(column, body.delimiter, {*options.na_values, *excused})
        values[:, at], blank[:, at] = (
            np.nan if numbers is None else numbers[column.codes],
            ~column.filled,
        )
        if numbers is None:
            wrong.append(
                f"'{columns[at]}' has "
                f"{listing(map(repr, column.distinct.difference(['0', '1'])), 3)}"
            )
    if wrong:
        report.problems.append(
            f"In {body.name}, some columns are not plain numbers: {some(wrong[:SHOWN], wrong)}."
        )
    blank &= ~diagonal
    if options.empty == "zero":
        values[blank] = 0
    elif options.empty is None and blank.any() and body.frame is None:
        row, column_at = np.argwhere(blank)[0]
        report.problems.append(
            f"{body.name} has {blank.sum()} empty cells, the first in row '{rows[row]}', column "
            f'\'{columns[column_at]}\'. Pass empty="zero" if they mean no tie, or empty="missing".'
        )
    return np.where(diagonal & np.isnan(values), 0, values)


def _direction(name: str, square: Floats, options: Options, report: Report) -> bool:
    symmetric = np.array_equal(square, square.T, equal_nan=True)
    one_sided = not (np.triu(square, 1).any() and np.tril(square, -1).any()) and not symmetric
    if options.directed is None and one_sided:
        report.problems.append(
            f"Only one triangle of {name} has ties. Say which it is: directed=False, or "
            "directed=True."
        )
    elif options.directed is False and not (symmetric or one_sided):
        report.doubts.append(
            f"{name} is not symmetric, so two vertices were joined if either names the other."
        )
    return not symmetric if options.directed is None else options.directed
