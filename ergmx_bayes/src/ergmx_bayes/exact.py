"""Likelihoods in closed form: of independent dyads, and of independent pairs of dyads.

Like every likelihood here, each is called with a row per point, and gives the log values and, if
asked, their gradients.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_bayes.inference import Inference, Unsuitable
from ergmx_core.arrays import Floats, find_dyads
from ergmx_core.counting import chunk_length, track
from ergmx_core.dyads import DyadSet
from ergmx_core.folding import log_odds
from ergmx_mle.design import Design, DyadDesign

Likelihood = Callable[[Floats, bool], tuple[Floats, Floats | None]]

# Beyond these sizes, simulating is quicker than summing.
_MAX_ROWS, _MAX_PAIRS = 100_000, 3_000_000


@dataclass(frozen=True, eq=False)
class Regression:
    """A logistic regression's likelihood, without the rows that an infinite offset decides."""

    changes: Any
    ties: Floats
    dyads: Floats
    offset: Floats

    @classmethod
    def of(cls, design: Design, inference: Inference, max_rows: int) -> Self:
        """With more than `max_rows`, it stops early and is incomplete."""
        fixed = np.where(inference.free, 0, inference.problem.estimate.theta)
        parts, n_rows = [], 0
        for rows in design:
            offset = log_odds(rows.changes, fixed) + rows.offset
            kept = np.isfinite(offset)
            changes = sparse.csr_array(rows.changes)[kept][:, inference.free]
            parts.append((changes, rows.ties[kept], (rows.ties + rows.gaps)[kept], offset[kept]))
            if (n_rows := n_rows + int(kept.sum())) > max_rows:
                break
        blocks, *columns = zip(*parts, strict=True)
        changes = sparse.csr_array(sparse.vstack(blocks))
        crowded = changes.shape[1] < 40 or changes.nnz > 0.1 * np.prod(changes.shape)
        return cls(changes.toarray() if crowded else changes, *map(np.concatenate, columns))

    def chances(self, points: Floats) -> Floats:
        """A row for each row of the design, and a column for each point."""
        return 0.5 + 0.5 * np.tanh(0.5 * (self.changes @ points.T + self.offset[:, None]))

    def gradient(self, points: Floats) -> Floats:
        return (
            self.changes.T @ (self.ties[:, None] - self.dyads[:, None] * self.chances(points))
        ).T

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        logit = self.changes @ points.T + self.offset[:, None]
        small = np.exp(-np.abs(logit))
        value = self.ties @ logit - self.dyads @ (np.maximum(logit, 0) + np.log1p(small))
        if not gradient:
            return value, None
        chance = np.where(logit > 0, 1, small) / (1 + small)
        return value, (self.changes.T @ (self.ties[:, None] - self.dyads[:, None] * chance)).T


@dataclass(frozen=True, eq=False)
class Pairs:
    """Groups of like pairs, each of which is null, tied one way or the other, or mutual.

    Attributes:
        stats: Indexed by group, state and free parameter.
        allowed: The offsets' log weight of each state, and minus infinity if it is not allowed.
        observed: The same, for the states that agree with the data.
    """

    stats: Floats
    allowed: Floats
    observed: Floats
    count: Floats

    @classmethod
    def of(cls, inference: Inference) -> Self:
        model, network = inference.model, inference.model.network
        fixed = np.where(inference.free, 0, inference.problem.estimate.theta)
        tracker, _ = track(network, model.terms, network.ties[:0])
        every_pair = DyadSet.between(np.zeros(network.n, int), [(0, 0)], directed=False)
        tables = []
        for _, there in every_pair.chunks(chunk_length(model.terms) // 4 + 1):
            back = np.ascontiguousarray(there[:, ::-1])
            first, second = tracker.changes(there)[0], tracker.changes(back)[0]
            tracker.toggle_all(there)
            stats = np.stack([0 * first, first, second, first + tracker.changes(back)[0]], axis=1)
            tracker.toggle_all(there)
            allowed, observed = np.ones((2, len(there), 4), bool)
            for dyads, has in ((there, np.array([0, 1, 0, 1])), (back, np.array([0, 0, 1, 1]))):
                agrees = has == (find_dyads(dyads, network.ties) >= 0)[:, None]
                allowed &= agrees | model.free_dyads.contains(dyads)[:, None]
                observed &= agrees | (find_dyads(dyads, network.missing) >= 0)[:, None]
            base = log_odds(stats.reshape(-1, len(fixed)), fixed).reshape(-1, 4).clip(-1e4, 1e4)
            masked = [np.where(mask, base, -np.inf) for mask in (allowed, allowed & observed)]
            columns = np.hstack([*masked, stats[:, :, inference.free].reshape(len(there), -1)])
            tables.append(pd.DataFrame(columns).value_counts(sort=False))
            if sum(map(len, tables)) > _MAX_ROWS:
                raise Unsuitable("nearly all pairs of vertices differ")
        counts = pd.concat(tables)
        rows = counts.index.to_frame().to_numpy(float)
        return cls(
            rows[:, 8:].reshape(len(rows), 4, -1),
            rows[:, :4],
            rows[:, 4:8],
            np.array(counts, float),
        )

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        flat = self.stats.reshape(-1, points.shape[1])
        weight = (flat @ points.T).reshape(len(self.count), 4, -1)
        value, pull = np.zeros(len(points)), np.zeros_like(weight)
        for sign, base in ((1, self.observed), (-1, self.allowed)):
            log_weight = weight + base[:, :, None]
            top = log_weight.max(axis=1, keepdims=True)
            shares = np.exp(log_weight - top)
            total = shares.sum(axis=1, keepdims=True)
            value += sign * self.count @ (top + np.log(total))[:, 0]
            pull += sign * self.count[:, None, None] * shares / total
        return value, pull.reshape(len(flat), -1).T @ flat if gradient else None


def exact_likelihood(inference: Inference) -> Likelihood:
    model = inference.model
    if model.curved or model.law or not model.has_free_toggles:
        raise Unsuitable("the model is curved, tapered or constrained")
    if model.independent:
        most = _MAX_ROWS * (1 if inference.size <= 8 else 20)
        regression = Regression.of(DyadDesign(model, inference.problem.runner), inference, most)
        if len(regression.ties) > most:
            raise Unsuitable("nearly all dyads differ")
        return regression
    if not all(term.independent or term.pairwise for term in model.terms):
        raise Unsuitable("the dyads depend on each other")
    if model.network.n_dyads > 2 * _MAX_PAIRS:
        raise Unsuitable("the network is too large")
    return Pairs.of(inference)
