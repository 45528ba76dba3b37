"""Lists of ties, with or without a table of vertices."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ergmx_core.arrays import Ints, Mask
from ergmx_core.errors import ArgumentError, listing
from ergmx_data.assembly import Listing
from ergmx_data.cells import is_number, read_attribute
from ergmx_data.layouts import tie_table
from ergmx_data.options import Options
from ergmx_data.report import SHOWN, Report, some
from ergmx_data.sheets import Column, Sheet
from ergmx_data.vertices import Vertices, candidate_ids, read_vertices, unknown_ids
from ergmx_data.weights import read_weights


def read_edge_list(sheet: Sheet, nodes: Sheet | None, options: Options, report: Report) -> Listing:
    sheet, *ends = tie_table(sheet, options.header, options.columns, candidate_ids(nodes))
    if options.directed is None and not options.bipartite:
        raise ArgumentError(
            f"Say whether the ties of {sheet.name} have a direction: directed=True or "
            "directed=False."
        )
    tails, heads = (sheet.columns[at] for at in ends)
    _check_rows(sheet, tails, heads, ends, report)
    # Both columns' texts are numbered together, so that each is looked up only once.
    number, texts = pd.factorize(np.concatenate([tails.texts, heads.texts]))
    both = np.concatenate([number[tails.codes], number[len(tails.texts) + heads.codes]])
    named = Column(both, pd.Index(texts, dtype="object"))
    used = named.distinct
    if nodes is not None:
        vertices = read_vertices(nodes, used, options, report)
        places = vertices.ids.get_indexer(named.texts)
    else:
        vertices, order = _implied_vertices(sheet, used, report)
        places = np.full(len(texts), -1)
        places[named.used_codes[order]] = np.arange(len(order))
    pairs = places[both].reshape(2, -1).T
    if nodes is not None:
        _check_known(sheet, nodes.name, vertices, (tails, heads), pairs, report)
    if padded := [text for text in sheet.padded if text.strip() in used]:
        report.remarks.append(
            f"In {sheet.name}, spaces around ids were ignored, as in {listing(map(repr, padded))}."
        )
    others = [at for at in range(len(sheet.columns)) if at not in ends]
    weight = read_weights(sheet, others, options, report)
    modes = vertices.second_mode
    if options.bipartite is True:
        modes = _modes(sheet, vertices, [tails.distinct, heads.distinct], report)
    if (pairs < 0).any():
        # The other rows can still be checked, so that all the problems are reported together.
        known = np.flatnonzero((pairs >= 0).all(axis=1))
        weight = None if weight is None else weight[known]
        return Listing(
            sheet.name,
            vertices,
            pairs[known],
            bool(options.directed),
            lambda at: sheet.place(known[at]),
            weight,
        )
    tie_attrs = {
        sheet.title(at): read_attribute(sheet, at, options.na_values, Report())
        for at in others
        if sheet.title(at).casefold() not in ("", "na")
    }
    vertices = replace(vertices, second_mode=modes)
    return Listing(
        sheet.name, vertices, pairs, bool(options.directed), sheet.place, weight, tie_attrs
    )


def _check_rows(
    sheet: Sheet, tails: Column, heads: Column, ends: Sequence[int], report: Report
) -> None:
    def describe(rows: Ints) -> str:
        return some(
            (f"{sheet.place(at)}: {', '.join(filter(None, sheet.row(at)))}" for at in rows[:SHOWN]),
            rows,
        )

    if len(short := np.flatnonzero(~(tails.filled & heads.filled))):
        report.problems.append(
            f"In {sheet.name}, a tie needs two ids: {describe(short)}. Isolates belong in the node "
            "list."
        )
    if sheet.header:
        named = [x.equals(sheet.title(at)) for x, at in zip((tails, heads), ends, strict=True)]
        if len(again := np.flatnonzero(named[0] & named[1] & tails.filled)):
            report.problems.append(f"{sheet.name} repeats its header: {describe(again)}.")
    unnamed = [
        x.filled
        for at, x in enumerate(sheet.columns)
        if at > max(ends) and sheet.header and not sheet.header[at]
    ]
    if unnamed and len(long := np.flatnonzero(np.any(unnamed, axis=0))):
        report.problems.append(
            f"{sheet.name} has more cells than its header: {describe(long)}. Put quotes around an "
            "id with a separator in it."
        )


def _implied_vertices(sheet: Sheet, used: "pd.Index[str]", report: Report) -> tuple[Vertices, Ints]:
    """Also where each of them stands in `used`."""
    ids = used.tolist()
    report.doubts.append(
        f"Isolates cannot be known without a node list, so the network has only the {len(ids)} "
        f"vertices that {sheet.name} names. If there are others, give them in nodes=."
    )
    # Only ids with letters, or with a leading zero or a point, can be spelt in two ways.
    if "".join(ids).isdigit() and not re.search(r" 0\d", " ".join(["", *ids])):
        order = np.argsort(used.to_numpy().astype(float), kind="stable")
        return Vertices(used[order]), order
    words = [text for text in ids if not is_number(text)]
    if 0 < len(words) <= min(3, len(ids) / 4):
        report.problems.append(
            f"In {sheet.name}, all the ids are numbers but {listing(words)}. Remove any stray row, "
            "or list the ids in nodes=."
        )
    order = used.argsort()
    return Vertices(used[order]).doubt_twins(sheet.name, report), order


def _check_known(
    sheet: Sheet,
    listed_in: str,
    vertices: Vertices,
    ends: Sequence[Column],
    pairs: Ints,
    report: Report,
) -> None:
    rows: dict[str, int] = {}
    for column, found in zip(ends, pairs.T, strict=True):
        wrong = np.flatnonzero((found < 0) & column.filled)
        codes, first = np.unique(column.codes[wrong], return_index=True)
        rows = dict(zip(column.texts[codes], wrong[first].tolist(), strict=True)) | rows
    if rows:
        places = {
            text: sheet.place(at) for text, at in sorted(rows.items(), key=lambda item: item[1])
        }
        report.problems.append(
            f"{sheet.name} has ids that are not in {listed_in}: "
            f"{unknown_ids(places, vertices.ids)}."
        )


def _modes(
    sheet: Sheet, vertices: Vertices, sides: Sequence["pd.Index[str]"], report: Report
) -> Mask:
    first, second = (vertices.ids.isin(side) for side in sides)
    if (first & second).any():
        report.problems.append(
            f"In {sheet.name}, {listing(vertices.ids[first & second])} stand in both columns. Give "
            "the two modes different ids."
        )
    if not (first | second).all():
        report.problems.append(
            f"The mode of {listing(vertices.ids[~(first | second)])} is unknown, since they have "
            "no tie. Name the node list's column of modes in bipartite=."
        )
    return second
