"""A likelihood from one pool of networks, simulated at many parameters.

This is MBAR (Shirts and Chodera 2008), or Geyer's reverse logistic regression. It assumes no shape,
but the pool must cover the posterior, which takes exponentially more networks with each parameter.
"""

import numpy as np

from ergmx_core.arrays import Floats, Ints, Mask

MAX_PARAMETERS = 8

_GROUPS = 8  # left out in turn, to measure the noise
_WEAK_SPOTS = 8
_BLOCK = 2**19


def _softmax(log_weight: Floats) -> tuple[Floats, Floats]:
    """Each row's shares, written over it, and the log of its sum."""
    top = log_weight.max(axis=1, keepdims=True)
    log_weight -= top
    shares = np.exp(np.maximum(log_weight, -80, out=log_weight), out=log_weight)
    total = shares.sum(axis=1, keepdims=True)
    shares /= total
    return shares, (top + np.log(total))[:, 0]


class Pool:
    """Estimates the log normalising constant, up to a constant, at any point."""

    def __init__(self, size: int) -> None:
        self.points: Floats = np.empty((0, size))
        self._energies: Floats = np.empty(0)
        self._samples: list[Floats] = []

    def add(self, points: Floats, sample: Floats) -> None:
        guess = (
            self(points, False)[0]
            if self._samples
            else (points - points.mean(axis=0)) @ sample.mean(axis=(0, 1)) / 2
        )
        self.points, self._energies = (
            np.concatenate([self.points, points]),
            np.append(self._energies, guess),
        )
        self._samples.append(sample)
        drawn = np.concatenate(self._samples)
        self.stats, row = np.unique(
            drawn.reshape(-1, drawn.shape[2]).round(8), axis=0, return_inverse=True
        )
        self._rows: Ints = row.reshape(drawn.shape[:2])
        self._energies, self.log_weight = self._solve(np.ones(len(drawn), bool))

    def _solve(self, used: Mask) -> tuple[Floats, Floats]:
        """The used points' log constants, by Newton's method, and each network's log weight."""
        count = (
            np.bincount(self._rows[used].ravel(), minlength=len(self.stats)) / self._rows.shape[1]
        )
        products, energies = self.stats @ self.points[used].T, self._energies[used]

        def evaluate(energies: Floats) -> tuple[float, Floats, Floats]:
            shares, log_mixture = _softmax(products - energies)
            return count @ log_mixture + energies.sum(), shares, log_mixture

        loss, shares, log_mixture = evaluate(energies)
        for _ in range(60):
            claimed = count @ shares
            if np.abs(claimed - 1).max() < 1e-3:
                break
            curvature = np.diag(claimed + 1e-6) - shares.T @ (shares * count[:, None])
            newton = np.linalg.solve(curvature, claimed - 1)
            # Far from the solution, the plain fixed-point step is the surer one.
            for step in (newton, newton / 4, np.log(claimed + 1e-300)):
                trial = evaluate(energies + step)
                if trial[0] <= loss:
                    break
            energies, (loss, shares, log_mixture) = energies + step, trial
        with np.errstate(divide="ignore"):
            return energies, np.log(count) - log_mixture

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        shares, value = _softmax(points @ self.stats.T + self.log_weight)
        return value, shares @ self.stats if gradient else None

    def _in_blocks(self, points: Floats) -> list[Floats]:
        parts = np.array_split(points, len(points) * len(self.stats) // _BLOCK + 1)
        return [part for part in parts if len(part)]

    def coverage(self, points: Floats) -> Floats:
        """How many of the pool's networks each point's estimate rests on."""
        copies = np.bincount(self._rows.ravel())
        shares = (_softmax(x @ self.stats.T + self.log_weight)[0] for x in self._in_blocks(points))
        return np.concatenate([1 / (x**2 @ (1 / copies)) for x in shares])

    def jackknife(self, points: Floats) -> Floats:
        """The change in each point's estimate, a column for each group of runs that is left out."""
        group = np.arange(len(self.points)) % _GROUPS
        ratios = np.transpose(
            [self._solve(group != k)[1] - self.log_weight for k in range(_GROUPS)]
        )
        ratios = np.exp(ratios - ratios.max(axis=0))
        shares = (_softmax(x @ self.stats.T + self.log_weight)[0] for x in self._in_blocks(points))
        return np.log(np.concatenate([x @ ratios for x in shares]) + 1e-300)


class Pooled:
    """The `Learner`: a pool of whole networks, and one of imputations if dyads are missing."""

    name = "pooled"
    rounds: tuple[int, ...] = (24, 24, 32, 32, 48, 48, 64, 64)
    least_rounds = 3
    n_draws = 32

    def __init__(self, size: int, n_sides: int) -> None:
        self._pools = [Pool(size) for _ in range(n_sides)]

    def __call__(self, points: Floats, gradient: bool) -> tuple[Floats, Floats | None]:
        value, slope = self._pools[0](points, gradient)
        given, pull = self._pools[1](points, gradient) if self._pools[1:] else (0, 0)
        return given - value, None if slope is None or pull is None else pull - slope

    def weak_spots(self, points: Floats) -> Floats:
        distinct = np.unique(points, axis=0)
        coverage = np.min([pool.coverage(distinct) for pool in self._pools], axis=0)
        return distinct[np.argsort(coverage)[: 2 * _WEAK_SPOTS : 2]]

    def learn(self, points: Floats, samples: list[Floats]) -> None:
        for pool, sample in zip(self._pools, samples, strict=True):
            pool.add(points, sample)

    def mean_variance(self, points: Floats) -> Floats:
        changes = [pool.jackknife(points) for pool in self._pools]
        shares, _ = _softmax((sum(changes[1:]) - changes[0]).T.copy())
        return (_GROUPS - 1) * (shares @ points).var(axis=0)
