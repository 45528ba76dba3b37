"""Keeping a fitted model's levels when its formula is built on another population."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LevelSet:
    """An attribute's levels in order, and how many vertices have each."""

    name: str
    levels: tuple[Any, ...]
    frequencies: tuple[int, ...]


class Coding:
    """The levels that a formula reads, in the order in which it reads them."""

    def __init__(self, fitted: Sequence[LevelSet] = ()) -> None:
        self.seen: list[LevelSet] = []
        self._fitted = iter(fitted)

    def settle(self, found: LevelSet) -> LevelSet:
        """The levels to use: the fitted ones, if any, and after them those that are new."""
        fitted = next(self._fitted, None)
        if fitted is not None and fitted.name == found.name:
            known = set(fitted.levels)
            new = tuple(level for level in found.levels if level not in known)
            found = LevelSet(found.name, fitted.levels + new, fitted.frequencies + (0,) * len(new))
        self.seen.append(found)
        return found
