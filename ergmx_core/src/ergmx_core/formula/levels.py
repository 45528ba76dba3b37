"""The levels of a categorical attribute, and R's ways of choosing among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Ints
from ergmx_core.errors import FormulaError, blame, listing, suggestion
from ergmx_core.formula.evaluate import evaluate
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.values import (
    AsIs,
    ByFrequency,
    Formula,
    Vector,
    as_integers,
    as_vector,
    is_text,
    label_of,
)


@dataclass(frozen=True, eq=False)
class Selection:
    """The value of an argument such as ``levels``, which chooses some levels and orders them.

    If `inverted`, it chooses all the others.
    """

    value: Any
    argument: str = "levels"
    scope: Scope | None = None
    inverted: bool = False

    def choose(self, levels: Sequence[Any], counts: Ints | None = None) -> list[Any]:
        """The chosen levels. One given by value need not be among `levels`."""
        with blame(f"argument '{self.argument}'"):
            chosen = self._choose(self.value, levels, counts)
            if len(set(chosen)) < len(chosen):
                raise FormulaError("a level is chosen twice.")
            if self.inverted:
                left_out = set(chosen)
                return [level for level in levels if level not in left_out]
            return chosen

    def _choose(self, value: Any, levels: Sequence[Any], counts: Ints | None) -> list[Any]:
        if isinstance(value, Formula):
            own = {".levels": as_vector(levels)}
            value = evaluate(value.right, self.scope.with_variables(own) if self.scope else own)
        elif callable(value):
            value = value(list(levels))
        if value is None:
            return list(levels)
        if isinstance(value, ByFrequency):
            return [levels[at] for at in _by_frequency(value, counts)]
        vector = as_vector(value.value if isinstance(value, AsIs) else value).ravel("F")
        if pd.isna(vector).any():
            raise FormulaError("NA chooses no level.")
        if isinstance(value, AsIs) or is_text(vector):
            return self._by_value(vector.tolist(), levels)
        return [levels[at] for at in _positions(vector, levels)]

    def _by_value(self, wanted: list[Any], levels: Sequence[Any]) -> list[Any]:
        by_label = {label_of(level): level for level in levels}
        known = {**by_label, **{level: level for level in levels}}
        chosen = [known.get(item, by_label.get(label_of(item), item)) for item in wanted]
        for label in (label_of(item) for item in chosen if item not in known):
            if self.scope:
                self.scope.objections.append(
                    f"the level '{label}' does not occur, so its effect cannot be estimated. "
                    + suggestion(label, by_label)
                )
        return chosen


def _by_frequency(rule: ByFrequency, counts: Ints | None) -> Ints:
    if counts is None:
        raise FormulaError("LARGEST and SMALLEST apply only to the levels of an attribute.")
    rising = np.argsort(counts, kind="stable")  # as in R, the later of two equal levels is larger
    picked = np.sort((rising[::-1] if rule.largest else rising)[: rule.count])
    return np.setdiff1d(np.arange(len(counts)), picked) if rule.negated else picked


def _positions(vector: Vector, levels: Sequence[Any]) -> Ints:
    """R's indexing: a recycled mask, positions from 1, or negative positions to leave out."""
    if vector.dtype == bool and len(vector):
        if len(vector) > max(len(levels), 1):
            raise FormulaError(f"the mask has {len(vector)} entries for {len(levels)} levels.")
        return np.flatnonzero(np.resize(vector, len(levels)))
    positions = as_integers(vector)
    if (np.abs(positions) > max(len(levels), 1)).any() or (positions > len(levels)).any():
        numbers = ", ".join(map(str, np.abs(positions[:6])))
        raise FormulaError(
            f"bare numbers are positions, from 1 to {len(levels)}, among the levels "
            f"{listing(map(label_of, levels), limit=8)}. To give the levels to keep by value, "
            f"write them as in I(c({numbers}))."
        )
    if (positions >= 0).all():
        return positions[positions > 0] - 1
    if (positions > 0).any():
        raise FormulaError("positions to keep and negative ones to leave out cannot be mixed.")
    return np.setdiff1d(np.arange(len(levels)), -positions - 1)


@dataclass(frozen=True, eq=False)
class Categories:
    """
    Attributes:
        codes: Each vertex's position among the levels, or -1 if its level is left out.
        frequencies: What LARGEST and SMALLEST go by: each level's vertices in the fitted network.
    """

    name: str
    levels: tuple[Any, ...]
    codes: Ints
    frequencies: Ints | None = None

    @property
    def labels(self) -> list[str]:
        return [label_of(level) for level in self.levels]

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def select(self, selection: Selection | None) -> "Categories":
        if selection is None:
            return self
        sizes = self.counts if self.frequencies is None else self.frequencies
        chosen = selection.choose(self.levels, sizes)
        position = {level: at for at, level in enumerate(chosen)}
        recoded = np.array([position.get(level, -1) for level in self.levels] + [-1], np.int32)
        return Categories(self.name, tuple(chosen), recoded[self.codes])
