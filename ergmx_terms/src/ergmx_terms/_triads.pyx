"""Kernels for triangles, the triad census and cycles.

A third vertex stands to the dyad (i, j) in one of 16 *positions*: 4 * (how j is tied to it) +
(how i is), each being 0, ERGMX_OUT, ERGMX_IN or ERGMX_BOTH.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ergmx_core.abi cimport (
    ERGMX_BOTH,
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_change,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    ergmx_partner,
    ergmx_partners,
    ergmx_relation,
    ergmx_shared_partners,
    term_capsule,
)

import numpy as np

from ergmx_core.errors import FormulaError

# About a fifth of a second: a single change must end in time for an interrupt to be heard.
cdef int64_t MAX_PATHS = 50_000_000


@cython.final
cdef class Triangles:
    """Adds weight[position] for each shared partner, if all three vertices have one slot."""

    cdef const double[::1] weight
    cdef const int32_t[::1] slot
    cdef bint pooled

    def __init__(self, weight, slot, pooled):
        self.weight, self.slot, self.pooled = weight, slot, pooled

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t at, slot = self.slot[i]
        if slot < 0 or slot != self.slot[j]:
            return 0
        cdef const ergmx_partners *shared = ergmx_shared_partners(net, i, j)
        cdef const ergmx_partner *partner
        cdef double total = 0
        for at in range(shared.count):
            partner = &shared.partner[at]
            total += (
                self.weight[4 * partner.of_second + partner.of_first]
                * (self.slot[partner.vertex] == slot)
            )
        out[0 if self.pooled else slot] = total
        return 0


@cython.final
cdef class TriadCensus:
    """Moves each triad from slots[opposite, position, 0] to slots[opposite, position, 1].

    `opposite` is whether j -> i is a tie of a directed network. A slot of -1 is not counted.
    """

    cdef const int32_t[:, :, ::1] slots

    def __init__(self, slots):
        self.slots = slots

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef const ergmx_partners *shared = ergmx_shared_partners(net, i, j)
        cdef bint opposite = net.directed and ergmx_has_tie(net, j, i)
        cdef int32_t only_i[4]
        cdef int32_t only_j[4]
        cdef int32_t at, of_i, of_j, untied = net.n - 2 - shared.count
        count_relations(net, i, j, only_i)
        count_relations(net, j, i, only_j)
        for at in range(shared.count):
            of_i, of_j = shared.partner[at].of_first, shared.partner[at].of_second
            only_i[of_i] -= 1
            only_j[of_j] -= 1
            self.move(opposite, 4 * of_j + of_i, 1, out)
        for at in range(1, 4):
            self.move(opposite, at, only_i[at], out)
            self.move(opposite, 4 * at, only_j[at], out)
            untied -= only_i[at] + only_j[at]
        self.move(opposite, 0, untied, out)
        return 0

    cdef inline void move(
        self, bint opposite, int32_t position, int32_t count, double *out
    ) noexcept nogil:
        cdef const int32_t *slot = &self.slots[opposite, position, 0]
        out[max(slot[0], 0)] -= count * (slot[0] >= 0)
        out[max(slot[1], 0)] += count * (slot[1] >= 0)


cdef inline void count_relations(
    const ergmx_net *net, int32_t vertex, int32_t other, int32_t *count
) noexcept nogil:
    """How many vertices, apart from `other`, a vertex is tied to in each way."""
    cdef const ergmx_neighbors *out = &net.out[vertex]
    cdef int32_t at, both = 0 if net.directed else out.degree
    for at in range(out.degree * net.directed):
        both += ergmx_has_tie(net, out.vertex[at], vertex)
    count[0], count[ERGMX_BOTH] = 0, both
    count[ERGMX_OUT], count[ERGMX_IN] = out.degree - both, net.into[vertex].degree - both
    count[ergmx_relation(net, vertex, other)] -= 1


@cython.final
cdef class Cycles:
    """Counts the paths from j back to i, in slots[length of the cycle that they close].

    With `semi`, directions are ignored.
    """

    cdef const int32_t[::1] slots
    cdef uint8_t[::1] on_path
    cdef bint semi
    cdef int64_t paths

    def __init__(self, n, slots, semi):
        self.slots, self.semi, self.on_path = slots, semi, np.zeros(n, np.uint8)

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    def error(self):
        return FormulaError(
            f"Counting cycles of length {self.slots.shape[0] - 1} would follow more than "
            f"{MAX_PATHS:,} paths from one dyad of this network. Ask for shorter cycles."
        )

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        if net.directed and ergmx_has_tie(net, j, i):
            if self.semi:
                return 0
            if self.slots[2] >= 0:
                out[self.slots[2]] = 1
        self.paths = 0
        if self.slots.shape[0] > 3:
            self.on_path[i] = True
            self.follow(net, j, i, 3, out)
            self.on_path[i] = False
        return self.paths > MAX_PATHS

    cdef void follow(
        self, const ergmx_net *net, int32_t vertex, int32_t goal, int32_t length, double *out
    ) noexcept nogil:
        """Step to each new neighbour. One that is tied to the goal closes a cycle of `length`."""
        cdef const ergmx_neighbors *neighbors
        cdef int32_t incoming, at, step, closed = 0
        self.on_path[vertex] = True
        for incoming in range(1 + self.semi):
            neighbors = &net.into[vertex] if incoming else &net.out[vertex]
            self.paths += neighbors.degree
            for at in range(neighbors.degree):
                step = neighbors.vertex[at]
                if self.on_path[step] or (incoming and ergmx_has_tie(net, vertex, step)):
                    continue
                if self.semi:
                    closed += ergmx_relation(net, step, goal) != 0
                else:
                    closed += ergmx_has_tie(net, step, goal)
                if length + 1 < self.slots.shape[0] and self.paths <= MAX_PATHS:
                    self.follow(net, step, goal, length + 1, out)
        if self.slots[length] >= 0:
            out[self.slots[length]] += closed
        self.on_path[vertex] = False
