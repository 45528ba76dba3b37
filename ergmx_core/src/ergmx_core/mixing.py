"""How many independent draws a set of correlated chains is worth."""

import numpy as np

from ergmx_core.arrays import Floats, Mask


def autocorrelation_time(series: Floats) -> Floats:
    """Draws per effective draw, for each column of an array indexed by (chain, draw, column).

    This is Geyer's (1992) initial monotone sequence estimator. All chains are centred on their
    common mean, so chains that disagree count as slow. A constant column gives 1.
    """
    n_chains, n_draws, _ = series.shape
    centred = np.ascontiguousarray((series - series.mean(axis=(0, 1))).transpose(2, 0, 1))
    size = 1 << (3 * n_draws // 2).bit_length()
    spectrum = np.fft.rfft(centred, size)
    power = (spectrum.real**2 + spectrum.imag**2).sum(axis=1)
    n_lags = 2 * (min(n_draws, size - n_draws) // 2)
    covariance = np.fft.irfft(power, size)[:, :n_lags]
    pairs = covariance[:, ::2] + covariance[:, 1::2]
    pairs = np.maximum(np.minimum.accumulate(pairs, axis=1), 0)
    varies = is_varying(series.reshape(n_chains * n_draws, -1))
    time = 2 * pairs.sum(axis=1) / np.where(varies, covariance[:, 0], 1) - 1
    # Subtracting the sample mean biases each lag in the window downwards.
    window = 4 * np.count_nonzero(pairs, axis=1)
    return np.where(varies, np.maximum(time * (1 + window / (n_chains * n_draws)), 1), 1)


def is_varying(rows: Floats) -> Mask:
    """Which columns change by more than the rounding error of a long running sum."""
    return np.ptp(rows, axis=0) > 1e-11 * np.abs(rows).max(axis=0)


def standard_error(series: Floats) -> Floats:
    """The Monte Carlo error of each column's mean."""
    count = series.shape[0] * series.shape[1]
    return np.sqrt(series.var(axis=(0, 1)) * autocorrelation_time(series) / count)
