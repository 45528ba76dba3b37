"""The variance of a correlated series' mean, from a fitted autoregression.

These are the estimators of R's coda and ergm (Plummer et al. 2006), so that reported figures can be
compared. Chains are steered by the cheaper one in `ergmx_core.mixing`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from ergmx_core.arrays import Floats
from ergmx_core.mixing import is_varying


def long_run_covariance(chains: Sequence[Floats], max_order: int) -> Floats:
    """The spectral density at zero of centred chains, each with a row per draw.

    Yule and Walker's equations for every order are solved by one Cholesky factor of the block
    Toeplitz matrix of autocovariances, and AIC chooses among the orders.
    """
    total, width = sum(map(len, chains)), chains[0].shape[1]
    max_order = max(min(max_order, min(map(len, chains)) - 1, (total - 2) // width - 1), 0)
    lagged = np.array(
        [
            sum(x[lag:].T @ x[: len(x) - lag] for x in chains) / (total - (len(chains) - 1) * lag)
            for lag in range(max_order + 1)
        ]
    )
    orders = np.arange(max_order + 1)
    blocks = lagged[np.maximum(orders[:, None] - orders, 0)]  # only the lower half is read
    size = len(orders) * width
    factor, failed = linalg.lapack.dpotrf(blocks.swapaxes(1, 2).reshape(size, size), lower=True)
    if failed:  # the orders below the failure are still sound
        orders = orders[: max((failed - 1) // width, 1)]
    log_variance = 2 * np.log(factor.diagonal()[: len(orders) * width]).reshape(-1, width).sum(
        axis=1
    )
    order = int(np.argmin(total * log_variance + 2 * orders * width**2))
    used = (order + 1) * width
    repeated = np.tile(np.eye(width), (order + 1, 1))
    gain = np.linalg.inv(
        linalg.solve_triangular(factor[:used, :used], repeated, lower=True)[-width:]
    )
    return gain @ gain.T * total / (total - used)


def long_run_variances(chains: Floats) -> Floats:
    """The spectral density at zero of each chain and column by itself. A constant one gives 0."""
    variances, order = np.zeros(chains.shape[::2]), int(10 * math.log10(chains.shape[1]))
    for at, chain in enumerate(chains):
        centred = (chain - chain.mean(axis=0)).T.copy()
        for column in np.flatnonzero(is_varying(chain)):
            variances[at, column] = long_run_covariance([centred[column, :, None]], order).item()
    return variances


@dataclass(frozen=True)
class JointTest:
    """Hotelling's T-squared, with the effective size in place of the number of draws."""

    statistic: float
    p_value: float


def _spectrum(*samples: Floats) -> tuple[Floats, float]:
    """The long-run covariance that the samples share, each about its own mean.

    Also their effective size, as Vats, Flegal and Jones (2019) define it.
    """
    chains = [chain for sample in samples for chain in sample - sample.mean(axis=(0, 1))]
    rows = np.concatenate(chains)
    axes, colours = _whitening(rows * is_varying(np.concatenate(samples, 1).reshape(len(rows), -1)))
    if not len(colours):
        return np.zeros((rows.shape[1],) * 2), math.inf
    order = math.ceil(10 * math.log10(len(chains[0])))
    white = long_run_covariance([chain @ axes for chain in chains], order)
    slowness = math.exp(np.linalg.slogdet(white)[1] / len(white))
    return colours.T @ white @ colours, len(rows) / slowness


def _whitening(rows: Floats) -> tuple[Floats, Floats]:
    """Maps to uncorrelated columns of variance 1, without the redundant ones, and back."""
    varies = is_varying(rows)
    scale = np.where(varies, rows.std(axis=0), 1)
    sizes, axes = np.linalg.eigh(np.atleast_2d(np.cov((rows / scale * varies).T)))
    root, axes = np.sqrt(sizes[sizes > 1e-10]), axes[:, sizes > 1e-10]
    return axes / root / scale[:, None], (axes * root * scale[:, None]).T


def _size(sample: Floats) -> int:
    return sample.shape[0] * sample.shape[1]


def joint_test(chains: Floats, other: Floats | None = None, inflation: float = 1.0) -> JointTest:
    """Whether all the columns have mean 0, or else the same means as in the `other` chains."""
    samples = [sample for sample in (chains, other) if sample is not None]
    gap = chains.mean(axis=(0, 1)) - sum(sample.mean(axis=(0, 1)) for sample in samples[1:])
    parts = []
    for sample in samples:
        spectrum, size = _spectrum(sample)
        parts.append((inflation * spectrum / _size(sample), size - 1))
    return _hotelling(gap, parts)


def drift_test(early: Floats, late: Floats) -> JointTest:
    """Whether two stretches of the same chains have the same means."""
    spectrum, size = _spectrum(early, late)
    gap = early.mean(axis=(0, 1)) - late.mean(axis=(0, 1))
    return _hotelling(gap, [(spectrum * (1 / _size(early) + 1 / _size(late)), size - 2)])


def _hotelling(gap: Floats, parts: list[tuple[Floats, float]]) -> JointTest:
    """The gap's covariance is a sum of parts, each with its own degrees of freedom."""
    covariance = np.sum([part for part, _ in parts], axis=0)
    scale = np.sqrt(np.where(covariance.diagonal() > 0, covariance.diagonal(), np.inf))
    scales = np.outer(scale, scale)
    precision, rank = linalg.pinvh(covariance / scales, rtol=1e-10, return_rank=True)
    statistic = float(gap @ (precision / scales) @ gap)
    # The degrees of freedom of Krishnamoorthy and Yu (2004), which for one part are its own.
    shares = [(part / scales @ precision, freedom) for part, freedom in parts]
    load = sum((np.trace(x @ x) + np.trace(x) ** 2) / freedom for x, freedom in shares)
    if not rank or (freedom := (rank + rank**2) / load) <= rank - 1:
        return JointTest(statistic, math.nan)
    ratio = statistic * (freedom - rank + 1) / (rank * freedom)
    return JointTest(statistic, float(special.fdtrc(rank, freedom - rank + 1, ratio)))
