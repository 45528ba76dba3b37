"""Reading a network from a researcher's own files."""

import numbers
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ergmx_core.checks import one_of
from ergmx_core.errors import ArgumentError, ArgumentTypeError, DataError, FileError
from ergmx_data.assembly import assemble
from ergmx_data.edge_lists import read_edge_list
from ergmx_data.graph_files import IGRAPH_FORMATS, read_with_igraph
from ergmx_data.matrices import is_matrix, read_matrix
from ergmx_data.options import Options
from ergmx_data.report import Report
from ergmx_data.sheets import Sheet, as_text, from_frame, read_sheet
from ergmx_data.statnet import R_FORMATS, read_from_r

Source = str | os.PathLike[str] | pd.DataFrame


def read_network(
    source: Source,
    nodes: Source | None = None,
    *,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    layout: str | None = None,
    header: bool | None = None,
    columns: Sequence[str] | None = None,
    id_column: str | None = None,
    weight: str | bool | None = None,
    threshold: float | None = None,
    empty: str | None = None,
    na_values: Collection[Any] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    nodes_sheet: str | None = None,
    name: str | None = None,
) -> Any:
    """Read an igraph graph from a table of ties, a matrix, a graph file or a file of R.

    Ids stay text. All problems are raised together, and anything doubtful is one warning. The graph
    attribute ``load_report`` keeps all that was noticed.

    Args:
        source: A CSV, TSV or Excel file or a DataFrame; ``.graphml``, ``.gml`` or Pajek's ``.net``;
            or a statnet network in ``.rds`` or ``.RData``.
        nodes: A table of the vertices and their attributes, joined by id. It brings the isolates.
        directed: Required for a list of ties. A matrix is by default directed unless symmetric.
        bipartite: True if the two columns, or a matrix's rows and columns, are two modes; or the
            name of the vertex attribute that gives the modes.
        layout: ``"edges"`` or ``"matrix"``, where that is not plain.
        header: Whether a list of ties has one, where that is not plain.
        columns: The names of the sender's and the receiver's columns. `id_column` is that of
            `nodes`.
        weight: The column of weights, or False for none. A weight of 0 is no tie.
        threshold: The least weight that is a tie. It is required for weights other than 0 and 1.
        empty: What a matrix's empty cells mean: ``"zero"`` or ``"missing"``.
        na_values: More spellings of a gap, such as ``"NA"`` among categories, or -99.
        encoding: That of text files, if it is not UTF-8, UTF-16 or Western Windows.
        sheet: The sheet of a workbook, and `nodes_sheet` that of the vertices.
        name: The network to take from a file of R that has several.
    """
    gaps = [na_values] if isinstance(na_values, str | numbers.Real) else na_values
    options = Options(
        directed,
        bipartite,
        header,
        columns,
        id_column,
        weight,
        threshold,
        empty,
        set(map(as_text, gaps)),
    )
    _check(options)
    report = Report()
    suffix = "" if isinstance(source, pd.DataFrame) else _path(source).suffix.lower()
    if suffix in (*IGRAPH_FORMATS, *R_FORMATS):
        if nodes is not None:
            raise ArgumentError(f"A {suffix} file has its own vertices. Leave out nodes.")
        if suffix in R_FORMATS:
            return assemble(read_from_r(_path(source), name, options, report), threshold, report)
        return assemble(read_with_igraph(_path(source), options, report), threshold, report)
    ties = _sheet(source, "the table of ties", encoding, sheet)
    nodes = source if nodes is None and nodes_sheet is not None else nodes
    people = None if nodes is None else _sheet(nodes, "the node list", encoding, nodes_sheet)
    if isinstance(bipartite, str) and people is None:
        raise ArgumentError(
            f"bipartite='{bipartite}' names a column of the node list. Give that in nodes=."
        )
    if layout is None:
        layout = "matrix" if columns is None and is_matrix(ties) else "edges"
    read = (
        read_matrix if one_of("layout", layout, ("edges", "matrix")) == "matrix" else read_edge_list
    )
    return assemble(read(ties, people, options, report), threshold, report)


def _check(options: Options) -> None:
    if options.directed not in (None, True, False) or (options.directed and options.bipartite):
        raise ArgumentError(
            "directed must be True or False, and a two-mode network has no direction."
        )
    if options.columns is not None and (
        isinstance(options.columns, str) or len(set(options.columns)) != 2
    ):
        raise ArgumentError('columns must name two columns, as in ("ego", "alter").')
    if not (
        options.threshold is None
        or (isinstance(options.threshold, numbers.Real) and not pd.isna(options.threshold))
    ):
        raise ArgumentError(f"threshold must be a number, not {options.threshold!r}.")
    if options.weight is True:
        raise ArgumentError("weight must be the name of a column, or False.")
    if options.empty is not None:
        one_of("empty", options.empty, ("zero", "missing"))


def _path(source: Any) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise ArgumentTypeError(
            f"Give the path of a file, or a DataFrame, not {type(source).__name__}."
        )
    path = Path(source).expanduser()
    try:
        path.open("rb").close()
    except OSError as error:
        raise FileError(f"{source} cannot be opened: {error.strerror}.") from error
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".gz", ".zip"):
        raise DataError(f"{path.name} is in a format that is not read. Save it as .xlsx or CSV.")
    return path


def _sheet(source: Source, role: str, encoding: str | None, sheet: str | None) -> Sheet:
    if not isinstance(source, pd.DataFrame):
        return read_sheet(_path(source), encoding, sheet)
    # An index of whole numbers is left over from filtering, unless it is named or matches the
    # columns.
    index = source.index
    numbered = pd.api.types.is_integer_dtype(index) and index.name is None
    is_labels = len(index) == source.shape[1] and set(map(as_text, index)) == set(
        map(as_text, source.columns)
    )
    return from_frame(source, role, with_index=is_labels or not numbered)
