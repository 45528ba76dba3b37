"""GraphML, GML and Pajek through igraph."""

import warnings
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import pandas as pd

from ergmx_core.errors import DataError, listing
from ergmx_data.assembly import Listing
from ergmx_data.options import Options
from ergmx_data.report import Report
from ergmx_data.sheets import as_text
from ergmx_data.vertices import Vertices

IGRAPH_FORMATS = {".graphml": "graphml", ".gml": "gml", ".net": "pajek", ".paj": "pajek"}


def read_with_igraph(path: Path, options: Options, report: Report) -> Listing:
    kind = IGRAPH_FORMATS[path.suffix.lower()]
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            graph = igraph.Graph.Read(str(path), format=kind)
    except (igraph.InternalError, ValueError, MemoryError, NotImplementedError) as error:
        raise DataError(f"{path.name} cannot be read as {kind}: {error}") from None
    report.remarks += [str(warning.message) for warning in caught]
    vertex_attrs = {name: tidied(graph.vs[name]) for name in graph.vs.attributes()}
    names = ("name", "label", "id") if kind != "graphml" else ("name", "id")
    usable = [x for x in names if len({*vertex_attrs.get(x, ())} - {None}) == graph.vcount() > 0]
    ids = vertex_attrs.pop(usable[0]) if usable else range(1, graph.vcount() + 1)
    if set(vertex_attrs.get("type", ())) == {0, 1} and kind != "graphml":  # they have no booleans
        vertex_attrs["type"] = list(map(bool, vertex_attrs["type"]))
    graph_attrs = {name: graph[name] for name in graph.attributes()}
    vertices = Vertices(
        pd.Index(list(map(as_text, ids)), dtype="object"), vertex_attrs, None, graph_attrs
    )
    pairs = np.array(graph.get_edgelist(), int).reshape(-1, 2)
    tie_attrs = {name: tidied(graph.es[name]) for name in graph.es.attributes()}
    found = Listing(path.name, vertices, pairs, graph.is_directed(), tie_number, None, tie_attrs)
    return with_options(found, options, report)


def tie_number(at: int) -> str:
    return f"tie {at + 1}"


def tidied(values: list[Any]) -> list[Any]:
    """These formats write a gap as NaN or as empty text, and whole numbers as floats."""
    values = [None if isinstance(x, str | float) and (x == "" or x != x) else x for x in values]
    whole = all(x is None or (isinstance(x, float) and x.is_integer()) for x in values)
    return [None if x is None else int(x) for x in values] if whole else values


def with_options(found: Listing, options: Options, report: Report) -> Listing:
    """Take the weights and the missing dyads from the ties' attributes, and override the rest."""
    name = "weight" if options.weight is None and "weight" in found.tie_attrs else options.weight
    if isinstance(name, str):
        try:
            found.weight = np.array(found.tie_attrs[name], float)
        except (KeyError, ValueError, TypeError):
            raise DataError(
                f"The ties of {found.source} have no numbers '{name}'. They have "
                f"{listing(found.tie_attrs) or 'nothing'}."
            ) from None
        if options.weight is None:  # a tie that states no weight is a plain one
            found.weight = np.nan_to_num(
                found.weight, nan=1 if options.threshold is None else np.nan
            )
    elif options.threshold is not None:
        report.problems.append(
            f"threshold= needs weights. Name their attribute of {found.source} in weight=."
        )
    if any(unknown := [bool(flag) for flag in found.tie_attrs.pop("na", ())]):
        found.weight = np.where(unknown, np.nan, 1 if found.weight is None else found.weight)
    if options.directed and not found.directed:
        raise DataError(f"The ties of {found.source} have no direction. Leave out directed=True.")
    if options.directed is False:
        found.directed = False
    vertices = found.vertices
    if options.bipartite is False:
        vertices.second_mode = None
        if set(vertices.attributes.get("type", ())) == {False, True}:
            vertices.attributes["type_"] = vertices.attributes.pop("type")
    elif options.bipartite and vertices.second_mode is None:
        column = "type" if options.bipartite is True else options.bipartite
        codes, levels = pd.factorize(
            pd.Series(vertices.attributes.get(column, []), dtype=object), sort=True
        )
        if len(levels) != 2 or (codes < 0).any():
            raise DataError(
                f"In {found.source}, '{column}' must be a vertex attribute with two values. Name "
                "one in bipartite=."
            )
        vertices.second_mode, found.directed = codes == 1, False
    return found
