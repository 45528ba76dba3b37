"""Kernels that run a sub-model on a network derived from the chain's."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ERGMX_OUT,
    ergmx_change,
    ergmx_count_partners,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    ergmx_submodel,
    ergmx_update,
    read_submodel,
    term_capsule,
)

import numpy as np

RULES = ("always", "weak", "strong", "upper", "lower")

cdef enum Rule:
    ALWAYS
    WEAK
    STRONG
    UPPER
    LOWER


@cython.final
cdef class Filtered:
    """The inner model on the ties for which a test's change is below, at or above a threshold.

    `passes` says for each of those three outcomes whether the tie is kept.
    """

    cdef object inner_model, test_model
    cdef ergmx_submodel inner, test
    cdef double threshold
    cdef bint passes[3]
    cdef bint test_failed

    def __init__(self, make_inner, make_test, threshold, passes):
        self.inner_model, self.test_model = make_inner(), make_test()
        self.inner, self.test = read_submodel(self.inner_model), read_submodel(self.test_model)
        self.threshold, self.passes = threshold, passes

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, <ergmx_update>self.update)

    def error(self):
        return (self.test_model if self.test_failed else self.inner_model).error()

    cdef inline bint keeps(self, int32_t i, int32_t j) noexcept nogil:
        cdef double value = 0
        self.test_failed = self.test.change(self.test.header.state, i, j, False, &value) != 0
        return not self.test_failed and self.passes[
            (value >= self.threshold) + (value > self.threshold)
        ]

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if not self.keeps(i, j):
            return self.test_failed
        return self.inner.change(self.inner.header.state, i, j, present, out)

    cdef int update(self, const ergmx_net *net, int32_t i, int32_t j, int present) noexcept nogil:
        if not self.keeps(i, j):
            return self.test_failed
        return self.inner.toggle(self.inner.header.state, i, j, present)


@cython.final
cdef class Remapped:
    """The inner model on a network in which the tie (i, j) is (row[i], column[j]).

    A vertex numbered -1 is left out. The `rule` says which ties of a pair count, if the inner
    network joins the two directions.
    """

    cdef object inner_model
    cdef ergmx_submodel inner
    cdef const int32_t[::1] row, column
    cdef int32_t rule, tail, head

    def __init__(self, make_inner, row, column, rule):
        self.inner_model, self.row, self.column = make_inner(), row, column
        self.inner, self.rule = read_submodel(self.inner_model), RULES.index(rule)

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, <ergmx_update>self.update)

    def error(self):
        return self.inner_model.error()

    cdef inline bint reaches(self, const ergmx_net *net, int32_t i, int32_t j) noexcept nogil:
        """Whether toggling the dyad toggles an inner one, which is then `tail` and `head`."""
        if self.rule == WEAK or self.rule == STRONG:
            if ergmx_has_tie(net, j, i) != (self.rule == STRONG):
                return False
        elif self.rule != ALWAYS and (i < j) != (self.rule == UPPER):
            return False
        if not net.directed and (self.row[i] < 0 or self.column[j] < 0):
            i, j = j, i
        i, j = self.row[i], self.column[j]
        if not self.inner.net.directed:
            i, j = min(i, j), max(i, j)
        self.tail, self.head = i, j
        return i >= 0 and j >= 0

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if not self.reaches(net, i, j):
            return 0
        return self.inner.change(self.inner.header.state, self.tail, self.head, present, out)

    cdef int update(self, const ergmx_net *net, int32_t i, int32_t j, int present) noexcept nogil:
        if not self.reaches(net, i, j):
            return 0
        return self.inner.toggle(self.inner.header.state, self.tail, self.head, present)


@cython.final
cdef class Projected:
    """The inner model on the pairs of one mode, which `index` numbers, valued by shared partners.

    With `steps`, its terms are independent, and a pair with k partners that gains one adds
    steps[k] times their change. Without, the pairs that have a partner are its ties.
    """

    cdef object inner_model
    cdef ergmx_submodel inner
    cdef const int32_t[::1] index
    cdef const double[::1] steps
    cdef double[::1] part
    cdef bint valued

    def __init__(self, make_inner, index, steps):
        self.inner_model, self.index = make_inner(), index
        self.inner = read_submodel(self.inner_model)
        self.steps, self.valued = steps, steps is not None
        self.part = np.zeros(self.inner.n_stats + 1)

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, <ergmx_update>self.update)

    def error(self):
        return self.inner_model.error()

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if self.visit(net, i, j, present, present, out):
            return -1
        return 0 if self.valued else self.visit(net, i, j, present, not present, NULL)

    cdef int update(self, const ergmx_net *net, int32_t i, int32_t j, int present) noexcept nogil:
        return 0 if self.valued else self.visit(net, i, j, present, present, NULL)

    cdef int visit(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, int tied, double *out
    ) noexcept nogil:
        """Add up the changes of the pairs that the tie bears on, and toggle them unless valued."""
        cdef int32_t end = i if self.index[i] >= 0 else j, at, far, a, b, stat, shared
        cdef const ergmx_neighbors *others = &net.out[i + j - end]
        cdef void *state = self.inner.header.state
        cdef double weight
        for at in range(others.degree):
            far = others.vertex[at]
            if far == end:
                continue
            shared = ergmx_count_partners(net, end, ERGMX_OUT, far, ERGMX_OUT) - present
            weight = self.steps[shared] if self.valued else shared == 0
            a, b = self.index[min(end, far)], self.index[max(end, far)]
            if weight and out:
                if self.inner.change(state, a, b, tied and not self.valued, &self.part[0]):
                    return -1
                for stat in range(self.inner.n_stats):
                    out[stat] += weight * self.part[stat]
                    self.part[stat] = 0
            if weight and not self.valued and self.inner.toggle(state, a, b, tied):
                return -1
        return 0
