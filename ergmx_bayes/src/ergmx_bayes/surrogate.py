"""A likelihood with the pseudo-likelihood's shape, stretched until it matches simulations.

The surrogate is PL(a + W theta). Simulations give the true score at their parameters, and `a` and
`W` are fitted to those by Gauss-Newton steps. Each residual is weighted by the information at its
own parameters, which keeps in place the soft wall that a statistic at its bound makes.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from ergmx_bayes.exact import Regression
from ergmx_bayes.explorer import Student
from ergmx_bayes.inference import Unsuitable
from ergmx_core.arrays import Floats

_MAX_ROWS = 3000
_STEPS = 4
_MAX_SHIFT_STEP, _MAX_STRETCH_STEP = 2.0, 0.3
# A residual this many times the median means that the posterior touches a phase transition.
_OUTLIER = 1000


def thinned(regression: Regression, point: Floats, rng: np.random.Generator) -> Regression:
    """A weighted sample of the rows, which favours those that inform most. It keeps the shape."""
    changes = sparse.csr_array(regression.changes).toarray()
    chance = regression.chances(point[None])[:, 0]
    worth = regression.ties + regression.dyads * chance * (1 - chance)
    # A statistic that few rows have would otherwise be lost.
    rarity = ((changes != 0) / np.maximum(np.count_nonzero(changes, axis=0), 1)).max(axis=1)
    keep = np.minimum(_MAX_ROWS * worth / worth.sum() + 30 * rarity + (len(worth) <= _MAX_ROWS), 1)
    kept = rng.random(len(keep)) < keep
    weight = 1 / keep[kept]
    return Regression(
        changes[kept],
        regression.ties[kept] * weight,
        regression.dyads[kept] * weight,
        regression.offset[kept],
    )


class Surrogate:
    """The `Learner`. It starts as the regression, with `pseudo_mode` moved onto the guess."""

    name = "surrogate"
    rounds: tuple[int, ...] = (100, 150, 300, 1200, 1200, 1600)
    least_rounds = 4
    n_draws = 3

    def __init__(self, regression: Regression, pseudo_mode: Floats, guess: Student) -> None:
        self._regression, self._centre, self._image = regression, guess.mean, pseudo_mode
        self._stretch = np.eye(len(pseudo_mode))
        self._guess = guess
        self._earlier: tuple[Floats, Floats] | None = None

    def _mapped(self, points: Floats) -> Floats:
        return self._image + (points - self._centre) @ self._stretch.T

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        value, slope = self._regression(self._mapped(points), gradient)
        return value, None if slope is None else slope @ self._stretch

    def weak_spots(self, points: Floats) -> Floats:
        return points[:0]

    def learn(self, points: Floats, samples: list[Floats]) -> None:
        scores = sum(sample.mean(axis=1) for sample in samples[1:]) - samples[0].mean(axis=1)
        self._guess = self._guess.refitted(points, worth=len(points))
        latest = points, scores
        if self._earlier:
            points, scores = (
                np.concatenate(pair) for pair in zip(self._earlier, latest, strict=True)
            )
        self._earlier = latest
        self._image, self._centre = self._mapped(self._guess.mean), self._guess.mean
        for _ in range(_STEPS):
            sizes = self._step(points, scores)
        self._residuals, self._outlying = (
            scores - self(points, True)[1],
            sizes.max() / np.median(sizes),
        )

    def _step(self, points: Floats, scores: Floats) -> Floats:
        """One step, in coordinates that whiten the posterior. Returns the squared residuals."""
        root, (count, size) = self._guess.root, points.shape
        whiten = np.linalg.inv(root)
        white = replace(self._regression, changes=self._regression.changes @ root)
        z, stretch, mapped = (
            (points - self._centre) @ whiten.T,
            whiten @ self._stretch @ root,
            self._mapped(points),
        )
        pull, chance = self._regression.gradient(mapped) @ root, self._regression.chances(mapped)
        information = np.array(
            [white.changes.T * (white.dyads * p * (1 - p)) @ white.changes for p in chance.T]
        )
        response = stretch.T @ information
        weigh = np.linalg.inv(np.linalg.cholesky(response @ stretch + np.eye(size) / 2))
        residual = _each(weigh, scores @ root - pull @ stretch)
        # Rotations are barely identified, so the stretch is damped.
        damping, response = np.sqrt(10 + 0.1 * count), weigh @ response

        def forward(change: Floats) -> Floats:
            shift, twist = change[:size], change[size:].reshape(size, size)
            moved = _each(weigh, pull @ twist) - _each(response, shift + z @ twist.T)
            return np.append(moved, damping * twist)

        def backward(values: Floats) -> Floats:
            moved, damped = values[: count * size].reshape(count, size), values[count * size :]
            direct, through = (_each(x.swapaxes(1, 2), moved) for x in (weigh, response))
            return np.append(
                -through.sum(axis=0), (pull.T @ direct - through.T @ z).ravel() + damping * damped
            )

        jacobian = LinearOperator(
            ((count + size) * size, (size + 1) * size), forward, backward, dtype=float
        )
        change = lsqr(jacobian, np.append(residual, np.zeros(size**2)), iter_lim=40, atol=1e-3)[0]
        shift, twist = change[:size], change[size:].reshape(size, size)
        excess = max(
            np.linalg.norm(shift) / _MAX_SHIFT_STEP, np.linalg.norm(twist, 2) / _MAX_STRETCH_STEP, 1
        )
        self._image = self._image + root @ shift / excess
        self._stretch = root @ (stretch + twist / excess) @ whiten
        return (residual**2).sum(axis=1)

    def mean_variance(self, points: Floats) -> Floats:
        if self._outlying > _OUTLIER:
            raise Unsuitable("the posterior touches a phase transition")
        return (self._residuals @ np.atleast_2d(np.cov(points.T))).var(axis=0) / len(
            self._residuals
        )


def _each(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[:, :, None])[:, :, 0]
