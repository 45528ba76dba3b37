"""From igraph, NetworkX and matrices to `Network`, and back to graphs."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Dyads, Mask, as_dyads, find_dyads, unique_dyads
from ergmx_core.errors import ArgumentTypeError, DataError, listing, suggestion
from ergmx_core.network import Network


def as_network(
    source: Any, *, directed: bool | None = None, bipartite: bool | str | None = None
) -> Network:
    """Convert and validate an igraph or NetworkX graph, an array, a sparse matrix or a DataFrame.

    Args:
        directed: By default a graph's own direction; a matrix is directed unless symmetric.
            False joins two vertices if either is tied to the other.
        bipartite: By default a graph is two-mode if it has a boolean vertex attribute ``type``
            (NetworkX: ``bipartite``) and no tie within a type. False overrides that, and a string
            names another attribute. With True, a matrix has one mode in rows and one in columns.
    """
    if isinstance(source, Network):
        network, marker = source, None
    elif _is_instance(source, "igraph"):
        network, marker = _from_igraph(source), "type"
    elif _is_instance(source, "networkx"):
        network, marker = _from_networkx(source), "bipartite"
    elif isinstance(source, np.ndarray | pd.DataFrame) or sparse.issparse(source):
        network, marker = _from_matrix(source, bipartite is True), None
    else:
        raise ArgumentTypeError(
            "A network must be an igraph or NetworkX graph, a NumPy array, a SciPy sparse matrix "
            f"or a DataFrame, not {type(source).__name__}."
        )
    if directed is not None and directed != network.directed:
        network = _with_direction(network, directed)
    return _with_modes(network, bipartite, marker)


def is_graph(source: Any) -> bool:
    """Whether this is a graph object, as opposed to a matrix."""
    return isinstance(source, Network) or any(
        _is_instance(source, library) for library in ("igraph", "networkx")
    )


def _is_instance(source: Any, library: str) -> bool:
    # A graph's library is loaded already, so there is no need to import one to find out.
    return library in sys.modules and isinstance(source, sys.modules[library].Graph)


def _from_igraph(graph: Any) -> Network:
    vertex_attrs = {name: graph.vs[name] for name in graph.vs.attributes()}
    return _from_edges(
        graph.get_edgelist(),
        {name: graph.es[name] for name in graph.es.attributes()},
        n=graph.vcount(),
        directed=graph.is_directed(),
        ids=vertex_attrs.get("name"),
        vertex_attrs=vertex_attrs,
        graph_attrs={name: graph[name] for name in graph.attributes()},
    )


def _from_networkx(graph: Any) -> Network:
    number = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    return _from_edges(
        [(number[tail], number[head]) for tail, head, _ in edges],
        _columns([record for _, _, record in edges]),
        n=len(number),
        directed=graph.is_directed(),
        ids=list(number),
        vertex_attrs=_columns(list(graph.nodes.values())),
        graph_attrs=dict(graph.graph),
        flavor="networkx",
    )


def _columns(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def _from_edges(pairs: Any, attrs: dict[str, list[Any]], **fields: Any) -> Network:
    edges = as_dyads(pairs, directed=True)
    flags = attrs.pop("na", None)
    unobserved = np.zeros(len(edges), bool)
    if flags is not None:
        if odd := {flag for flag in flags if not pd.isna(flag) and flag not in (0, 1)}:
            raise DataError(f"The edge attribute 'na' must be True or False, not {listing(odd)}.")
        unobserved[:] = [not pd.isna(flag) and bool(flag) for flag in flags]
    observed = np.flatnonzero(~unobserved)
    tie_attrs = {name: [values[at] for at in observed] for name, values in attrs.items()}
    return Network(ties=edges[observed], missing=edges[unobserved], tie_attrs=tie_attrs, **fields)


def as_entries(matrix: Any) -> sparse.coo_array:
    """The entries of any kind of matrix that are not 0, with NaN for missing ones."""
    if matrix.ndim != 2:
        raise DataError(f"A matrix has two dimensions, but this has {matrix.ndim}.")
    try:
        if isinstance(matrix, pd.DataFrame):
            matrix = matrix.to_numpy(float, na_value=np.nan)
        elif np.ma.isMaskedArray(matrix):
            matrix = np.ma.filled(matrix.astype(float), np.nan)
        entries = sparse.coo_array(matrix.astype(float))
    except (TypeError, ValueError) as error:
        raise DataError(
            f"A matrix must hold only numbers, with labels in its index: {error}"
        ) from None
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return entries


def labels_of(axis: pd.Index) -> list[Any] | None:
    """A DataFrame's row or column labels, unless they are only the default numbering."""
    if axis.has_duplicates:
        raise DataError(f"The matrix repeats the labels {listing(axis[axis.duplicated()])}.")
    return None if axis.equals(pd.RangeIndex(len(axis))) else axis.tolist()


def _from_matrix(matrix: Any, two_mode: bool) -> Network:
    if matrix.ndim == 2 and matrix.shape[0] != matrix.shape[1] and not two_mode:
        raise DataError(
            f"An adjacency matrix is square, but this is {matrix.shape[0]} by {matrix.shape[1]}. "
            "If its rows and columns are two modes, pass bipartite=True."
        )
    ids = None
    if isinstance(matrix, pd.DataFrame):
        matrix, ids = _two_mode_labels(matrix) if two_mode else _square_labels(matrix)
    entries = as_entries(matrix)
    n_rows, n_columns = entries.shape
    pairs = as_dyads(np.stack([entries.row, entries.col + n_rows * two_mode], axis=1), True)
    unobserved = np.isnan(entries.data)
    if len(odd := np.flatnonzero(~unobserved & (entries.data != 1))):
        raise DataError(
            f"An adjacency matrix holds 0, 1 and NaN, but row {entries.row[odd[0]] + 1}, column "
            f"{entries.col[odd[0]] + 1} holds {entries.data[odd[0]]:g}. Choose a threshold for "
            "weights, as in matrix > 0."
        )
    network = Network(
        n_rows + n_columns * two_mode,
        directed=not two_mode,
        ties=pairs[~unobserved],
        missing=pairs[unobserved & (pairs[:, 0] != pairs[:, 1])],
        second_mode=np.arange(n_rows + n_columns) >= n_rows if two_mode else None,
        ids=ids,
    )
    symmetric = all(
        np.array_equal(dyads, unique_dyads(dyads[:, ::-1]))
        for dyads in (network.ties, network.missing)
    )
    return _with_direction(network, False) if symmetric and not two_mode else network


def _two_mode_labels(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Any] | None]:
    unlabelled = labels_of(frame.index) is None and labels_of(frame.columns) is None
    return frame, None if unlabelled else [*frame.index, *frame.columns]


def _square_labels(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Any] | None]:
    """The frame with its columns in the order of its rows, and the vertex ids."""
    rows, columns = labels_of(frame.index), labels_of(frame.columns)
    order = frame.columns.astype(str).get_indexer(frame.index.astype(str))
    if (order >= 0).all():
        return frame.iloc[:, order], rows
    if rows is None or columns is None:
        return frame, rows or columns
    raise DataError(
        f"The matrix has rows without a column: {listing(frame.index[order < 0])}. "
        "If its rows and columns are two modes, pass bipartite=True."
    )


def _with_direction(network: Network, directed: bool) -> Network:
    def both_ways(dyads: Dyads) -> Dyads:
        return unique_dyads(as_dyads(np.concatenate([dyads, dyads[:, ::-1]]), directed))

    ties, missing = both_ways(network.ties), both_ways(network.missing)
    missing = missing[find_dyads(missing, ties) < 0]
    return replace(network, directed=directed, ties=ties, missing=missing, tie_attrs={})


def _with_modes(network: Network, bipartite: bool | str | None, marker: str | None) -> Network:
    modes = network.second_mode
    if isinstance(bipartite, str):
        modes = _read_modes(network, bipartite)
    elif bipartite is False:
        modes = None
    elif bipartite and modes is None:
        modes = _read_modes(network, marker or "type")
    elif marker and marker in network.vertex_attrs:
        modes = _marked_modes(network, marker)
    if modes is not None and network.directed:
        raise DataError(
            "This graph is both directed and two-mode, and two-mode models have no direction. "
            "Pass directed=False, or bipartite=False to model it as one mode."
        )
    return network if modes is network.second_mode else replace(network, second_mode=modes)


def _read_modes(network: Network, name: str) -> Mask:
    if name not in network.vertex_attrs:
        raise DataError(
            f"No vertex attribute '{name}' gives the modes. "
            + suggestion(name, network.vertex_attrs)
        )
    codes, levels = pd.factorize(pd.Series(list(network.vertex_attrs[name])), sort=True)
    if len(levels) != 2 or (codes < 0).any():
        raise DataError(f"To give the modes, '{name}' must take two values and have no gaps.")
    return codes == 1


def _marked_modes(network: Network, marker: str) -> Mask | None:
    """The modes, if the attribute that conventionally marks them really does."""
    values = network.vertex_attrs[marker]
    accepted = bool | np.bool_ if marker == "type" else int | np.integer | np.bool_
    if not all(isinstance(value, accepted) for value in values) or set(values) != {0, 1}:
        return None
    modes = np.array(values, bool)
    return modes if (modes[network.ties[:, 0]] != modes[network.ties[:, 1]]).all() else None


def as_graph(network: Network, ties: Dyads) -> Any:
    """A graph with the network's vertices and attributes and these ties, in its own library."""
    vertex_attrs = dict(network.vertex_attrs)
    if network.flavor == "networkx":
        import networkx

        ids = network.ids or range(network.n)
        graph = networkx.DiGraph() if network.directed else networkx.Graph()
        graph.graph.update(network.graph_attrs)
        graph.add_nodes_from(
            (node, {k: values[at] for k, values in vertex_attrs.items() if values[at] is not None})
            for at, node in enumerate(ids)
        )
        graph.add_edges_from((ids[tail], ids[head]) for tail, head in ties.tolist())
        return graph

    if network.ids is not None:
        vertex_attrs.setdefault("name", network.ids)
    if network.second_mode is not None:
        vertex_attrs.setdefault("type", network.second_mode.tolist())
    attrs = {name: list(values) for name, values in vertex_attrs.items()}
    return igraph_from(
        network.n, ties, network.directed, graph_attrs=dict(network.graph_attrs), vertex_attrs=attrs
    )


def igraph_from(n: int, ties: Dyads, directed: bool, **attrs: Any) -> Any:
    import igraph

    # An iterator of pairs is the quickest form that igraph takes, and makes no list of tuples.
    tails, heads = (column.copy().data for column in ties.T)
    return igraph.Graph(n, zip(tails, heads, strict=True), directed=directed, **attrs)
