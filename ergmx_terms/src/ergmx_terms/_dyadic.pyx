"""Kernels whose change depends on the dyad alone, or on the dyad and its opposite tie.

A *slot* is the position of a statistic within its term, or -1 for none.
"""

cimport cython
from libc.math cimport fabs, pow
from libc.stdint cimport int32_t, int64_t

from ergmx_core.abi cimport (
    ergmx_change,
    ergmx_find_pair,
    ergmx_has_tie,
    ergmx_net,
    ergmx_pairs,
    term_capsule,
)

import numpy as np


@cython.final
cdef class EndSum:
    """Adds of_tail[i] + of_head[j], which have a column per statistic."""

    cdef const double[:, ::1] of_tail, of_head

    def __init__(self, of_tail, of_head):
        self.of_tail, self.of_head = of_tail, of_head

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef Py_ssize_t stat
        for stat in range(self.of_tail.shape[1]):
            out[stat] = self.of_tail[i, stat] + self.of_head[j, stat]
        return 0


@cython.final
cdef class EndSlots:
    """Adds 1 to the tail's slot and to the head's, or only once, and only if they `match`.

    With `mutual`, only if the opposite tie exists. With `pooled`, all slots are one statistic.
    """

    cdef const int32_t[::1] of_tail, of_head
    cdef bint match, mutual, pooled

    def __init__(self, of_tail, of_head, *, match=False, mutual=False, pooled=False):
        self.of_tail, self.of_head = of_tail, of_head
        self.match, self.mutual, self.pooled = match, mutual, pooled

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t tail = self.of_tail[i], head = self.of_head[j]
        cdef bint counts = not self.mutual or ergmx_has_tie(net, j, i)
        if self.match:
            counts &= (tail == head) & (tail >= 0)
            out[0 if self.pooled else max(tail, 0)] = counts
        else:
            out[max(tail, 0)] += counts & (tail >= 0)
            out[max(head, 0)] += counts & (head >= 0)
        return 0


@cython.final
cdef class MixingTable:
    """Adds 1 to slots[row[i], column[j]]. A row or column of -1 counts nowhere.

    With `both_ways`, it also does so with i and j exchanged.
    """

    cdef const int32_t[::1] row, column
    cdef const int32_t[:, ::1] slots
    cdef bint both_ways

    def __init__(self, row, column, slots, both_ways):
        self.row, self.column, self.slots, self.both_ways = row, column, slots, both_ways

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        self.count(self.row[i], self.column[j], out)
        if self.both_ways:
            self.count(self.row[j], self.column[i], out)
        return 0

    cdef inline void count(self, int32_t row, int32_t column, double *out) noexcept nogil:
        if row >= 0 and column >= 0 and self.slots[row, column] >= 0:
            out[self.slots[row, column]] += 1


@cython.final
cdef class Difference:
    """Takes d = sign[i] * (x[i] - x[j]), and adds `positive` * d ^ power if that is above 0, or
    `negative` * |d| ^ power if below. With a `cutoff`, it adds whether |d| is less instead.
    """

    cdef const double[::1] x, sign
    cdef double power, positive, negative, at_zero, cutoff

    def __init__(self, x, sign, power, positive, negative, at_zero=0, cutoff=-1):
        self.x, self.sign, self.power, self.cutoff = x, sign, power, cutoff
        self.positive, self.negative, self.at_zero = positive, negative, at_zero

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef double difference = self.sign[i] * (self.x[i] - self.x[j]), size = fabs(difference)
        if self.cutoff >= 0:
            out[0] = size < self.cutoff
        elif size == 0:
            out[0] = self.at_zero
        else:
            size = size if self.power == 1 else pow(size, self.power)
            out[0] = size * (self.positive if difference > 0 else self.negative)
        return 0


@cython.final
cdef class PairMatrix:
    """Adds matrix[i, j], from a SciPy CSR matrix with sorted indices.

    With `by_state`, the value of the pair, low to high, goes to one of three statistics instead:
    pairs tied both ways, from low to high only, and from high to low only.
    """

    cdef const int64_t[::1] start
    cdef const int32_t[::1] column
    cdef const double[::1] value
    cdef bint by_state

    def __init__(self, matrix, by_state=False):
        self.start = matrix.indptr.astype(np.int64)
        self.column = matrix.indices.astype(np.int32, copy=False)
        self.value, self.by_state = matrix.data, by_state

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef inline double look_up(self, int32_t i, int32_t j, int32_t n) noexcept nogil:
        cdef ergmx_pairs pairs
        cdef int64_t at = self.start[i] + j - (j > i)
        if self.start[i + 1] == self.start[i]:
            return 0
        if self.start[i + 1] - self.start[i] < n - 1:  # a full row needs no search
            pairs.start, pairs.column = &self.start[0], &self.column[0]
            at = ergmx_find_pair(&pairs, i, j)
        return self.value[at] if at >= 0 else 0

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if not self.by_state:
            out[0] = self.look_up(i, j, net.n)
            return 0
        cdef double value = self.look_up(min(i, j), max(i, j), net.n)
        if ergmx_has_tie(net, j, i):
            out[0] = value
            out[1 if j < i else 2] = -value
        else:
            out[1 if i < j else 2] = value
        return 0
