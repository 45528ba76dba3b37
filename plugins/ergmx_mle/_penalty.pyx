"""The distribution kernel that pulls statistics towards targets."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport distribution_capsule, ergmx_weigh


@cython.final
cdef class QuadraticPenalty:
    """Takes the sum of weight * (statistic - centre) ** 2 off the log weight; adds a `Bridge`."""

    cdef const double[::1] centre, weight, heights
    cdef int32_t bridged
    cdef double low, per_unit

    def __init__(self, centre, weight, bridge=None):
        self.centre, self.weight, self.bridged = centre, weight, -1
        if bridge is not None:
            self.bridged, self.low, self.heights = bridge.statistic, bridge.low, bridge.heights
            self.per_unit = 1 / bridge.step

    def capsule(self):
        return distribution_capsule(self, <ergmx_weigh>self.weigh, NULL)

    cdef inline double height(self, double value) noexcept nogil:
        cdef int32_t last = self.heights.shape[0] - 1
        cdef double place = min(max((value - self.low) * self.per_unit, 0), last)
        cdef int32_t at = min(<int32_t>place, last - 1)
        return self.heights[at] + (place - at) * (self.heights[at + 1] - self.heights[at])

    cdef int weigh(
        self, const double *stats, int32_t count, const int32_t *index, const double *change,
        double *out,
    ) noexcept nogil:
        cdef int32_t at, stat
        cdef double gap, total = 0
        for at in range(count):
            stat = index[at]
            gap = stats[stat] - self.centre[stat]
            total -= self.weight[stat] * change[at] * (2 * gap + change[at])
            if stat == self.bridged:
                total += self.height(stats[stat] + change[at]) - self.height(stats[stat])
        out[0] = total
        return 0
