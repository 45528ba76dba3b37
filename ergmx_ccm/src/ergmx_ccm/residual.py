"""Learning what is unknown of the classes' sizes, from how a chain differs from its target.

A logistic regression that tells the two samples apart estimates the log of their ratio (Gutmann and
Hyvarinen 2012), which is what the chain's log weight lacks. Its features are each statistic and its
square, and where the samples plainly differ in them, bends and products of two.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from ergmx_ccm.weights import Weights
from ergmx_core.arrays import Floats
from ergmx_core.chains import Draws

_FAR = 1.5  # standard deviations; from further off, only slopes are learned
_MAX_SLOPE = 3.0
_BENDS = (0.03, 0.15, 0.35, 0.5, 0.65, 0.85, 0.97)
_PLAIN = 3.0  # standard errors
_BATCHES = 8  # per chain
_MAX_ROWS, _MAX_EXTRA_FEATURES = 10_000, 200
_RIDGE = 0.002


@dataclass
class _Margin:
    """A function of one statistic's standard score. It is flat beyond where it was learned."""

    slope: float
    square: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    kinks: list[tuple[float, float]] = field(default_factory=list)

    def __call__(self, scores: Floats) -> Floats:
        z = np.clip(scores, self.low, self.high)
        bends = sum(amount * np.abs(z - knot) for knot, amount in self.kinks)
        return self.slope * z + self.square * z**2 + bends


class Residual:
    def __init__(self, reference: Floats) -> None:
        self.centre, spread = reference.mean(axis=0), reference.std(axis=0)
        self.columns = np.flatnonzero(spread > 1e-9 * (1 + np.abs(self.centre)))
        # A count that is nearly always 0 has no meaningful standard scores.
        whole = (reference == reference.round()).all(axis=0)
        self.scale = np.maximum(spread, 0.3 * whole)[self.columns]
        self.target = self._scores(reference)
        self.range = np.quantile(self.target, [0.001, 0.999], axis=0)
        self.bends = [
            (at, knot)
            for at, column in enumerate(self.target.T)
            for knot in np.unique(np.quantile(column, _BENDS, method="lower")).tolist()
            if column.min() < knot < column.max()
        ]
        self._chosen_bends: set[int] = set()
        self._chosen_pairs: set[tuple[int, int]] = set()

    def _scores(self, rows: Floats) -> Floats:
        return (rows - self.centre)[..., self.columns] / self.scale

    def _bent(self, scores: Floats, chosen: list[int]) -> Floats:
        at, knots = np.reshape([self.bends[k] for k in chosen], (-1, 2)).T
        return np.abs(scores[..., at.astype(int)] - knots)

    def improved(self, weights: Weights, draws: Draws) -> Weights:
        if not len(self.columns):  # the target is a single class
            return weights
        scores = self._scores(draws.stats)
        chain = scores.reshape(-1, len(self.columns))
        if np.abs(chain.mean(axis=0)).max(initial=0) > _FAR:
            return self._tilted(weights, chain)
        self._choose_features(scores)
        bends, size = sorted(self._chosen_bends), len(self.columns)
        first, second = np.reshape(sorted(self._chosen_pairs), (-1, 2)).astype(int).T

        def features(z: Floats) -> Floats:
            inner = np.clip(z, *self.range)
            return np.hstack(
                [inner, inner**2, z[:, first] * z[:, second], self._bent(inner, bends)]
            )

        own = features(chain[:: len(chain) // _MAX_ROWS + 1])
        found = _log_ratio(features(self.target), own, draws.effective_size)
        slopes, squares, products, kinks = np.split(found, np.cumsum([size, size, len(first)]))
        margins = [_Margin(slopes[at], squares[at], *self.range[:, at]) for at in range(size)]
        for (at, knot), amount in zip((self.bends[k] for k in bends), kinks, strict=True):
            margins[at].kinks.append((knot, amount))
        form = np.zeros((size, size))
        form[first, second] = form[second, first] = products
        return self._plus(weights, margins, form)

    def _tilted(self, weights: Weights, chain: Floats) -> Weights:
        spread = np.atleast_2d(np.cov(chain.T) + np.cov(self.target.T)) / 2 + 0.01 * np.eye(
            chain.shape[1]
        )
        slopes = -np.linalg.solve(spread, chain.mean(axis=0))
        slopes *= min(1, _MAX_SLOPE / np.sqrt(slopes @ spread @ slopes))
        return self._plus(weights, [_Margin(slope) for slope in slopes], np.zeros_like(spread))

    def _choose_features(self, scores: Floats) -> None:
        """Add the bends and products in which the chain plainly differs, judged by batch means."""
        length = scores.shape[1] // _BATCHES
        batches = scores[:, : length * _BATCHES].reshape(-1, length, scores.shape[2])
        every, count = list(range(len(self.bends))), len(self.target)
        bends = _surprise(
            self._bent(batches, every).mean(axis=1),
            self._bent(self.target, every).mean(axis=0),
            count,
        )
        centred = batches - batches.mean(axis=(0, 1))
        pairs = _surprise(
            centred.swapaxes(1, 2) @ centred / length, self.target.T @ self.target / count, count
        )
        candidates = [(z, 0, k, k) for k, z in enumerate(bends.tolist())]
        candidates += [
            (pairs[a, b], 1, a, b) for a, b in np.argwhere(np.triu(pairs, 1) > _PLAIN).tolist()
        ]
        for surprise, is_pair, first, second in sorted(candidates, reverse=True):
            if (
                surprise > _PLAIN
                and len(self._chosen_bends) + len(self._chosen_pairs) < _MAX_EXTRA_FEATURES
            ):
                if is_pair:
                    self._chosen_pairs.add((first, second))
                else:
                    self._chosen_bends.add(first)

    def _plus(self, weights: Weights, margins: list[_Margin], form: Floats) -> Weights:
        tables = list(weights.tables)
        for column, scale, margin in zip(self.columns.tolist(), self.scale, margins, strict=True):
            tables[column] = tables[column] + margin(
                (weights.grids[column] - self.centre[column]) / scale
            )
        curvature = weights.curvature.copy()
        curvature[np.ix_(self.columns, self.columns)] += form / np.outer(self.scale, self.scale)
        return replace(weights, tables=tables, curvature=curvature)


def _surprise(batches: Floats, wanted: Floats, n_wanted: int) -> Floats:
    error = np.sqrt(batches.var(axis=0, ddof=1) / len(batches) + 1 / n_wanted)
    return np.abs(batches.mean(axis=0) - wanted) / error


def _log_ratio(wanted: Floats, own: Floats, worth: float) -> Floats:
    """The coefficients of the log of the first sample's density over the second's."""
    rows = np.vstack([wanted, own])
    label = np.arange(len(rows)) < len(wanted)
    weight = np.where(label, 0.5 / len(wanted), 0.5 / len(own))
    rows = np.column_stack([rows - weight @ rows, np.ones(len(rows))])
    # The ridge bounds the step if the samples do not meet, or if the chain is `worth` few draws.
    gram = rows.T @ (rows * weight[:, None])
    ridge = _RIDGE * gram + np.eye(len(gram)) / worth
    coefficients = np.zeros(len(gram))
    for _ in range(12):
        chance = special.expit(rows @ coefficients)
        gradient = rows.T @ (weight * (label - chance)) - ridge @ coefficients
        step = np.linalg.solve(
            rows.T @ (rows * (weight * chance * (1 - chance))[:, None]) + ridge, gradient
        )
        coefficients += step / max(1, np.sqrt(step @ gram @ step) / 2)
        if step @ gradient < 1e-6:
            break
    return coefficients[:-1]
