"""The classic networks of R's ergm, as igraph graphs. They are not under the code's licence."""

import json
from importlib.resources import files
from typing import Any

import igraph

from ergmx_core.errors import ArgumentError, suggestion

_FOLDER = files("ergmx_data") / "networks"

_DESCRIPTIONS = {
    "davis": "Attendance of 18 women at 14 social events in Natchez, Mississippi.",
    "ecoli1": "Transcriptional regulation among the operons of E. coli.",
    "ecoli2": "Transcriptional regulation among the operons of E. coli, without direction.",
    "faux.desert.high": "Simulated friendship nominations in a small school.",
    "faux.dixon.high": "Simulated friendship nominations in a mid-sized school.",
    "faux.magnolia.high": "Simulated mutual friendships in a large school.",
    "faux.mesa.high": "Simulated mutual friendships in a rural school.",
    "flobusiness": "Business ties among the leading families of Renaissance Florence.",
    "flomarriage": "Marriages among the leading families of Renaissance Florence.",
    "g4": "An example on four vertices.",
    "kapferer": "Interactions in a Zambian tailor shop, in the first period.",
    "kapferer2": "Interactions in a Zambian tailor shop, with all 43 workers.",
    "molecule": "An example shaped like a molecule.",
    "samplike": "Liking among Sampson's monks, at any of three times.",
    "samplk1": "Liking among Sampson's monks, at the first time.",
    "samplk2": "Liking among Sampson's monks, at the second time.",
    "samplk3": "Liking among Sampson's monks, at the third time.",
}


def names() -> list[str]:
    """The names that `load` and `describe` take."""
    return list(_DESCRIPTIONS)


def load(name: str) -> igraph.Graph:
    """A fresh copy of a bundled network."""
    return graph_from_record(_record(name))


def describe(name: str) -> str:
    """What a network is, whom to credit for it, and its licence."""
    record = _record(name)
    kind = "two-mode" if record["bipartite"] else "directed" if record["directed"] else "undirected"
    attributes = [key for key in record["vertex_attrs"] if key != "vertex.names"]
    return (
        f"{name}: {_DESCRIPTIONS[name]}\n"
        f"{record['n']} vertices, {len(record['edges'])} ties, {kind}.\n"
        f"Vertex attributes: {', '.join(attributes) or 'none'}.\n"
        f"Credit: {record['credit']}.\n"
        f"Licence: {record['licence']}."
    )


def _record(name: str) -> dict[str, Any]:
    if name not in _DESCRIPTIONS:
        raise ArgumentError(f"There is no data set '{name}'. {suggestion(str(name), names())}")
    return json.loads((_FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def graph_from_record(record: dict[str, Any]) -> igraph.Graph:
    """The graph that a file in the format of the bundled ones describes."""
    ties, missing = record["edges"], record["missing"]
    graph = igraph.Graph(record["n"], ties + missing, directed=record["directed"])
    for name, values in record["vertex_attrs"].items():
        if name == "vertex.names":
            graph.vs["name"] = [str(value) for value in values]
        else:
            graph.vs[name] = values
    for name, values in record["edge_attrs"].items():
        graph.es[name] = values + [None] * len(missing)
    for name, values in record["graph_attrs"].items():
        graph[name] = values
    if missing:
        graph.es["na"] = [False] * len(ties) + [True] * len(missing)
    if record["bipartite"]:
        graph.vs["type"] = [vertex >= record["bipartite"] for vertex in range(record["n"])]
    return graph
