"""The kernel for two-paths between matching vertices of one mode."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport ergmx_change, ergmx_neighbors, ergmx_net, term_capsule


@cython.final
cdef class MatchingPaths:
    """Two-paths whose ends share a `group`, in the slot end_slot[end] + middle_slot[middle].

    `steps` tabulates what one more path adds: `by_pair`, to a pair of ends that has k paths in the
    slot, and otherwise to a middle vertex that has k neighbours in the group.
    """

    cdef const int32_t[::1] group, end_slot, middle_slot
    cdef const double[::1] steps
    cdef bint by_pair

    def __init__(self, group, end_slot, middle_slot, steps, by_pair):
        self.group, self.end_slot, self.middle_slot = group, end_slot, middle_slot
        self.steps, self.by_pair = steps, by_pair

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t middle = i if self.middle_slot[i] >= 0 else j, end = i + j - middle
        cdef const ergmx_neighbors *others = &net.out[middle]
        cdef int32_t at, far, alike = 0
        cdef double total = 0
        if self.group[end] < 0:
            return 0
        if self.by_pair:
            for at in range(others.degree):
                far = others.vertex[at]
                if far != end and self.group[far] == self.group[end]:
                    total += self.steps[self.paths(net, end, far, middle) - present]
        else:
            for at in range(others.degree):
                alike += self.group[others.vertex[at]] == self.group[end]
            total = self.steps[alike - present]
        out[self.end_slot[end] + self.middle_slot[middle]] = total
        return 0

    cdef inline int32_t paths(
        self, const ergmx_net *net, int32_t end, int32_t far, int32_t middle
    ) noexcept nogil:
        cdef int32_t at, count = 0
        net.find_partners(net, end, far, net.scratch)
        for at in range(net.scratch.count):
            count += self.middle_slot[net.scratch.partner[at].vertex] == self.middle_slot[middle]
        return count
