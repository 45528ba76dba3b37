"""Kernels that own a sub-model."""

cimport cython
from libc.math cimport NAN, isnan, log
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ergmx_change,
    ergmx_net,
    ergmx_submodel,
    ergmx_update,
    read_submodel,
    term_capsule,
)

from ergmx_core.errors import DataError

# A running sum that has come back to 0 carries rounding error.
cdef double ZERO = 1e-9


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
cdef class Logarithm:
    """The logarithms of the inner model's running statistics, with `log0` for that of 0."""

    cdef object inner_model, names
    cdef ergmx_submodel inner
    cdef double log0
    cdef int32_t negative

    def __init__(self, make_inner, log0, names):
        self.inner_model = make_inner()
        self.inner, self.log0, self.names = read_submodel(self.inner_model), log0, names
        self.negative = -1

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, <ergmx_update>self.update)

    def error(self):
        if self.negative < 0:
            return self.inner_model.error()
        return DataError(f"{self.names[self.negative]} can be negative, so it has no logarithm.")

    cdef inline double of(self, double value) noexcept nogil:
        return log(value) if value > ZERO else self.log0 if value > -ZERO else NAN

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t stat
        cdef double without
        if self.inner.change(self.inner.header.state, i, j, present, out):
            return -1
        for stat in range(self.inner.n_stats):
            if out[stat] != 0:
                without = self.inner.stats[stat] - present * out[stat]
                out[stat] = self.of(without + out[stat]) - self.of(without)
                if isnan(out[stat]):
                    self.negative = stat
                    return -1
        return 0

    cdef int update(self, const ergmx_net *net, int32_t i, int32_t j, int present) noexcept nogil:
        return self.inner.toggle(self.inner.header.state, i, j, present)
