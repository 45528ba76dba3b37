"""From the arguments of `sample_ccm` to a `Target`."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from ergmx_ccm.counts import formula_property
from ergmx_ccm.interfaces import Lattice, Law, Population, Property
from ergmx_ccm.laws import dimension_of, from_scipy
from ergmx_ccm.target import Factor, Part, Target
from ergmx_core.checks import whole_number
from ergmx_core.convert import as_network
from ergmx_core.errors import ArgumentError, blame, suggestion
from ergmx_core.formula.objects import Expression
from ergmx_core.formula.values import MAX_STATISTICS
from ergmx_core.network import Network
from ergmx_core.registry import Registry
from ergmx_diagnostics.description import MISSING, vertex_levels

MAX_VERTICES = 20_000_000


def read_population(population: Any, cov_pattern: Any) -> tuple[Population, list[Any]]:
    """Also the groups' labels, in the order of their numbers."""
    if isinstance(population, numbers.Real):
        network = Network(
            whole_number("population", population, 2, MAX_VERTICES),
            False,
            np.empty((0, 2), np.int32),
        )
    else:
        network = as_network(population, directed=False, bipartite=False)
        network = replace(network.with_ties(network.ties[:0]), flavor="igraph")
        whole_number("population", network.n, 2, MAX_VERTICES)
    if cov_pattern is None:
        return Population(network), []
    values = (
        network.vertex_attrs.get(cov_pattern, []) if isinstance(cov_pattern, str) else cov_pattern
    )
    if np.ndim(values) != 1 or len(values) != network.n:
        raise ArgumentError(
            f"cov_pattern must have a label for each of the {network.n} vertices, or name an "
            "attribute of a population that is a graph."
        )
    labels = pd.Series(values).tolist()
    network = replace(network, vertex_attrs={**network.vertex_attrs, "group": labels})
    groups = vertex_levels(network, "group")
    if MISSING in groups.categories:
        raise ArgumentError(
            "cov_pattern has no label for "
            f"{network.name_vertices(np.flatnonzero(groups == MISSING))}."
        )
    return Population(network, groups.codes.astype(int)), groups.categories.tolist()


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def read_properties(
    names: Sequence[Any],
    sizes: Sequence[int | None],
    population: Population,
    data: Mapping[str, Any] | None,
    registry: Registry,
) -> list[tuple[Property, list[int]]]:
    """Each property with the positions of the names that it serves, the most telling first."""
    declared, found = registry.declared("ergmx_ccm_properties"), []
    texts = [getattr(getattr(name, "declaration", None), "name", name) for name in names]
    waiting = list(range(len(names)))
    for key, declaration in sorted(declared.items(), key=lambda item: -item[1].priority):
        places = [next((at for at in waiting if texts[at] == name), -1) for name in key.split("+")]
        if -1 not in places:
            with blame(f"In {key}"):
                found.append(
                    (declaration.uncontested().build(population, sizes[places[0]]), places)
                )
            waiting = [at for at in waiting if at not in places]
    for at in waiting:
        text = texts[at]
        if isinstance(text, str) and text.isidentifier() and text not in registry.terms:
            raise ArgumentError(
                f"There is no property or term '{text}'. "
                + suggestion(text, [*declared, *registry.terms])
            )
        with blame(f"In {text}"):
            found.append((formula_property(population, text, data, registry), [at]))
    return sorted(found, key=lambda pair: pair[0].build is None)


def read_target(
    network_stats: Any,
    prob_distr: Any,
    params: Any,
    population: Population,
    data: Mapping[str, Any] | None,
    registry: Registry,
) -> Target:
    names, laws = as_list(network_stats), as_list(prob_distr)
    params = [None] * len(laws) if params is None else as_list(params)
    if not len(names) == len(laws) == len(params) > 0:
        raise ArgumentError(
            f"network_stats, prob_distr and prob_distr_params must be lists of one length, not "
            f"{len(names)}, {len(laws)} and {len(params)}. Each property has a list of parameters, "
            "as in prob_distr_params=[[mean, variance]]."
        )
    given = [[] if x is None else as_list(x) for x in params]
    sizes = [_size(law, own) for law, own in zip(laws, given, strict=True)]
    parts, factors, start = [], [], 0
    for found, places in read_properties(names, sizes, population, data, registry):
        parts.append(Part(found, slice(start, start + len(found.names)), min(places)))
        for at, lattices in zip(places, found.lattices, strict=True):
            with blame(
                "In the law of "
                f"{names[at].text if isinstance(names[at], Expression) else names[at]}"
            ):
                for lattice, (law, own) in zip(
                    lattices, _by_group(laws[at], given[at], len(lattices)), strict=True
                ):
                    columns = start + np.array(lattice.columns)
                    factors.append(Factor(_law(lattice, law, own, registry), lattice, columns))
        start += len(found.names)
    target = Target(population.network, parts, factors)
    if repeated := [name for name in set(target.names) if target.names.count(name) > 1]:
        raise ArgumentError(
            f"network_stats has {min(repeated)} twice, but a statistic has one law."
        )
    return target


def _is_list(value: Any) -> bool:
    return bool(np.iterable(value)) and not isinstance(value, str)


def _size(law: Any, parameters: list[Any]) -> int | None:
    """The length of the first parameter, or of one group's part of it."""
    if not isinstance(law, str):
        nested = isinstance(law, list | tuple) and law and dimension_of(law[0])
        return nested or dimension_of(law)
    first: Any = parameters[0] if parameters else None
    while (
        _is_list(first)
        and not isinstance(first, str)
        and len(first)
        and _is_list(inner := next(iter(first)))
    ):
        first = inner
    size = None if first is None else len(first) if _is_list(first) else 1
    if size and size > MAX_STATISTICS and law.lower() != "np":
        raise ArgumentError(f"The law {law} has {size} values, and the limit is {MAX_STATISTICS}.")
    return size


def _by_group(law: Any, parameters: list[Any], count: int) -> list[tuple[Any, list[Any]]]:
    if count == 1:
        return [(law, parameters)]
    lists = parameters if isinstance(law, str) else [law]
    if not all(_is_list(x) and len(x) == count for x in lists):
        raise ArgumentError(
            f"give each parameter, or law, as a list with one for each of the {count} groups."
        )
    if isinstance(law, str):
        return [(law, [list(x)[at] for x in parameters]) for at in range(count)]
    return [(each, []) for each in law]


def _law(lattice: Lattice, law: Any, parameters: list[Any], registry: Registry) -> Law:
    if not isinstance(law, str):
        if parameters:
            raise ArgumentError("a frozen law has its parameters already, so give None for them.")
        return from_scipy(lattice, law)
    declared = registry.declared("ergmx_ccm_laws")
    if law not in declared:
        raise ArgumentError(f"there is no law '{law}'. {suggestion(law, declared)}")
    build = declared[law].uncontested().build
    try:
        signature(build).bind(lattice, *parameters)
    except TypeError:
        wanted = ", ".join(list(signature(build).parameters)[1:])
        raise ArgumentError(
            f"{law} takes the list [{wanted}], but was given {len(parameters)} items."
        ) from None
    return build(lattice, *parameters)
