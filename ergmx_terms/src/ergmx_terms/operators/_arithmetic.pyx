"""Kernels that compute with the statistics of a sub-model on the chain's own network."""

cimport cython
from libc.math cimport NAN, exp, fabs, isfinite, log, pow
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ergmx_change,
    ergmx_net,
    ergmx_submodel,
    ergmx_update,
    read_submodel,
    term_capsule,
)

import numpy as np

from ergmx_core.errors import DataError

FUNCTIONS = ("linear", "interaction", "log", "exp", "product", "correlation")

cdef enum Function:
    LINEAR  # of the changes: table @ change
    INTERACTION  # of the changes: each of the first table[0, 0] times each of the others
    LOG  # with table[0, 0] for the logarithm of 0
    EXP
    PRODUCT  # each row of the table has the powers, and then a factor; 0 if a base is 0
    CORRELATION  # of degrees over ties, from threetrail, edges and the sums of d^2 and of d^3

# A running sum that has come back to 0 carries rounding error.
cdef double ZERO = 1e-9


@cython.final
cdef class Mapped:
    """A function of the inner model's changes, or from "log" on of its running statistics."""

    cdef object inner_model, names
    cdef ergmx_submodel inner
    cdef const double[:, ::1] table
    cdef double[::1] step, without, before
    cdef int32_t function, n_stats, undefined
    cdef bint follows

    def __init__(self, make_inner, function, table, names, follows):
        self.inner_model, self.function, self.table = make_inner(), FUNCTIONS.index(function), table
        self.inner, self.follows = read_submodel(self.inner_model), follows
        self.names, self.n_stats, self.undefined = names, len(names), -1
        self.step, self.without = np.zeros((2, self.inner.n_stats + 1))
        self.before = np.zeros(self.n_stats + 1)

    def capsule(self):
        if not self.follows:  # independent terms need no ties
            return term_capsule(self, <ergmx_change>self.change, NULL)
        return term_capsule(self, <ergmx_change>self.change, <ergmx_update>self.update)

    def error(self):
        if self.undefined < 0:
            return self.inner_model.error()
        name = self.names[self.undefined]
        return DataError(f"{name} is undefined or too large on some networks.")

    def value(self, const double[::1] stats):
        """The function of these running statistics."""
        cdef double[::1] result = np.zeros(self.n_stats + 1)
        if self.apply(&stats[0], &result[0]):
            raise self.error()
        return np.asarray(result)[:self.n_stats]

    cdef int update(self, const ergmx_net *net, int32_t i, int32_t j, int present) noexcept nogil:
        return self.inner.toggle(self.inner.header.state, i, j, present)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef double *step = &self.step[0]
        cdef int32_t stat, moved = 0
        for stat in range(self.inner.n_stats):
            step[stat] = 0
        if self.inner.change(self.inner.header.state, i, j, present and self.follows, step):
            return -1
        if self.function <= INTERACTION:
            return self.apply(step, out)
        for stat in range(self.inner.n_stats):
            moved |= step[stat] != 0
            self.without[stat] = self.inner.stats[stat] - present * step[stat]
            step[stat] += self.without[stat]
        if not moved:
            return 0
        if self.apply(step, out) or self.apply(&self.without[0], &self.before[0]):
            return -1
        for stat in range(self.n_stats):
            out[stat] -= self.before[stat]
        return 0

    cdef inline int apply(self, const double *x, double *out) noexcept nogil:
        cdef int32_t stat
        for stat in range(self.n_stats):
            out[stat] = self.entry(x, stat)
            if not isfinite(out[stat]):
                self.undefined = stat
                return -1
        return 0

    cdef inline double entry(self, const double *x, int32_t stat) noexcept nogil:
        cdef int32_t at, n_first
        cdef double power, total = 0
        if self.function == LINEAR:
            for at in range(self.inner.n_stats):
                total += self.table[stat, at] * x[at]
            return total
        if self.function == INTERACTION:
            n_first = <int32_t>self.table[0, 0]
            return x[stat % n_first] * x[n_first + stat // n_first]
        if self.function == LOG:
            return log(x[stat]) if x[stat] > ZERO else self.table[0, 0] if x[stat] > -ZERO else NAN
        if self.function == EXP:
            return exp(x[stat])
        if self.function == CORRELATION:
            total = 2 * x[1] * x[3] - x[2] * x[2]
            return (4 * x[1] * (x[0] + x[2] - x[1]) - x[2] * x[2]) / total if total > 0 else 0
        total = self.table[stat, self.inner.n_stats]
        for at in range(self.inner.n_stats):
            power = self.table[stat, at]
            if power and fabs(x[at]) < ZERO:
                return 0
            if power:
                total *= x[at] if power == 1 else 1 / x[at] if power == -1 else pow(x[at], power)
        return total
