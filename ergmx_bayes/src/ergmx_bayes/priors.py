"""Priors on the parameters that are not offsets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.checks import named_vector
from ergmx_core.errors import ArgumentError, ArgumentTypeError, listing

DEFAULT_SD = 10.0


class Prior(Protocol):
    """Its methods take and give a row for each point."""

    @property
    def description(self) -> str: ...

    @property
    def normal(self) -> "Normal":
        """A normal law of about the same place and width, for finding a start."""

    def log_density(self, points: Floats) -> Floats: ...

    def gradient(self, points: Floats) -> Floats: ...

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Normal:
    mean: Floats
    covariance: Floats

    @cached_property
    def _root(self) -> Floats:
        return np.linalg.cholesky(self.covariance)

    @cached_property
    def precision(self) -> Floats:
        whiten = np.linalg.inv(self._root)
        return whiten.T @ whiten

    @property
    def normal(self) -> "Normal":
        return self

    @property
    def description(self) -> str:
        mean, sd = (
            f"{x[0]:g}" if np.ptp(x) == 0 else f"({listing(map('{:g}'.format, x), 30)})"
            for x in (self.mean, np.sqrt(self.covariance.diagonal()))
        )
        correlated = bool(np.count_nonzero(self.covariance) > len(self.mean))
        return f"normal with mean {mean} and standard deviation {sd}" + ", correlated" * correlated

    def log_density(self, points: Floats) -> Floats:
        constant = np.log(self._root.diagonal() * math.sqrt(2 * math.pi)).sum()
        return 0.5 * (self.gradient(points) * (points - self.mean)).sum(axis=1) - constant

    def gradient(self, points: Floats) -> Floats:
        return (self.mean - points) @ self.precision

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.mean + rng.normal(size=(count, len(self.mean))) @ self._root.T


@dataclass(frozen=True, eq=False)
class Laws:
    """Frozen laws of scipy.stats. Each covers some columns, one by one or, if `joint`, together."""

    parts: Sequence[tuple[Any, list[int]]]
    joint: bool = False

    @property
    def description(self) -> str:
        return listing((_name(law) for law, _ in self.parts), 30)

    @cached_property
    def normal(self) -> Normal:
        low, middle, high = np.quantile(
            self.draw(2000, np.random.default_rng(0)), [0.16, 0.5, 0.84], axis=0
        )
        return Normal(middle, np.diag((high - low) ** 2 / 4))

    def _terms(self, points: Floats) -> Floats:
        terms = np.empty_like(points)
        for law, columns in self.parts:
            terms[:, columns] = law.logpdf(points[:, columns])
        return terms

    def log_density(self, points: Floats) -> Floats:
        if self.joint:
            return np.reshape(self.parts[0][0].logpdf(points), len(points))
        return self._terms(points).sum(axis=1)

    def gradient(self, points: Floats) -> Floats:
        step = 1e-5 * np.sqrt(self.normal.covariance.diagonal())
        with np.errstate(invalid="ignore"):
            if self.joint:
                nudges = np.diag(step)
                rises = np.transpose(
                    [self.log_density(points + h) - self.log_density(points - h) for h in nudges]
                )
            else:
                rises = self._terms(points + step) - self._terms(points - step)
        return np.nan_to_num(rises / (2 * step), posinf=0, neginf=0)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        points = np.empty((count, sum(len(columns) for _, columns in self.parts)))
        for law, columns in self.parts:
            size = count if self.joint else (count, len(columns))
            points[:, columns] = law.rvs(size=size, random_state=rng).reshape(count, len(columns))
        return points


def _name(law: Any) -> str:
    if not hasattr(law, "dist"):
        return type(law).__name__.removesuffix("_frozen")
    given = [*map(str, law.args), *(f"{key}={value}" for key, value in law.kwds.items())]
    return f"{law.dist.name}({', '.join(given)})"


def read_prior(names: list[str], mean: Any, sd: Any, covariance: Any, law: Any) -> Prior:
    """From the arguments of `bergm`."""
    if sum(x is not None for x in (sd, covariance, law)) > 1 or (law is not None and np.any(mean)):
        raise ArgumentError("Give prior_mean with prior_sd or with prior_cov, or else prior alone.")
    if law is not None:
        return _read_laws(law, names)
    centre = _each("prior_mean", 0 if mean is None else mean, names)
    if covariance is not None:
        return Normal(centre, _read_covariance(covariance, names))
    deviation = _each("prior_sd", DEFAULT_SD if sd is None else sd, names)
    if (deviation < 1e-100).any():
        raise ArgumentError("prior_sd must be positive. To fix a coefficient, use offset().")
    return Normal(centre, np.diag(deviation**2))


def _each(argument: str, values: Any, names: list[str]) -> Floats:
    vector = named_vector(argument, [values] * len(names) if np.isscalar(values) else values, names)
    if not (np.abs(vector) < 1e100).all():
        raise ArgumentError(f"{argument} must be finite, since the prior must be proper.")
    return vector


def _read_covariance(given: Any, names: list[str]) -> Floats:
    if isinstance(given, pd.DataFrame) and not isinstance(given.index, pd.RangeIndex):
        given = given.reindex(index=names, columns=names)
    try:
        matrix = np.array(given, float)
        sound = matrix.shape == (len(names),) * 2 and np.isfinite(matrix).all()
        if sound and np.allclose(matrix, matrix.T) and np.linalg.cholesky(matrix).size:
            return matrix
    except (TypeError, ValueError):  # LinAlgError is one
        pass
    raise ArgumentError(
        f"prior_cov must be a symmetric, positive definite matrix with a row and a column for each "
        f"of {listing(names, 12)}. For independent priors, give prior_sd."
    )


def _read_laws(given: Any, names: list[str]) -> Laws:
    if isinstance(given, Mapping):
        order = named_vector("prior", {key: at for at, key in enumerate(given)}, names)
        given = [list(given.values())[int(at)] for at in order]
    everything = list(range(len(names)))
    if not isinstance(given, list | tuple):
        prior = Laws([(given, everything)], joint=not hasattr(given, "ppf"))
    elif len(given) == len(names):
        prior = Laws([(law, [at]) for at, law in enumerate(given)])
    else:
        raise ArgumentError(
            f"prior has {len(given)} laws, but needs one for each of {listing(names, 12)}."
        )
    try:
        if np.isfinite(prior.log_density(prior.normal.mean[None])).shape == (1,):
            np.linalg.cholesky(prior.normal.covariance)
    except (AttributeError, TypeError, ValueError) as error:
        raise ArgumentTypeError(
            "prior must be a continuous law of scipy.stats, such as stats.t(4, scale=5), a list or "
            f"dict of them, or a multivariate one in {len(names)} dimensions ({error})."
        ) from None
    return prior
