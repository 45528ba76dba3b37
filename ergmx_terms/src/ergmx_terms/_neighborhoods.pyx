"""Kernels that look at who a vertex's neighbours are, or at their degrees.

A vertex is a *centre* if its entry in `centre` is not -1. With direction, `side` says whether its
out-neighbours, its in-neighbours or both make up its neighbourhood.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_change,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    term_capsule,
)


cdef inline const ergmx_neighbors *listed(
    const ergmx_net *net, int32_t vertex, int32_t side
) noexcept nogil:
    return &net.out[vertex] if side == ERGMX_OUT else &net.into[vertex]


cdef class Neighborhood:
    """Calls `gain` for each end of the tie that is a centre and gets a neighbour from it."""

    cdef const int32_t[::1] centre
    cdef int32_t side

    def capsule(self):
        return term_capsule(self, <ergmx_change>Neighborhood.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if net.directed and self.side == ERGMX_OUT | ERGMX_IN and ergmx_has_tie(net, j, i):
            return 0
        if self.side & ERGMX_OUT and self.centre[i] >= 0:
            self.gain(net, i, j, self.side if net.directed else ERGMX_OUT, out)
        if self.side & ERGMX_IN and self.centre[j] >= 0:
            self.gain(net, j, i, self.side if net.directed else ERGMX_OUT, out)
        return 0

    cdef void gain(
        self, const ergmx_net *net, int32_t vertex, int32_t new, int32_t sides, double *out
    ) noexcept nogil:
        """The change when `new` joins the neighbours. The lists may show it already."""


@cython.final
cdef class AlikeNeighbors(Neighborhood):
    """Adds steps[k] to slots[centre, leaf], with k the other neighbours of the new one's class."""

    cdef const int32_t[::1] leaf
    cdef const int32_t[:, ::1] slots
    cdef const double[::1] steps

    def __init__(self, centre, side, leaf, slots, steps):
        self.centre, self.side, self.leaf, self.slots, self.steps = centre, side, leaf, slots, steps

    cdef void gain(
        self, const ergmx_net *net, int32_t vertex, int32_t new, int32_t sides, double *out
    ) noexcept nogil:
        cdef const ergmx_neighbors *others
        cdef int32_t side, at, alike = 0, leaf = self.leaf[new]
        if leaf < 0 or self.slots[self.centre[vertex], leaf] < 0:
            return
        for side in range(2 - (sides & ERGMX_OUT), 2 + (sides >> 1)):
            others = listed(net, vertex, side)
            for at in range(others.degree):
                alike += (self.leaf[others.vertex[at]] == leaf) & (others.vertex[at] != new)
        alike = min(alike, self.steps.shape[0] - 1)
        out[self.slots[self.centre[vertex], leaf]] += self.steps[alike]


@cython.final
cdef class LeafPairs(Neighborhood):
    """Adds 1 to slots[centre, leaf, other leaf] for each new two-star. Undirected ties only."""

    cdef const int32_t[::1] leaf
    cdef const int32_t[:, :, ::1] slots

    def __init__(self, centre, leaf, slots):
        self.centre, self.side, self.leaf, self.slots = centre, ERGMX_OUT | ERGMX_IN, leaf, slots

    cdef void gain(
        self, const ergmx_net *net, int32_t vertex, int32_t new, int32_t sides, double *out
    ) noexcept nogil:
        cdef int32_t at, other, slot
        for at in range(net.out[vertex].degree if self.leaf[new] >= 0 else 0):
            other = net.out[vertex].vertex[at]
            if other != new and self.leaf[other] >= 0:
                slot = self.slots[self.centre[vertex], self.leaf[new], self.leaf[other]]
                out[max(slot, 0)] += slot >= 0


@cython.final
cdef class NeighborRange(Neighborhood):
    """The largest minus the smallest x among the neighbours."""

    cdef const double[::1] x

    def __init__(self, centre, side, x):
        self.centre, self.side, self.x = centre, side, x

    cdef void gain(
        self, const ergmx_net *net, int32_t vertex, int32_t new, int32_t sides, double *out
    ) noexcept nogil:
        cdef const ergmx_neighbors *others
        cdef double low = INFINITY, high = -INFINITY
        cdef int32_t side, at
        for side in range(2 - (sides & ERGMX_OUT), 2 + (sides >> 1)):
            others = listed(net, vertex, side)
            for at in range(others.degree):
                if others.vertex[at] != new:
                    low = min(low, self.x[others.vertex[at]])
                    high = max(high, self.x[others.vertex[at]])
        if low <= high:
            out[0] += max(self.x[new] - high, 0.0) + max(low - self.x[new], 0.0)


@cython.final
cdef class ThreeTrails:
    """The sum over ties u -> v of the ways to add another tie at u and another at v.

    With direction there are four sums, in `slots`: RRR, RRL, LRR and LRL.
    """

    cdef const int32_t[::1] slots

    def __init__(self, slots):
        self.slots = slots

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef double sent = net.out[i].degree - present, received = net.into[j].degree - present
        # The further ties at the far ends of i's other ties, and of j's, that point the same way.
        cdef double beyond_i = far_degrees(net.out + i, net.into, j) - sent
        cdef double beyond_j = far_degrees(net.into + j, net.out, i) - received
        if not net.directed:
            out[0] = sent * received + beyond_i + beyond_j
            return 0
        cdef double into_i = net.into[i].degree, from_j = net.out[j].degree
        cdef double opposite = ergmx_has_tie(net, j, i)
        cdef double counts[4]
        # An opposite tie's far end has the toggled tie among its own, if that is present.
        counts[0] = (
            into_i * from_j + far_degrees(net.out + j, net.out, -1)
            + far_degrees(net.into + i, net.into, -1) - opposite * (1 + 2 * present)
        )
        counts[1] = (
            into_i * received + far_degrees(net.out + j, net.into, -1) - from_j
            + far_degrees(net.into + j, net.into, i)
        )
        counts[2] = (
            sent * from_j + far_degrees(net.into + i, net.out, -1) - into_i
            + far_degrees(net.out + i, net.out, j)
        )
        counts[3] = sent * received + beyond_i + beyond_j
        cdef int32_t kind
        for kind in range(4):
            if self.slots[kind] >= 0:
                out[self.slots[kind]] = counts[kind]
        return 0


cdef inline double far_degrees(
    const ergmx_neighbors *near, const ergmx_neighbors *lists, int32_t skipped
) noexcept nogil:
    cdef int32_t at
    cdef double total = 0
    for at in range(near.degree):
        total += lists[near.vertex[at]].degree * (near.vertex[at] != skipped)
    return total


@cython.final
cdef class IsolatedTies:
    """The ties whose ends have no other."""

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t of_i = net.out[i].degree - present, of_j = net.out[j].degree - present
        out[0] = of_i + of_j == 0
        if of_i == 1:
            out[0] -= far_degrees(net.out + i, net.out, j) == 1
        if of_j == 1:
            out[0] -= far_degrees(net.out + j, net.out, i) == 1
        return 0
