"""What goodness of fit can measure. A measure turns a list of networks into a table, a row each."""

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Dyads, unique_dyads
from ergmx_core.convert import as_graph
from ergmx_core.errors import ArgumentError, ArgumentTypeError, FormulaError, suggestion
from ergmx_core.formula.objects import Expression
from ergmx_core.formula.syntax import Name, deparse, parse, summands
from ergmx_core.model import Model, build_model, build_specified
from ergmx_core.network import Network
from ergmx_core.registry import Registry, default_registry
from ergmx_core.runner import Runner
from ergmx_diagnostics.distances import MAX_EXACT_VERTICES, SAMPLED_SOURCES, distance_counts

Tabulate = Callable[[list[Dyads], Runner], pd.DataFrame]

ALIASES = {"espartners": "esp", "dspartners": "dsp", "geodesic": "distance"}

_DEFAULTS = {
    "undirected": ["degree", "esp", "distance", "model"],
    "directed": ["idegree", "odegree", "esp", "distance", "model"],
    "bipartite": ["b1degree", "b2degree", "dsp", "distance", "model"],
}
# The title, the ends of a tie that count, and the mode.
_DEGREES = {
    "degree": ("degree", slice(None), None),
    "idegree": ("in-degree", 1, None),
    "odegree": ("out-degree", 0, None),
    "b1degree": ("degree in the first mode", slice(None), 1),
    "b2degree": ("degree in the second mode", slice(None), 2),
}
_PARTNERS = {
    "esp": ("edgewise shared partners", "ties"),
    "dsp": ("dyadwise shared partners", "pairs"),
}
_NAMES = [*_DEGREES, *_PARTNERS, "distance", "triadcensus", "model"]


@dataclass(frozen=True)
class Measure:
    """
    Attributes:
        unit: What is counted, if the columns are the bins of a histogram.
    """

    title: str
    tabulate: Tabulate
    unit: str = ""
    note: str = ""


def choose_measures(stats: Any, model: Model, data: Mapping[str, Any] | None) -> dict[str, Measure]:
    """Read the `stats` argument of `gof`."""
    if stats is None:
        stats = _DEFAULTS[model.network.kind]
    items = [stats] if isinstance(stats, str) or callable(stats) else stats
    if not isinstance(items, Mapping | list | tuple) or not items:
        raise ArgumentTypeError("stats must be a list of names, formulas and functions, or a dict.")
    labelled = items.items() if isinstance(items, Mapping) else [("", item) for item in items]
    measures: dict[str, Measure] = {}
    for label, item in labelled:
        for name, measure in _measures_of(item, model, data or {}).items():
            key = label or name
            while key in measures:
                key += "'"
            measures[key] = replace(measure, title=label) if label else measure
    return measures


def _measures_of(item: Any, model: Model, data: Mapping[str, Any]) -> dict[str, Measure]:
    if isinstance(item, Expression):
        item, data = item.text, {**item.data, **data}
    if callable(item):
        name = getattr(item, "__name__", "function").strip("<>")
        return {name: Measure(name, partial(_apply, item, name, model.network))}
    given = model.specification
    assert given is not None
    terms, measures, others = (given.registry or default_registry()).terms, {}, []
    for node in summands(parse(item)):
        name = ALIASES.get(node.name, node.name) if isinstance(node, Name) else ""
        if name in _NAMES:
            measures[name] = _named(name, model)
        elif name and name not in terms:
            raise FormulaError(
                f"Goodness of fit has no statistic or term '{name}'. "
                + suggestion(name, [*_NAMES, *ALIASES, *terms])
            )
        else:
            others.append(deparse(node))
    if others:
        text = " + ".join(others) if measures else item
        extra = build_specified(
            replace(given, formula=text, constraints="", data={**given.data, **data})
        )
        measures[text] = Measure(text, partial(_statistics, extra))
    return measures


def _named(name: str, model: Model) -> Measure:
    network = model.network
    if name in _DEGREES:
        title, ends, mode = _DEGREES[name]
        if (mode and network.second_mode is None) or (ends in (0, 1) and not network.directed):
            offered = " and ".join(x for x in _DEFAULTS[network.kind] if x in _DEGREES)
            raise ArgumentError(
                f"This network is {network.kind}, so it has no {name}. Use {offered}."
            )
        return Measure(title, partial(_degrees, network, ends, mode), "vertices")
    if name in _PARTNERS:
        title, unit = _PARTNERS[name]
        return Measure(title, partial(_partners, network, name), unit)
    if name == "distance":
        note = f"Distances are estimated from the same {SAMPLED_SOURCES} vertices in each network."
        sampled = network.n > MAX_EXACT_VERTICES
        return Measure("geodesic distance", partial(_distances, network), "pairs", note * sampled)
    if name == "triadcensus":
        return Measure("triad census", lambda networks, _: triad_counts(network, networks))
    return Measure("model statistics", partial(_statistics, model))


@cache
def _own_terms() -> Registry:
    return Registry("ergmx_terms")


def own_model(network: Network, formula: str) -> Model:
    """A model of the built-in terms, whatever registry the user's has."""
    return build_model(network, formula, registry=_own_terms())


def _statistics(model: Model, networks: list[Dyads], _: object = None) -> pd.DataFrame:
    return pd.DataFrame(
        np.array([model.statistics(ties) for ties in networks]), columns=model.names
    )


def _degrees(
    network: Network, ends: Any, mode: int | None, networks: list[Dyads], _: object
) -> pd.DataFrame:
    chosen = network.mode(mode)
    degrees = [np.bincount(ties[:, ends].ravel(), minlength=network.n)[chosen] for ties in networks]
    size = max(row.max(initial=0) for row in degrees) + 1
    return pd.DataFrame(np.array([np.bincount(row, minlength=size) for row in degrees], float))


def _partners(network: Network, term: str, networks: list[Dyads], _: object) -> pd.DataFrame:
    """Every bin costs time at every tie, so bins are added only until they hold everything."""
    n_pairs, largest = network.n * (network.n - 1) // (1 if network.directed else 2), 15
    model, rows = own_model(network, f"{term}(0:{largest})"), []
    for ties in networks:
        while (row := model.statistics(ties)).sum() < (len(ties) if term == "esp" else n_pairs):
            largest *= 2
            model = own_model(network, f"{term}(0:{largest})")
        rows.append(np.trim_zeros(row, "b"))
    size = max(1, *map(len, rows))
    return pd.DataFrame(np.array([np.append(row, np.zeros(size - len(row))) for row in rows]))


def _distances(network: Network, networks: list[Dyads], runner: Runner) -> pd.DataFrame:
    counts = distance_counts(network, networks, runner)
    return pd.DataFrame(
        counts, columns=pd.Index([*range(1, counts.shape[1]), np.inf], dtype="object")
    )


def triad_counts(network: Network, networks: list[Dyads]) -> pd.DataFrame:
    model = own_model(
        replace(network, second_mode=None), f"triadcensus(0:{15 if network.directed else 3})"
    )
    return _statistics(model, networks).rename(columns=lambda x: x.removeprefix("triadcensus."))


def _apply(
    function: Callable[[Any], Any],
    name: str,
    network: Network,
    networks: list[Dyads],
    runner: Runner,
) -> pd.DataFrame:
    """Entries that the function leaves out for some network are 0 there, as in a histogram."""
    rows = []
    for ties in networks:
        value = function(as_graph(network, unique_dyads(ties)))
        try:
            value = {name: value} if isinstance(value, numbers.Real | np.bool_) else value
            rows.append(pd.Series(value, dtype=float).to_dict())
        except (TypeError, ValueError):
            rows.append({})
        if not rows[-1] and not (hasattr(value, "__len__") and len(value) == 0):
            raise ArgumentTypeError(
                f"{name} must return a number, or a list or dict of numbers, not {value!r:.60}."
            )
        runner.report(len(rows), len(networks))
    labels: list[Any] = list(dict.fromkeys(label for row in rows for label in row))
    if all(isinstance(label, int | float) for label in labels):
        labels.sort()
    return pd.DataFrame([[row.get(label, 0.0) for label in labels] for row in rows], columns=labels)
