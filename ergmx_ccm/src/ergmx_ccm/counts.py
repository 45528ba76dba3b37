"""Properties that count ties, in all or between groups, and any term as a property."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from ergmx_ccm.interfaces import Lattice, Population, Property, SizeTerm
from ergmx_core.arrays import Dyads, Floats, Ints, unique_dyads
from ergmx_core.counting import count, per_statistic, track
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import ArgumentError, FormulaError
from ergmx_core.interfaces import Term
from ergmx_core.model import build_model
from ergmx_core.registry import Registry
from ergmx_diagnostics.measures import own_model
from ergmx_terms.declare import Catalog

PROPERTIES = Catalog()

MAX_GROUPS = 60


def packed(size: int) -> tuple[Ints, Ints]:
    """The cells a <= b of a symmetric table, column by column."""
    larger, smaller = np.tril_indices(size)
    return smaller, larger


def cell_name(stem: str, first: int, second: int) -> str:
    return f"{stem}{first}{'_' * (max(first, second) > 9)}{second}"


def log_factorial(values: Floats) -> Floats:
    return special.gammaln(np.maximum(values, 0) + 1)


def named_term(population: Population, formula: str, names: Sequence[str]) -> Term:
    """A built-in term. In its formula, ``code`` is the group's number."""
    codes = {} if population.groups is None else {"code": population.groups.tolist()}
    (term,) = own_model(replace(population.network, vertex_attrs=codes), formula).terms
    return replace(term, names=names)


def groups_of(population: Population) -> Ints:
    if population.groups is None:
        raise ArgumentError("it needs each vertex's group, in cov_pattern.")
    if population.groups.max() >= MAX_GROUPS:
        raise ArgumentError(
            f"cov_pattern has {population.groups.max() + 1} groups, and the limit is {MAX_GROUPS}."
        )
    return population.groups


def mixing_term(population: Population) -> tuple[Term, Floats]:
    """The ties in each cell of groups, and the cells' dyads."""
    sizes = np.bincount(groups_of(population)).astype(float)
    a, b = packed(len(sizes))
    names = [
        cell_name("M", second + 1, first + 1)
        for first, second in zip(a.tolist(), b.tolist(), strict=True)
    ]
    dyads = np.where(a == b, sizes[a] * (sizes[a] - 1) / 2, sizes[a] * sizes[b])
    return named_term(population, "nodemix('code', levels2=TRUE)", names), dyads


def _log_subsets(total: float, values: Floats) -> Floats:
    return -log_factorial(values) - log_factorial(total - values)


def _choose_dyads(
    space: DyadSet, cells: Ints, rows: Floats, rng: np.random.Generator
) -> list[Dyads]:
    """`cells` has each statistic's cell in the space, or -1 if it has no dyad."""
    counts, cells = rows[:, cells >= 0].astype(int), cells[cells >= 0]
    sizes = space.cell_sizes[cells].tolist()
    places = [
        rng.choice(size, n, replace=False, shuffle=False)
        for row in counts.tolist()
        for size, n in zip(sizes, row, strict=True)
    ]
    ties = space.dyads_at(
        np.repeat(np.tile(cells, len(rows)), counts.ravel()), np.concatenate(places)
    )
    return np.split(ties, np.cumsum(counts.sum(axis=1))[:-1])


def _ties_in_cells(term: Term, groups: Ints, dyads: Floats, unit: float = 1.0) -> Property:
    pairs = np.stack(packed(groups.max() + 1), axis=1)
    space = DyadSet.between(groups, pairs, directed=False)
    place = {tuple(pair): at for at, pair in enumerate(space.cells.tolist())}
    cells = np.array([place.get(tuple(pair), -1) for pair in pairs.tolist()])
    sizes = [
        SizeTerm(row, partial(_log_subsets, n))
        for row, n in zip(np.eye(len(dyads)), dyads, strict=True)
    ]
    lattice = Lattice(term.names, range(len(dyads)), 0 * dyads, dyads, unit)
    return Property(
        [term],
        [[lattice]],
        build=partial(_choose_dyads, space, cells),
        log_size=sizes,
        size_is_exact=True,
    )


def _all_ties(population: Population, name: str, unit: float) -> Property:
    network = population.network
    return _ties_in_cells(
        named_term(population, "edges", [name]),
        np.zeros(network.n, int),
        np.array([float(network.n_dyads)]),
        unit,
    )


@PROPERTIES()
def edges(population: Population, size: int | None) -> Property:
    """The number of ties."""
    return _all_ties(population, "edges", 1.0)


@PROPERTIES()
def density(population: Population, size: int | None) -> Property:
    """The share of the pairs that are tied."""
    return _all_ties(population, "density", 1 / population.network.n_dyads)


@PROPERTIES(priority=1)
def mixing(population: Population, size: int | None) -> Property:
    """The ties between each two groups: M11, M21, M22, M31 and so on."""
    term, dyads = mixing_term(population)
    return _ties_in_cells(term, groups_of(population), dyads)


@PROPERTIES()
def triangles(population: Population, size: int | None) -> Property:
    """The number of triangles."""
    n = population.network.n
    term = replace(
        named_term(population, "triangle", ["triangles"]), maximum=n * (n - 1) * (n - 2) // 6
    )
    return _learned([term], whole=True)


def _learned(terms: Sequence[Term], whole: bool) -> Property:
    names = [name for term in terms for name in term.names]
    low, high = per_statistic(terms, "minimum"), per_statistic(terms, "maximum")
    return Property(
        terms, [[Lattice(names, range(len(names)), low, high, whole=whole)]], exists_is_exact=False
    )


def formula_property(
    population: Population, formula: Any, data: Mapping[str, Any] | None, registry: Registry
) -> Property:
    """Any terms. Some random networks show whether they are counts, and never negative."""
    network = population.network
    model = build_model(network, formula, data=data, registry=registry)
    if model.curved or model.law or any(term.offsets for term in model.terms) or not model.terms:
        raise FormulaError("a property needs statistics with fixed decays, and no offset or taper.")
    rng = np.random.default_rng(0)
    # Ties among a few vertices close triangles, and those among all reach every kind of vertex.
    pairs = np.concatenate(
        [rng.integers(min(network.n, 12), size=(30, 2)), rng.integers(network.n, size=(300, 2))]
    )
    ties = unique_dyads(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1))
    empty = count(network, model.terms, ties[:0])
    changes = np.vstack(
        [track(network, model.terms, part)[0].changes(ties)[0] for part in (ties, ties[::3].copy())]
    )
    seen = np.vstack([empty, changes])
    terms, at = [], 0
    for term in model.terms:
        own = slice(at, at + len(term.names))
        grows = (changes[:, own] >= 0).all(axis=0) & np.isinf(term.minimum)
        terms.append(replace(term, minimum=np.where(grows, empty[own], term.minimum)))
        at = own.stop
    return _learned(terms, whole=bool(np.allclose(seen, seen.round(), 0, 1e-9)))
