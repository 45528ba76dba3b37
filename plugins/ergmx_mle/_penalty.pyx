"""The distribution kernel that pulls statistics towards targets."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport distribution_capsule, ergmx_weigh


@cython.final
cdef class QuadraticPenalty:
    """Takes the sum of weight * (statistic - centre) ** 2 off the log weight."""

    cdef const double[::1] centre, weight

    def __init__(self, centre, weight):
        self.centre, self.weight = centre, weight

    def capsule(self):
        return distribution_capsule(self, <ergmx_weigh>self.weigh, NULL)

    cdef int weigh(
        self, const double *stats, int32_t count, const int32_t *index, const double *change,
        double *out,
    ) noexcept nogil:
        cdef int32_t at, stat
        cdef double gap
        for at in range(count):
            stat = index[at]
            gap = stats[stat] - self.centre[stat]
            out[0] -= self.weight[stat] * change[at] * (2 * gap + change[at])
        return 0
