"""From listed vertices and ties to a simple graph, with all that is odd about them reported."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ergmx_core.arrays import Dyads, Floats, Ints, as_dyads, dyad_keys
from ergmx_core.convert import igraph_from
from ergmx_core.errors import listing
from ergmx_data.report import SHOWN, Report, some
from ergmx_data.vertices import Vertices


@dataclass(eq=False)
class Listing:
    """
    Attributes:
        place: Where a tie stands in its file, for messages.
        weight: If there are weights, one for each tie, and NaN for a dyad that was not observed.
    """

    source: str
    vertices: Vertices
    pairs: Ints
    directed: bool
    place: Callable[[int], str]
    weight: Floats | None = None
    tie_attrs: dict[str, list[Any]] = field(default_factory=dict)

    def describe(self, at: int) -> str:
        tail, head = self.pairs[at]
        return f"{self.place(at)}: {self.vertices.ids[tail]}, {self.vertices.ids[head]}"


def assemble(found: Listing, threshold: float | None, report: Report) -> Any:
    dyads, weight = as_dyads(found.pairs, found.directed), found.weight
    kept = np.arange(len(dyads)) if weight is None else _present(found, weight, threshold, report)
    kept = _without_loops(found, dyads, kept, report)
    unknown = np.zeros(len(dyads), bool) if weight is None else np.isnan(weight)
    # A tie that one row reports is observed, whatever another says.
    kept = _without_repeats(
        found, dyads, np.append(kept[~unknown[kept]], kept[unknown[kept]]), report
    )
    vertices, modes = found.vertices, found.vertices.second_mode
    if modes is not None and len(within := kept[modes[dyads[kept, 0]] == modes[dyads[kept, 1]]]):
        report.problems.append(
            f"{found.source} has ties within one mode: "
            f"{some(map(found.describe, within[:SHOWN]), within)}."
        )
    report.raise_problems()
    if unknown[kept].any():
        report.remarks.append(f"{unknown[kept].sum()} dyads were not observed.")
    graph = _with_vertices(
        igraph_from(len(vertices.ids), dyads[kept], found.directed), vertices, report
    )
    for name, values in found.tie_attrs.items():
        graph.es[name] = [values[at] for at in kept.tolist()]
    if unknown[kept].any():
        graph.es["na"] = unknown[kept].tolist()
    graph["load_report"] = report.finish()
    return graph


def _with_vertices(graph: Any, vertices: Vertices, report: Report) -> Any:
    own: dict[str, Any] = {"name": vertices.ids.tolist()}
    if vertices.second_mode is not None:
        own["type"] = vertices.second_mode.tolist()
    for name, values in vertices.attributes.items():
        if name in own and values != own[name]:
            report.remarks.append(f"igraph needs '{name}' for itself, so yours is now '{name}_'.")
            name += "_"
        graph.vs[name] = values
    for name, values in own.items():
        graph.vs[name] = values
    for name, value in vertices.graph_attrs.items():
        graph[name] = value
    return graph


def _present(found: Listing, weight: Floats, threshold: float | None, report: Report) -> Ints:
    if threshold is None:
        odd = np.flatnonzero(
            ~np.isin(weight, (0, 1)) & ~np.isnan(weight) & (found.pairs[:, 0] != found.pairs[:, 1])
        )
        if len(odd):
            report.problems.append(
                f"{found.source} has weights other than 0 and 1, such as "
                f"{listing(f'{x:g}' for x in np.unique(weight[odd]))} ({found.describe(odd[0])}). "
                "Give threshold=, the least weight that counts as a tie."
            )
    absent = weight == 0 if threshold is None else (weight < threshold) | (weight == 0)
    if absent.any() and not report.problems:
        report.remarks.append(f"{absent.sum()} rows are no tie, because of their weight.")
    return np.flatnonzero(~absent)


def _without_loops(found: Listing, dyads: Dyads, kept: Ints, report: Report) -> Ints:
    is_loop = (dyads[:, 0] == dyads[:, 1])[kept]
    if len(loops := kept[is_loop]):
        report.doubts.append(
            f"In {found.source}, self-nominations were left out: "
            f"{some(map(found.describe, loops[:SHOWN]), loops)}."
        )
    return kept[~is_loop]


def _without_repeats(found: Listing, dyads: Dyads, kept: Ints, report: Report) -> Ints:
    keys = dyad_keys(dyads)[kept]
    ordered = np.sort(keys)
    suspects = np.flatnonzero(np.isin(keys, ordered[1:][ordered[1:] == ordered[:-1]]))
    _, first, group = np.unique(keys[suspects], return_index=True, return_inverse=True)
    original = suspects[first[group]]
    repeats, original = suspects[original != suspects], original[original != suspects]
    if len(repeats):
        pairs = zip(kept[repeats[:SHOWN]], kept[original], strict=False)
        described = some(
            (f"{found.describe(at)} repeats {found.place(earlier)}" for at, earlier in pairs),
            repeats,
        )
        report.doubts.append(f"In {found.source}, repeated ties were counted once: {described}.")
    return np.delete(kept, repeats)
