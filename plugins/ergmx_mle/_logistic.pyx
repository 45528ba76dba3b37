"""The part of a logistic regression's work that is done once for each row."""

from libc.math cimport exp, fabs, isfinite, log1p

import numpy as np


def weigh_rows(const double[::1] logit, const double[::1] ties, const double[::1] gaps):
    """The log-likelihood, and its first and minus its second derivative in each row's log odds.

    Rows with infinite log odds count for nothing.
    """
    residuals, weights = np.zeros((2, logit.shape[0]))
    cdef double[::1] residual = residuals, weight = weights
    cdef double odds, likely, unlikely, expected, surprising, value = 0
    cdef Py_ssize_t at
    with nogil:
        for at in range(logit.shape[0]):
            if not isfinite(logit[at]):
                continue
            odds = exp(-fabs(logit[at]))
            likely = 1 / (1 + odds)
            unlikely = odds * likely
            expected = ties[at] if logit[at] > 0 else gaps[at]
            surprising = gaps[at] if logit[at] > 0 else ties[at]
            value -= (expected + surprising) * log_one_plus(odds) + surprising * fabs(logit[at])
            residual[at] = (expected * unlikely - surprising * likely) * (2 * (logit[at] > 0) - 1)
            weight[at] = (expected + surprising) * likely * unlikely
    return value, residuals, weights


cdef inline double log_one_plus(double x) noexcept nogil:
    """Below 0.001 the series is right to 16 digits, and most dyads are there."""
    if x > 1e-3:
        return log1p(x)
    return x * (1 - x * (1 / 2.0 - x * (1 / 3.0 - x * (1 / 4.0 - x / 5.0))))
