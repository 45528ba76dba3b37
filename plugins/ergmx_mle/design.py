"""The rows of a logistic regression: one for each group of like dyads, or for each move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Floats, Ints, Mask
from ergmx_core.counting import chunk_length, track
from ergmx_core.model import Model
from ergmx_core.runner import Runner

_MAX_DENSE_ENTRIES = 2**21
# A larger design is computed again on each pass, so that memory does not grow with the dyads.
_MAX_KEPT_ENTRIES = 2**23


@dataclass(frozen=True, eq=False)
class Rows:
    """
    Attributes:
        changes: A dense or sparse matrix of change statistics, with a column per statistic.
        ties: How many of each row's dyads are ties.
        gaps: How many are not.
        offset: Added to each row's log odds.
    """

    changes: Any
    ties: Floats
    gaps: Floats
    offset: Floats | float = 0.0


Design = Iterable[Rows]


class DyadDesign:
    """Every observed free dyad, given all the others. Missing dyads are held empty."""

    def __init__(self, model: Model, runner: Runner) -> None:
        self._model, self._runner = model, runner
        self._space = model.folding.space.without(model.network.missing)
        self._kept: list[Rows] | None = None if model.live_terms else [self._cell_counts()]

    def __iter__(self) -> Iterator[Rows]:
        if self._kept is not None:
            yield from self._kept
            return
        kept: list[Rows] = []
        size = 0
        for rows in self._stream():
            size += rows.changes.size + 2 * len(rows.ties)
            kept = [*kept, rows] if size <= _MAX_KEPT_ENTRIES else []
            yield rows
        if size <= _MAX_KEPT_ENTRIES:
            self._kept = _merged(kept)

    def _cell_counts(self) -> Rows:
        space, ties = self._space, self._model.network.ties
        n_cells = len(space.cells)
        tied = np.bincount(space.cell_of(ties[space.contains(ties)]), minlength=n_cells)
        dyads = space.cell_sizes - np.bincount(space.cell_of(space.excluded), minlength=n_cells)
        seen = dyads > 0
        return Rows(
            _compact(self._model.cell_rows[seen]), 1.0 * tied[seen], 1.0 * (dyads - tied)[seen]
        )

    def _stream(self) -> Iterator[Rows]:
        model, done = self._model, 0
        tracker, _ = track(model.network, model.live_terms)
        for cell, dyads in self._space.chunks(chunk_length(model.live_terms)):
            live, tied = tracker.changes(dyads)
            yield self._grouped(cell, live, tied)
            done += len(dyads)
            self._runner.report(done, len(self._space))

    def _grouped(self, cell: Ints, live: Floats, tied: Mask) -> Rows:
        group = cell.astype(np.int64)
        for column in live.T:
            codes, values = pd.factorize(column, use_na_sentinel=False)
            group = pd.factorize(group * len(values) + codes)[0]
        dyads = np.bincount(group)
        example = np.empty(len(dyads), int)
        example[group] = np.arange(len(group))
        ties = np.bincount(group[tied], minlength=len(dyads))
        changes = _compact(self._model.cell_rows[cell[example]])
        columns = self._model.live_statistics
        if not isinstance(changes, np.ndarray):
            part = sparse.csr_array(live[example])
            changes += sparse.csr_array(
                (part.data, columns[part.indices], part.indptr), changes.shape
            )
        else:
            changes[:, columns] = live[example]
        return Rows(changes, 1.0 * ties, 1.0 * (dyads - ties))


def _compact(changes: sparse.csr_array) -> Any:
    return changes.toarray() if np.prod(changes.shape) <= _MAX_DENSE_ENTRIES else changes


def _merged(parts: list[Rows]) -> list[Rows]:
    """Small dense parts as one, which saves a pass most of its overhead."""
    small = sum(np.prod(rows.changes.shape) for rows in parts) <= _MAX_DENSE_ENTRIES
    if len(parts) < 2 or not small:
        return parts
    fields = ("changes", "ties", "gaps")
    return [Rows(*(np.concatenate([getattr(rows, name) for rows in parts]) for name in fields))]
