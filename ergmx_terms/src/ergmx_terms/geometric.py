"""Geometric weights, which the gw terms and altkstar put on degrees and shared partners.

A count k has the weight w(k) = 1 + r + ... + r^(k-1) = exp(decay) * (1 - r^k), where the ratio is
r = 1 - exp(-decay). See Hunter (2007), Social Networks 29(2).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.counting import count
from ergmx_core.errors import FormulaError
from ergmx_core.formula.values import check_statistics
from ergmx_core.interfaces import Parameter, Term
from ergmx_core.network import Network

Tabulate = Callable[[Sequence[str], Floats], Term]
"""Makes the term that sums a function of the counts, from a table with its value at 0, 1, ..."""

# A curved term is sampled through this many Taylor coefficients of its weights in the ratio.
_ORDERS = 4


def histogram(counts: Sequence[int] | np.ndarray, largest: int) -> Floats:
    """The table of a statistic for each of these counts, if none can exceed `largest`."""
    rows = np.arange(min(max(counts, default=0) + 1, largest) + 1)
    return (rows[:, None] == np.asarray(counts)).astype(float)


@dataclass(frozen=True)
class Weights:
    """The weights of the counts 0 to `largest`, as a function of a decay."""

    largest: int

    parameter = Parameter("decay", start=0.5, lower=0.0, reach=0.4)

    def ratio(self, decay: float) -> tuple[float, float]:
        """The ratio, and its derivative."""
        if not decay > -np.log(2):
            raise FormulaError(f"a decay of {decay:g} makes the weights diverge. Use 0 or more.")
        return -np.expm1(-decay), np.exp(-decay)

    def table(self, decay: float, orders: int = 1) -> Floats:
        """w(k) in the first column, and its further Taylor coefficients in the ratio after it."""
        ratio, k = self.ratio(decay)[0], np.arange(self.largest)
        steps, binomial = np.zeros((self.largest + 1, orders)), np.ones(self.largest)
        for order in range(orders):
            steps[1:, order] = binomial * ratio ** np.maximum(k - order, 0)
            binomial = binomial * (k - order) / (order + 1)
        return np.cumsum(steps, axis=0)


class StarWeights(Weights):
    """The alternating k-star's weights: the running sum of w, with r = 1 - 1 / lambda."""

    parameter = Parameter("lambda", start=2.0, lower=1.0, reach=0.5)

    def ratio(self, decay: float) -> tuple[float, float]:
        if not decay > 0.5:
            raise FormulaError(f"lambda={decay:g} makes the weights diverge. Use 1 or more.")
        return 1 - 1 / decay, decay**-2

    def table(self, decay: float, orders: int = 1) -> Floats:
        weights = super().table(decay, orders)
        return np.cumsum(weights, axis=0) - weights


def _scaled(coefficient: float, values: Floats) -> Floats:
    """The product, in which 0 times infinity is 0."""
    return np.multiply(coefficient, values, out=np.zeros_like(values), where=values != 0)


@dataclass(frozen=True, eq=False)
class _Counts:
    """The curve of a term as R reports it: a statistic for each count from 1 to `size`."""

    parameters: tuple[Parameter, Parameter]
    weights: Weights
    tabulate: Tabulate
    size: int

    def eta(self, theta: Floats) -> Floats:
        return _scaled(theta[0], self.weights.table(theta[1])[1 : self.size + 1, 0])

    def jacobian(self, theta: Floats) -> Floats:
        weight, slope = self.weights.table(theta[1], 2)[1 : self.size + 1].T
        return np.stack([weight, _scaled(theta[0], slope * self.weights.ratio(theta[1])[1])], 1)

    def near(self, theta: Floats) -> Term:
        name = self.parameters[0].name
        names = [name, *(f"{name} (derivative {order})" for order in range(1, _ORDERS))]
        term = self.tabulate(names, self.weights.table(theta[1], _ORDERS))
        return replace(term, curve=_Series(self, self.weights.ratio(theta[1])[0]))


@dataclass(frozen=True, eq=False)
class _Series:
    """The curve of the Taylor coefficients about one ratio. It has no cutoff."""

    counts: _Counts
    centre: float

    @property
    def parameters(self) -> Sequence[Parameter]:
        return self.counts.parameters

    def _powers(self, decay: float) -> Floats:
        return (self.counts.weights.ratio(decay)[0] - self.centre) ** np.arange(_ORDERS)

    def eta(self, theta: Floats) -> Floats:
        return _scaled(theta[0], self._powers(theta[1]))

    def jacobian(self, theta: Floats) -> Floats:
        powers = self._powers(theta[1])
        slopes = np.arange(_ORDERS) * np.roll(powers, 1) * self.counts.weights.ratio(theta[1])[1]
        return np.stack([powers, _scaled(theta[0], slopes)], axis=1)

    def near(self, theta: Floats) -> Term:
        return self.counts.near(theta)


def fixed_term(tabulate: Tabulate, weights: Weights, name: str, decay: float | None) -> Term:
    if decay is None:
        raise FormulaError(f"with fixed=TRUE, give the {weights.parameter.name} too.")
    return tabulate([name], weights.table(decay))


def curved_term(
    net: Network,
    tabulate: Tabulate,
    weights: Weights,
    names: tuple[str, str],
    start: float | None,
    cutoff: float,
) -> Term:
    """The term with a free decay. `names` are those of its first parameter and of its counts.

    The counts are listed up to the cutoff, or as far as the network needs.
    """
    size = max(min(int(cutoff), weights.largest), 1)
    while size < weights.largest:
        beyond = tabulate([""], (np.arange(size + 2) > size).astype(float)[:, None])
        if not count(net, [beyond])[0]:
            break
        size = min(2 * size, weights.largest)
    check_statistics(size)
    decay = weights.parameter
    start = decay.start if start is None else max(start, decay.lower)
    parameters = Parameter(names[0]), replace(decay, name=f"{names[0]}.{decay.name}", start=start)
    counts = range(1, size + 1)
    term = tabulate([f"{names[1]}#{k}" for k in counts], histogram(counts, weights.largest + 1))
    return replace(term, curve=_Counts(parameters, weights, tabulate, size))
