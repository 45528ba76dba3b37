"""Pair covariates: a graph or a matrix, aligned with the network's vertices and checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Dyads, Floats, Ints, Mask, as_dyads, unique_dyads
from ergmx_core.convert import as_entries, as_network, is_graph
from ergmx_core.errors import DataError, FormulaError, listing, suggestion
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.values import as_numbers, as_scalar, as_vector, is_text, label_of
from ergmx_core.network import Network


@dataclass(frozen=True, eq=False)
class PairValues:
    """A value for each pair of vertices, from a graph or any kind of matrix."""

    network: Network
    name: str
    source: Any

    def matrix(self, tie_attribute: str | None = None) -> sparse.csr_array:
        """A square matrix with an empty diagonal, symmetric if the network has no direction.

        A graph gives 1 for each tie, or the value of its `tie_attribute`.
        """
        matrix = self._square(tie_attribute)
        if not self.network.directed:
            self._check_symmetry(matrix)
        return matrix

    def dyads(self) -> Dyads:
        """The pairs in an edge list of vertex numbers from 1 or of ids, or else those not 0."""
        network, source = self.network, self.source
        is_list = not (is_graph(source) or sparse.issparse(source))
        table = as_vector(source) if is_list else np.empty((0, 0))
        if table.ndim == 1 and table.size in (0, 2):
            table = table.reshape(-1, 2)
        if (
            table.ndim != 2
            or table.shape[1] != 2
            or table.dtype == bool
            or ((table == 0).any() and self._fits(table.shape))
        ):
            return unique_dyads(
                as_dyads(np.transpose(self._square(None).nonzero()), network.directed)
            )
        labels = [str(x) for x in network.ids or ()] if is_text(table) else range(1, network.n + 1)
        pairs = pd.Index(labels).get_indexer(pd.Index(table.ravel())).reshape(-1, 2)
        if (pairs < 0).any():
            raise DataError(
                f"{listing(map(label_of, table[pairs < 0].tolist()))} in '{self.name}' "
                f"is no vertex. Give ids, or numbers from 1 to {network.n}."
            )
        if not (possible := self._is_possible(pairs)).all():
            raise DataError(
                f"{network.name_dyads(pairs[~possible])} in '{self.name}' cannot be tied."
            )
        return unique_dyads(as_dyads(pairs, network.directed))

    def _is_possible(self, pairs: Ints) -> Mask:
        modes = self.network.second_mode
        ends = pairs if modes is None else modes[pairs]
        return ends[:, 0] != ends[:, 1]

    def _square(self, tie_attribute: str | None) -> sparse.csr_array:
        network = self.network
        if is_graph(self.source):
            pairs, values = self._from_graph(tie_attribute)
        else:
            pairs, values = self._from_matrix()
        possible = self._is_possible(pairs)
        pairs, values = pairs[possible], values[possible]
        if len(gaps := pairs[~np.isfinite(values)]):
            raise DataError(
                f"'{self.name}' is missing or infinite for {network.name_dyads(gaps)}. "
                "Fill in those pairs."
            )
        return sparse.csr_array((values, tuple(pairs.T)), shape=(network.n, network.n))

    def _from_graph(self, attribute: str | None) -> tuple[Dyads, Floats]:
        other = as_network(self.source, bipartite=False)
        labels = pd.RangeIndex(other.n) if other.ids is None else pd.Index(list(other.ids))
        self._check_shape((other.n, other.n))
        vertex = np.argsort(self.network.align(labels))
        values = np.ones(len(other.ties))
        if attribute is not None:
            if attribute not in other.tie_attrs:
                raise FormulaError(
                    f"'{self.name}' has no edge attribute '{attribute}'. "
                    + suggestion(attribute, other.tie_attrs)
                )
            values = as_numbers(other.tie_attrs[attribute])
        pairs = vertex[np.concatenate([other.ties, other.missing])]
        values = np.append(values, np.full(len(other.missing), np.nan))
        return (as_dyads(pairs, True), values) if other.directed else _mirrored(pairs, values)

    def _from_matrix(self) -> tuple[Dyads, Floats]:
        network, source = self.network, self.source
        if not (isinstance(source, pd.DataFrame) or sparse.issparse(source)):
            source = source if isinstance(source, np.ndarray) else as_numbers(source)
        entries = as_entries(source)
        two_modes = self._check_shape(entries.shape)
        ends = []
        for axis, positions in enumerate((entries.row, entries.col)):
            mode = axis + 1 if two_modes else None
            vertex = np.flatnonzero(network.mode(mode))
            if isinstance(source, pd.DataFrame):
                vertex = vertex[np.argsort(network.align(_axis_labels(source, axis), mode))]
            ends.append(vertex[positions])
        pairs = as_dyads(np.stack(ends, axis=1), True)
        return _mirrored(pairs, entries.data) if two_modes else (pairs, entries.data)

    @property
    def _by_mode(self) -> tuple[int, int]:
        return int(self.network.mode(1).sum()), int(self.network.mode(2).sum())

    def _fits(self, shape: tuple[int, ...]) -> bool:
        return shape in ((self.network.n,) * 2, self._by_mode)

    def _check_shape(self, shape: tuple[int, ...]) -> bool:
        """Whether the rows are the first mode and the columns the second."""
        n, by_mode = self.network.n, self._by_mode
        if not self._fits(shape):
            raise DataError(
                f"'{self.name}' is {shape[0]} by {shape[1]}, but this network needs "
                f"{by_mode[0]} by {by_mode[1]}."
            )
        return shape != (n, n)

    def _check_symmetry(self, matrix: sparse.csr_array) -> None:
        excess = sparse.coo_array(sparse.triu(abs(matrix - matrix.T) - 1e-9 * abs(matrix)))
        unequal = np.stack([excess.row, excess.col], axis=1)[excess.data > 0]
        if len(unequal):
            raise DataError(
                f"the network has no direction, but '{self.name}' is not symmetric: see "
                f"{self.network.name_dyads(unequal)}. If only one triangle is filled in, mirror "
                "it with x + x.T."
            )


def _axis_labels(frame: pd.DataFrame, axis: int) -> pd.Index:
    """An axis's labels. A square frame that is labelled on one side only has them on both."""
    labels, others = frame.axes[axis], frame.axes[1 - axis]
    borrow = isinstance(labels, pd.RangeIndex) and len(labels) == len(others)
    return others if borrow and labels.equals(pd.RangeIndex(len(labels))) else labels


def _mirrored(pairs: Any, values: Floats) -> tuple[Dyads, Floats]:
    return as_dyads(np.concatenate([pairs, pairs[:, ::-1]]), True), np.tile(values, 2)


def read_pairs(spec: Any, scope: Scope, text: str) -> PairValues:
    """Resolve a covariate argument: the name of a graph attribute, a graph or a matrix."""
    network = scope.network
    if isinstance(spec, str) or (
        isinstance(spec, np.ndarray) and spec.shape == (1,) and is_text(spec)
    ):
        text = as_scalar(spec)
        stored = scope.with_variables(network.graph_attrs)
        if text not in stored:
            raise FormulaError(
                f"the network has no graph attribute '{text}'. {suggestion(text, map(str, stored))}"
            )
        spec = stored[text]
    return PairValues(network, text, spec)
