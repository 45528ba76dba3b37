"""The laws that ``prob_distr`` names, and those of scipy.stats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from ergmx_ccm.gaussian import Gaussian
from ergmx_ccm.independent import Independent, Table, span
from ergmx_ccm.interfaces import Lattice, Law
from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, listing
from ergmx_terms.declare import Catalog

LAWS = Catalog()


def _numbers(what: str, given: Any, shape: tuple[int, ...], least: float = -np.inf) -> Floats:
    try:
        values = np.array(given, float)
    except (TypeError, ValueError):
        raise ArgumentError(f"{what} must be numbers, not {given!r:.60}.") from None
    if values.shape != shape and not values.size == np.prod(shape) == 1:
        found, wanted = (" by ".join(map(str, x)) or "1" for x in (values.shape, shape))
        raise ArgumentError(f"{what} has {found} values, but needs {wanted}.")
    if not (np.abs(values) < 1e100).all() or (values < least).any():
        limit = {0: " and not negative", -np.inf: ""}.get(least, " and positive")
        raise ArgumentError(f"{what} must be finite{limit}.")
    return values.reshape(shape)


def _each(what: str, given: Any, lattice: Lattice, least: float = -np.inf) -> Floats:
    return _numbers(f"{what}, for {listing(lattice.names)},", given, (len(lattice.names),), least)


def _tables(lattice: Lattice, laws: list[Any]) -> Independent:
    """A number among the laws stands for that value for certain."""
    return Independent(
        [
            (Table.fixed if np.isscalar(law) else Table.of)(law, lattice, at)
            for at, law in enumerate(laws)
        ]
    )


@LAWS()
def poisson(lattice: Lattice, mean: Any) -> Law:
    """Independent Poisson counts, with a mean for each statistic."""
    return _tables(
        lattice, [stats.poisson(x) if x else 0.0 for x in _each("the mean", mean, lattice, 0)]
    )


@LAWS()
def uniform(lattice: Lattice, ignored: Any = None) -> Law:
    """Every value that a statistic can take is equally likely."""
    ranges = map(span, lattice.low, lattice.high, lattice.names)
    return Independent([Table.listed(values, np.ones(len(values))) for values in ranges])


@LAWS(name="np", aliases=["NP"])
def nonparametric(lattice: Lattice, probabilities: Any) -> Law:
    """The probability of each value of one statistic, from its smallest to its largest."""
    name, low, high = lattice.names[0], lattice.low[0], lattice.high[0]
    if len(lattice.names) > 1 or not (lattice.whole and np.isfinite(low)):
        raise ArgumentError("np serves a single statistic that is a count.")
    high = high if np.isfinite(high) else low + np.size(probabilities) - 1
    what = f"the list of probabilities, one for each value of {name} from {low:g} to {high:g},"
    chances = _numbers(what, probabilities, (int(high - low) + 1,), 0)
    if abs(chances.sum() - 1) > 0.02:
        raise ArgumentError(f"the probabilities add up to {chances.sum():g}. Divide them by that.")
    return Independent([Table.listed(span(low, high, name), chances)])


@LAWS()
def normal(lattice: Lattice, mean: Any, variance: Any) -> Law:
    """Independent normal densities, with a mean and a variance for each statistic."""
    means, variances = _each("the mean", mean, lattice), _each("the variance", variance, lattice, 0)
    if lattice.rules:
        return mvn(lattice, means, np.diag(variances))
    return _tables(
        lattice, [stats.norm(x, v**0.5) if v else x for x, v in zip(means, variances, strict=True)]
    )


@LAWS()
def beta(lattice: Lattice, a: Any, b: Any) -> Law:
    """The beta density, for a statistic from 0 to 1."""
    if (lattice.high * lattice.unit > 1 + 1e-9).any():
        raise ArgumentError(
            f"beta is for a share, such as density, and not for {lattice.names[0]}."
        )
    shapes = zip(_each("a", a, lattice, 1e-100), _each("b", b, lattice, 1e-100), strict=True)
    return _tables(lattice, [stats.beta(*pair) for pair in shapes])


@LAWS()
def mvn(lattice: Lattice, mean: Any, covariance: Any) -> Law:
    """The multivariate normal density."""
    centre = _each("the mean", mean, lattice)
    spread = _numbers("the covariance", covariance, (len(centre),) * 2)
    return Gaussian.of(lattice, centre / lattice.unit, spread / lattice.unit**2)


@dataclass(frozen=True, eq=False)
class _DirichletMultinomial:
    alpha: Floats
    trials: int
    precision = None

    @property
    def stated(self) -> tuple[Floats, Floats]:
        total = self.alpha.sum()
        share, inflation = self.alpha / total, (self.trials + total) / (1 + total)
        return self.trials * share, np.sqrt(self.trials * share * (1 - share) * inflation)

    def margin(self, column: int, values: Floats) -> Floats:
        if not self.alpha[column]:
            return np.where(values == 0, 0, -np.inf)
        return special.gammaln(values + self.alpha[column]) - special.gammaln(values + 1)

    def log_density(self, rows: Floats) -> Floats:
        return np.sum([self.margin(at, column) for at, column in enumerate(rows.T)], axis=0)

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        rows, used = np.zeros((count, len(self.alpha))), self.alpha > 0
        rows[:, used] = rng.multinomial(self.trials, rng.dirichlet(self.alpha[used], count))
        return rows, np.zeros(count)


@LAWS()
def dirmult(lattice: Lattice, alpha: Any) -> Law:
    """The Dirichlet-multinomial law of the counts by degree. An alpha of 0 bars a degree."""
    totals = [rule.value for rule in lattice.rules if not rule.modulus]
    shapes = _each("alpha", alpha, lattice, 0)
    if not (totals and shapes.any()):
        raise ArgumentError(
            "dirmult needs a positive alpha, and counts with a fixed sum, as degreedist has."
        )
    return _DirichletMultinomial(shapes, totals[0])


@dataclass(frozen=True, eq=False)
class _Joint:
    """A multivariate law of scipy.stats."""

    law: Any
    lattice: Lattice

    def log_density(self, rows: Floats) -> Floats:
        read = self.law.logpmf if hasattr(self.law, "logpmf") else self.law.logpdf
        return np.nan_to_num(
            np.reshape(read(rows * self.lattice.unit), len(rows)), nan=-np.inf, neginf=-np.inf
        )

    def propose(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        drawn = (
            np.reshape(self.law.rvs(size=count, random_state=rng), (count, -1)) / self.lattice.unit
        )
        if drawn.shape[1] != len(self.lattice.names):
            raise ArgumentError(
                f"the law has {drawn.shape[1]} dimensions, for {listing(self.lattice.names)}."
            )
        if hasattr(self.law, "logpmf") or not self.lattice.whole:
            return drawn, np.zeros(count)
        return drawn.round(), self.log_density(drawn.round()) - self.log_density(drawn)


def from_scipy(lattice: Lattice, law: Any) -> Law:
    """A frozen law, or a list with one for each statistic."""
    laws = list(law) if isinstance(law, list | tuple) else [law] * len(lattice.names)
    if all(hasattr(x, "ppf") for x in laws):
        if len(laws) != len(lattice.names) or any(np.ndim(x.mean()) for x in laws):
            raise ArgumentError(
                f"give one law with plain numbers, or one for each of {listing(lattice.names)}."
            )
        return _tables(lattice, laws)
    if isinstance(law, type(stats.multivariate_normal())):
        return mvn(lattice, law.mean, law.cov)
    if isinstance(law, type(stats.dirichlet_multinomial([1, 1], np.array(1)))):
        if round(law.mean().sum()) not in [rule.value for rule in lattice.rules]:
            raise ArgumentError("the law's number of trials must be the number of vertices.")
        return dirmult(lattice, law.alpha)
    if not (hasattr(law, "rvs") and (hasattr(law, "logpdf") or hasattr(law, "logpmf"))):
        raise ArgumentError(
            f"{law!r:.60} is neither the name of a law nor a frozen law of scipy.stats."
        )
    return _Joint(law, lattice)


def dimension_of(law: Any) -> int | None:
    """Of what `from_scipy` takes, if that fixes it."""
    if isinstance(law, list | tuple):
        return len(law)
    if hasattr(law, "ppf"):
        return None
    mean = getattr(law, "mean", getattr(law, "loc", None))
    return None if mean is None else int(np.size(mean() if callable(mean) else mean))
