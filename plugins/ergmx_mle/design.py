"""The rows of a logistic regression: one for each group of like dyads, or for each move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Floats, Ints
from ergmx_core.counting import chunk_length, track
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.coverage import Coverage

# Beyond the first of these, far pairs are counted if they can be. Beyond the second, sampled.
FEW_DYADS, MAX_DYADS = 20_000, 250_000_000
_PILOT_DYADS, _PILOT_DYADS_PER_TIE = 10_000, 5
_BATCH = 2**15  # its arrays stay in the processor's cache
_MAX_DENSE_ENTRIES, _MAX_DENSE_COLUMNS = 2**21, 30
# A larger design is computed again on each pass, so that memory does not grow with the dyads.
_MAX_KEPT_ENTRIES = 2**25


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
    """Every observed free dyad, given all the others. Missing dyads are held empty.

    With a `sample` size, only about that many of the dyads without a tie are looked at.
    """

    def __init__(self, model: Model, runner: Runner, sample: float = np.inf) -> None:
        self._model, self._runner, self._sample = model, runner, sample
        self._space = model.folding.space.without(model.network.missing)
        self._kept: list[Rows] | None = None if model.live_terms else [self._cell_counts()]

    @cached_property
    def _coverage(self) -> Coverage:
        model, space = self._model, self._space
        if len(space) > FEW_DYADS and (found := Coverage.by_kind(space, model)) is not None:
            return found
        size = min(self._sample, np.inf if len(space) <= MAX_DYADS else MAX_DYADS / 2)
        if size >= len(space):
            return Coverage.whole(space)
        return Coverage.sample(space, model, size)

    @property
    def pilot_size(self) -> float | None:
        """That of a sample which gives nearly the same fit, if this design is far larger."""
        size = _PILOT_DYADS + _PILOT_DYADS_PER_TIE * len(self._model.network.ties)
        if not self._model.live_terms or len(self._space) < 4 * size or self._coverage.kinds:
            return None
        return size

    @property
    def notes(self) -> list[str]:
        """Declares any sampling."""
        if not self._model.live_terms or self._coverage.stride == 1:
            return []
        error = np.sqrt(len(self._model.network.ties) * self._coverage.stride / len(self._space))
        note = (
            f"The network has {len(self._space):,} dyads, so sums over them use all the ties and a "
            f"weighted sample of one in {self._coverage.stride:.3g} of the others. That adds an "
            f"error of roughly {error:.1g} standard errors, or more for a statistic that few dyads "
            "change."
        )
        return [note]

    def __iter__(self) -> Iterator[Rows]:
        if self._kept is not None:
            yield from self._kept
            return
        # Rows with a continuous covariate cannot be grouped, so it is known whether they will fit.
        size = len(self._coverage) * (len(self._model.names) + 2)
        distinct = any(term.classes is not None for term in self._model.live_terms)
        room = 0 if distinct and size > _MAX_KEPT_ENTRIES else _MAX_KEPT_ENTRIES
        kept: list[Rows] = []
        for rows in self._stream():
            room -= rows.changes.size + 2 * len(rows.ties)
            kept.append(rows)
            if room < 0:
                kept.clear()
            yield rows
        if room >= 0:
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
        model, done, worth_grouping = self._model, 0, True
        tracker, _ = track(model.network, model.live_terms)
        length = min(chunk_length(model.live_terms), _BATCH)
        for cell, dyads, weight in self._coverage.batches(length):
            live, tied = tracker.changes(dyads)
            ties, gaps = 1.0 * tied, 1.0 * ~tied if weight is None else weight
            if worth_grouping:
                group, example = _groups(cell, live)
                worth_grouping = len(example) < max(len(cell) / 2, 1000)
                cell, live = cell[example], live[example]
                ties, gaps = (1.0 * np.bincount(group, count) for count in (ties, gaps))
            yield Rows(self._with_folded(cell, live), ties, gaps)
            done += len(dyads)
            self._runner.report(done, len(self._coverage))

    @cached_property
    def _cell_rows(self) -> Any:
        """Dense, if there is room and the rows are not mostly zeros."""
        rows = self._model.cell_rows
        return _compact(rows) if rows.shape[1] <= _MAX_DENSE_COLUMNS else rows

    def _with_folded(self, cell: Ints, live: Floats) -> Any:
        table, columns = self._cell_rows, self._model.live_statistics
        if isinstance(table, np.ndarray):
            changes = table.take(cell, axis=0)
        elif not isinstance(changes := _compact(table[cell]), np.ndarray):
            part = sparse.csr_array(live)
            return changes + sparse.csr_array(
                (part.data, columns[part.indices], part.indptr), changes.shape
            )
        for at, column in enumerate(columns):
            changes[:, column] = live[:, at]
        return changes


def _groups(cell: Ints, live: Floats) -> tuple[Ints, Ints]:
    """Each row's number among the distinct ones, and an example of each of those."""
    group: Ints = cell.astype(np.int64)
    for column in live.T:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        group = pd.factorize(group * len(values) + codes)[0]
    example = np.empty(group.max(initial=-1) + 1, int)
    example[group] = np.arange(len(group))
    return group, example


def _compact(changes: sparse.csr_array) -> Any:
    size = changes.shape[0] * changes.shape[1]
    wide = changes.shape[1] > _MAX_DENSE_COLUMNS and size > max(10 * changes.nnz, 2**16)
    return changes if wide or size > _MAX_DENSE_ENTRIES else changes.toarray()


def _merged(parts: list[Rows]) -> list[Rows]:
    """Small dense parts as one, which saves a pass most of its overhead."""
    small = sum(np.prod(rows.changes.shape) for rows in parts) <= 8 * _BATCH
    if len(parts) < 2 or not small or any(sparse.issparse(rows.changes) for rows in parts):
        return parts
    fields = ("changes", "ties", "gaps")
    return [Rows(*(np.concatenate([getattr(rows, name) for rows in parts]) for name in fields))]
