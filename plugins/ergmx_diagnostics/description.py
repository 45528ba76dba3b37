"""A first look at a network, before any model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import as_dyads, find_dyads, unique_dyads
from ergmx_core.convert import as_graph, as_network
from ergmx_core.errors import ArgumentError, listing, suggestion
from ergmx_core.formula.values import as_vector, in_order, label_of
from ergmx_core.network import Network
from ergmx_diagnostics.display import Summarized, Summary, aligned, bullets, noted, paragraphs
from ergmx_diagnostics.measures import own_model, triad_counts

MISSING = "(missing)"

_MAX_LEVELS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Description(Summarized):
    """Index it by the name of a fact, such as ``"density"``.

    Attributes:
        attributes: For each vertex attribute its type, distinct values, gaps and range.
    """

    facts: "pd.Series[Any]"
    attributes: pd.DataFrame
    notes: tuple[str, ...]

    def __getitem__(self, name: str) -> Any:
        return self.facts[name]

    def to_dict(self) -> dict[str, Any]:
        attributes = self.attributes.reset_index(names="name").to_dict("records")
        return {
            **{str(name): x for name, x in self.facts.items()},
            "attributes": attributes,
            "notes": list(self.notes),
        }

    def summary(self) -> Summary:
        rows = [(str(name).replace("_", " "), _fact(x)) for name, x in self.facts.items()]
        attributes = self.attributes.to_string() if len(self.attributes) else ""
        return paragraphs("\n".join(aligned(rows)), attributes, bullets(self.notes))


def _fact(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return (
        f"{value:.4f}" if 0.001 <= value < 0.1 else f"{value:.3g}" if value < 1 else f"{value:.2f}"
    )


def describe(
    network: Any, *, directed: bool | None = None, bipartite: bool | str | None = None
) -> Description:
    """A network's size, density, components and clustering, and its attributes' types and gaps.

    Density is over the observed dyads. Components, triangles and transitivity ignore direction.
    """
    net = as_network(network, directed=directed, bipartite=bipartite)
    plain = Network(net.n, False, unique_dyads(as_dyads(net.ties, False)))
    sizes = as_graph(plain, plain.ties).connected_components().sizes()
    degree = np.bincount(net.ties.ravel(), minlength=net.n)
    facts: dict[str, Any] = {"kind": net.kind.replace("bipartite", "two-mode"), "vertices": net.n}
    if net.second_mode is not None:
        facts |= {"first_mode": int(net.mode(1).sum()), "second_mode": int(net.mode(2).sum())}
    facts |= {
        "ties": len(net.ties),
        "missing_dyads": len(net.missing),
        "density": _ratio(len(net.ties), net.n_dyads - len(net.missing)),
        "mean_degree": _ratio(len(net.ties) * (1 if net.directed else 2), net.n),
        "isolates": int((degree == 0).sum()),
        "components": len(sizes),
        "largest_component": max(sizes, default=0),
    }
    if net.directed:
        returned = int((find_dyads(net.ties[:, ::-1], net.ties) >= 0).sum())
        facts |= {"mutual_pairs": returned // 2, "reciprocity": _ratio(returned, len(net.ties))}
    if net.second_mode is None and net.n > 2:
        triangles, two_paths = own_model(plain, "triangle + kstar(2)").statistics()
        facts |= {"triangles": int(triangles), "transitivity": _ratio(3 * triangles, two_paths)}
    rows = [_attribute(net.attribute(name)) for name in net.vertex_attrs]
    columns = ["type", "distinct", "missing", "values"]
    notes = ["Missing dyads count as no tie, except in the density."] * bool(len(net.missing))
    attributes = pd.DataFrame(rows, list(net.vertex_attrs), columns)
    return Description(pd.Series(facts, dtype=object), attributes, tuple(notes))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def _attribute(values: Any) -> tuple[str, int, int, str]:
    column = pd.Series(list(values), dtype=object)
    known = column.dropna()
    kinds = {"string": "text", "boolean": "true/false", "empty": "empty", "integer": "number"}
    kinds |= dict.fromkeys(["floating", "mixed-integer-float"], "number")
    inferred = pd.api.types.infer_dtype(known)
    kind = kinds.get(inferred, "mixed" if inferred.startswith("mixed") else inferred)
    distinct = sorted(set(map(str, known)))
    shown = f"{known.min():g} to {known.max():g}" if kind == "number" else listing(distinct, 5)
    return kind, len(distinct), len(column) - len(known), shown[:70]


def vertex_levels(network: Network, attribute: str, mode: int | None = None) -> pd.Categorical:
    """An attribute in R's order of levels, with any gaps as a last level."""
    if not isinstance(attribute, str) or attribute not in network.vertex_attrs:
        raise ArgumentError(
            f"The network has no vertex attribute {attribute!r:.60}. "
            + suggestion(str(attribute), map(str, network.vertex_attrs))
        )
    values = as_vector(network.attribute(attribute))
    gaps, read = pd.isna(values), network.mode(mode)
    levels = in_order(set(values[read & ~gaps].tolist()))
    codes = np.where(gaps, len(levels), pd.Index(levels).get_indexer(pd.Index(values)))
    levels = [
        int(x) if isinstance(x, float) and label_of(x).lstrip("-").isdigit() else x for x in levels
    ]
    labels = pd.Index(levels + [MISSING] * bool(gaps[read].any()))
    return pd.Categorical.from_codes(np.where(read, codes, -1), labels)


def mixing_matrix(
    network: Any,
    attribute: str,
    second: str | None = None,
    *,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
) -> pd.DataFrame:
    """The ties between each two levels of a vertex attribute.

    Rows are senders, or the first mode. Without direction the table is symmetric, and a tie within
    a level is counted once. `second` is another attribute for the receivers or the second mode.
    """
    net = as_network(network, directed=directed, bipartite=bipartite)
    if second is not None and net.kind == "undirected":
        raise ArgumentError("A second attribute needs a directed or two-mode network.")
    rows, columns = vertex_levels(net, attribute, 1), vertex_levels(net, second or attribute, 2)
    shape = len(rows.categories), len(columns.categories)
    if max(shape) > _MAX_LEVELS:
        raise ArgumentError(
            f"There are {max(shape)} levels, over the limit of {_MAX_LEVELS}. Group them."
        )
    tails, heads = np.where(net.mode(1)[net.ties[:, :1]], net.ties, net.ties[:, ::-1]).T
    counts = np.zeros(shape, int)
    np.add.at(counts, (rows.codes[tails], columns.codes[heads]), 1)
    if net.kind == "undirected":
        counts += counts.T - np.diag(counts.diagonal())
    table = pd.DataFrame(
        counts, rows.categories.rename(attribute), columns.categories.rename(second or attribute)
    )
    notes = ["A coefficient for an empty cell alone would be minus infinity."] * (0 in counts)
    return noted(table, notes + [f"{len(net.missing)} dyads are missing."] * bool(len(net.missing)))


def triad_census(network: Any, *, directed: bool | None = None) -> "pd.Series[int]":
    """The triads of Davis and Leinhardt's 16 types; without direction, by number of ties."""
    net = replace(as_network(network, directed=directed, bipartite=False), vertex_attrs={})
    return triad_counts(net, [net.ties]).iloc[0].astype(int).rename("triads")
