"""The validated, immutable network that everything below the public functions works on."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, Ints, Mask, as_dyads, dyad_keys
from ergmx_core.errors import DataError, listing

Kind = Literal["undirected", "directed", "bipartite"]


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A binary network without loops or repeated ties. `as_network` builds one from a graph.

    Attributes:
        n: The number of vertices, which are numbered from 0.
        directed: Whether ties have a direction.
        ties: The pairs that are tied. They are sorted on construction.
        missing: The pairs that were not observed.
        second_mode: In a two-mode network, which vertices are of the second mode.
        ids: The vertices' names, if they have any.
        flavor: The library whose graphs simulations return.
    """

    n: int
    directed: bool
    ties: Dyads
    missing: Dyads = field(default_factory=lambda: np.empty((0, 2), np.int32))
    second_mode: Mask | None = None
    ids: Sequence[Hashable] | None = None
    vertex_attrs: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    tie_attrs: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    graph_attrs: Mapping[str, Any] = field(default_factory=dict)
    flavor: Literal["igraph", "networkx"] = "igraph"

    def __post_init__(self) -> None:
        ties, missing = as_dyads(self.ties, self.directed), as_dyads(self.missing, self.directed)
        self._check_sizes()
        self._check_dyads(np.concatenate([ties, missing]))
        order = np.argsort(dyad_keys(ties))
        ties, missing = ties[order], missing[np.argsort(dyad_keys(missing))]
        ties.flags.writeable = missing.flags.writeable = False
        tie_attrs = {name: [values[at] for at in order] for name, values in self.tie_attrs.items()}
        for name, value in (("ties", ties), ("missing", missing), ("tie_attrs", tie_attrs)):
            object.__setattr__(self, name, value)

    def _check_sizes(self) -> None:
        per_vertex = {**self.vertex_attrs, "ids": self.ids, "second_mode": self.second_mode}
        for name, values in per_vertex.items():
            if values is not None and len(values) != self.n:
                raise DataError(f"'{name}' has {len(values)} values for {self.n} vertices.")

    def _check_dyads(self, dyads: Dyads) -> None:
        if len(dyads) and not 0 <= dyads.min() <= dyads.max() < self.n:
            raise DataError(f"Ties must join vertices numbered 0 to {self.n - 1}.")
        remedy = "Remove them first, for instance with igraph's simplify()."
        loops = dyads[dyads[:, 0] == dyads[:, 1], 0]
        if len(loops):
            raise DataError(
                f"Vertices are tied to themselves: {self.name_vertices(loops)}. {remedy}"
            )
        ordered = dyads[np.argsort(dyad_keys(dyads))]
        repeats = ordered[1:][np.diff(dyad_keys(ordered)) == 0]
        if len(repeats):
            raise DataError(f"Ties are repeated: {self.name_dyads(repeats)}. {remedy}")
        if self.second_mode is not None:
            within = dyads[self.second_mode[dyads[:, 0]] == self.second_mode[dyads[:, 1]]]
            if len(within):
                raise DataError(
                    f"A two-mode network has no ties within a mode, but {len(within)} are: "
                    f"{self.name_dyads(within)}. Correct them, or pass bipartite=False."
                )

    def __repr__(self) -> str:
        missing = f", {len(self.missing)} missing" if len(self.missing) else ""
        return f"<Network: {self.kind}, {self.n} vertices, {len(self.ties)} ties{missing}>"

    @property
    def kind(self) -> Kind:
        """Which terms apply to it."""
        if self.second_mode is not None:
            return "bipartite"
        return "directed" if self.directed else "undirected"

    @property
    def n_dyads(self) -> int:
        """The number of possible ties."""
        if self.second_mode is not None:
            return int(self.mode(1).sum()) * int(self.mode(2).sum())
        return self.n * (self.n - 1) // (1 if self.directed else 2)

    def with_ties(self, ties: Dyads) -> "Network":
        """The same vertices with other ties, fully observed."""
        return replace(self, ties=ties, missing=ties[:0], tie_attrs={})

    def attribute(self, name: str) -> Sequence[Any]:
        """A vertex attribute's values, with None for blank text."""
        values = self.vertex_attrs[name]
        if str not in set(map(type, values)):
            return values
        return [None if isinstance(x, str) and not x.strip() else x for x in values]

    def mode(self, which: int | None) -> Mask:
        """The vertices of mode 1 or 2. All of them for None, or if there is one mode only."""
        if which is None or self.second_mode is None:
            return np.ones(self.n, bool)
        return self.second_mode == (which == 2)

    def align(self, labels: pd.Index, mode: int | None = None) -> Ints:
        """Where each vertex stands among the labels of some data. Ids are compared as text.

        Data with pandas's default numbering is taken to be in the order of the vertices.
        """
        vertices = np.flatnonzero(self.mode(mode))
        ids = _as_text(vertices if self.ids is None else [self.ids[at] for at in vertices.tolist()])
        given = _as_text(labels)
        numbered = labels.equals(pd.RangeIndex(len(vertices)))
        if given.equals(ids) or (numbered and set(given) != set(ids)):
            return np.arange(len(vertices))
        if self.ids is None and set(given) == set(_as_text(vertices + 1)):
            ids = _as_text(vertices + 1)
        for names in (ids, given):
            if names.has_duplicates:
                raise DataError(f"The ids {listing(names[names.duplicated()])} are repeated.")
        if len(unknown := given.difference(ids)):
            remedy = "Name the vertices, or pass a plain array." if self.ids is None else ""
            raise DataError(f"The labels {listing(unknown)} match no vertex. {remedy}".strip())
        if len(absent := ids.difference(given)):
            raise DataError(f"The data has no entry for the vertices {listing(absent)}.")
        return given.get_indexer(ids)

    def label(self, vertex: int) -> str:
        """A vertex's name in messages: its id, or else its number from 1, as in formulas."""
        return f"#{vertex + 1}" if self.ids is None else str(self.ids[vertex])

    def name_vertices(self, vertices: Ints) -> str:
        """The first few of these vertices, for a message."""
        return listing(map(self.label, vertices))

    def name_dyads(self, dyads: Ints) -> str:
        """The first few of these dyads, for a message."""
        link = " -> " if self.directed else " -- "
        return listing(self.label(tail) + link + self.label(head) for tail, head in dyads)


def _as_text(labels: Iterable[Any]) -> "pd.Index[str]":
    return pd.Index([str(label) for label in labels], dtype=object)
