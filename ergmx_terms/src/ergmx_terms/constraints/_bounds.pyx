"""The veto of moves that would take a degree out of its bounds."""

cimport cython
from libc.stdint cimport int32_t, uint8_t

from ergmx_core.abi cimport (
    constraint_capsule,
    ergmx_move,
    ergmx_neighbors,
    ergmx_net,
    ergmx_toggle,
    ergmx_veto,
)


@cython.final
cdef class BoundsKernel:
    """Bounds are indexed by side (out, in), vertex and class; `member` by vertex and class."""

    cdef const uint8_t[:, ::1] member
    cdef const int32_t[:, :, ::1] lower, upper
    cdef bint everyone

    def __init__(self, member, lower, upper):
        self.member, self.lower, self.upper = member.view("u1"), lower, upper
        self.everyone = member.all()

    def capsule(self):
        return constraint_capsule(self, <ergmx_veto>self.veto)

    cdef int veto(self, const ergmx_net *net, ergmx_move *move) noexcept nogil:
        cdef const ergmx_toggle *toggle
        cdef int32_t at, group
        for at in range(move.n_toggles):
            toggle = &move.toggle[at]
            for group in range(self.member.shape[1]):
                if not (
                    self.holds(net, move, toggle.tail, False, toggle.head, group)
                    and self.holds(net, move, toggle.head, net.directed, toggle.tail, group)
                ):
                    move.n_toggles = 0
                    return 0
        return 0

    cdef inline bint holds(
        self, const ergmx_net *net, const ergmx_move *move,
        int32_t vertex, bint incoming, int32_t other, int32_t group,
    ) noexcept nogil:
        """Whether the vertex's ties to the class are within bounds after the whole move."""
        if not self.member[other, group]:
            return True
        cdef const ergmx_neighbors *neighbors = &net.into[vertex] if incoming else &net.out[vertex]
        cdef const ergmx_toggle *toggle
        cdef int32_t at, count = neighbors.degree
        if not self.everyone:
            for at in range(neighbors.degree):
                count -= not self.member[neighbors.vertex[at], group]
        for at in range(move.n_toggles):
            toggle = &move.toggle[at]
            if toggle.tail == vertex and not incoming:
                count += (1 - 2 * toggle.present) * self.member[toggle.head, group]
            if toggle.head == vertex and (incoming or not net.directed):
                count += (1 - 2 * toggle.present) * self.member[toggle.tail, group]
        return self.lower[incoming, vertex, group] <= count <= self.upper[incoming, vertex, group]
