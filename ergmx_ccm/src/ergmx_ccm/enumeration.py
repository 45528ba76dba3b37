"""Exact draws on a few vertices, from a list of every graph."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from ergmx_ccm._gray import class_keys
from ergmx_ccm.target import Target
from ergmx_ccm.weights import multipliers
from ergmx_core.arrays import Dyads, Floats, Ints, as_dyads
from ergmx_core.counting import submodel
from ergmx_core.errors import ArgumentError, PluginError, listing

MAX_VERTICES = 7


@dataclass(frozen=True, eq=False)
class ClassList:
    """Classes with their probabilities."""

    rows: Floats
    chances: Floats

    @classmethod
    def of(cls, target: Target, rows: Floats) -> Self:
        log_density = target.log_density(rows)
        if not np.isfinite(log_density).any():
            raise ArgumentError(
                f"The law of {listing(target.names)} has no mass on any class that exists."
            )
        return cls(rows, special.softmax(log_density))

    def draw(self, wanted: int, rng: np.random.Generator) -> Floats:
        return rng.choice(self.rows, wanted, p=self.chances)


class Enumeration:
    def __init__(self, target: Target) -> None:
        n = target.network.n
        if n > MAX_VERTICES:
            raise ArgumentError(f"Every graph can be listed on at most {MAX_VERTICES} vertices.")
        self._dyads = as_dyads(np.transpose(np.triu_indices(n, 1)), directed=False)
        keys = class_keys(
            submodel(target.network, target.terms, running=True),
            self._dyads,
            multipliers(len(target.names)),
        )
        if keys is None:
            target.statistics(self._dyads)  # raises the term's own error, if that meets it
            raise PluginError(f"A term of {listing(target.names)} failed on some graph.")
        graphs = np.arange(len(keys))
        for vertex in range(n):
            own = int((self._dyads == vertex).any(axis=1) @ (1 << np.arange(len(self._dyads))))
            graphs = graphs[np.bitwise_count(graphs & own) <= target.max_degree]
        self._graphs = graphs[np.argsort(keys[graphs], kind="stable")]
        ordered = keys[self._graphs]
        self._starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        self._sizes = np.diff(self._starts, append=len(ordered))
        examples = self._ties(self._graphs[self._starts])
        self.classes = ClassList.of(target, np.array([target.statistics(x) for x in examples]))

    def _ties(self, graphs: Ints) -> list[Dyads]:
        has = (graphs[:, None] >> np.arange(len(self._dyads)) & 1).astype(bool)
        return [self._dyads[row] for row in has]

    def graphs(self, size: int, rng: np.random.Generator) -> list[Dyads]:
        chosen = rng.choice(len(self._sizes), size, p=self.classes.chances)
        return self._ties(self._graphs[self._starts[chosen] + rng.integers(self._sizes[chosen])])
