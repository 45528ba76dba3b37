"""The kernel of the informed proposal, which informed.py describes."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free, malloc

from ergmx_core.abi cimport (
    ergmx_add_toggle,
    ergmx_below,
    ergmx_cell,
    ergmx_move,
    ergmx_net,
    ergmx_propose,
    ergmx_rng,
    ergmx_space,
    ergmx_toggle,
    proposal_capsule,
)
from ergmx_core.additions cimport (
    LARGE,
    LEAD,
    Additions,
    addition_chance,
    draw_addition,
    fetch_neighbors,
    fetch_vertex,
    read_additions,
)


cdef struct Tie:
    int32_t tail, head, cell


@cython.final
cdef class InformedKernel:
    cdef tuple arrays
    cdef Additions additions
    cdef bint adding
    # The free ties, oldest first, in a ring whose size is mask + 1.
    cdef Tie *queue
    cdef uint32_t front, mask

    def __init__(self, table, shares):
        self.arrays = read_additions(&self.additions, table, shares)

    def __dealloc__(self):
        free(self.queue)

    def capsule(self):
        return proposal_capsule(self, <ergmx_propose>self.propose, NULL)

    def error(self):
        return MemoryError("The network has more ties than memory can hold.")

    cdef int restart(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng
    ) noexcept nogil:
        """Draw the direction and the queue's order afresh, in a ring with room to grow."""
        cdef const int32_t *ends = net.ends + 2 * space.n_fixed_ties
        cdef int32_t at, other, count = net.n_ties - space.n_fixed_ties
        cdef size_t size = 64
        while size < 2 * <size_t>count:
            size *= 2
        free(self.queue)
        self.queue = <Tie *>malloc(size * sizeof(Tie))
        if self.queue == NULL:
            return -1
        for at in range(count):
            other = ergmx_below(rng, at + 1)
            self.queue[at] = self.queue[other]
            self.queue[other] = Tie(ends[0], ends[1], ergmx_cell(space, ends[0], ends[1]))
            ends += 2
        self.front, self.mask = 0, size - 1
        self.adding = ergmx_below(rng, 2)
        return 0

    cdef inline void fetch_removals(self, const ergmx_net *net) noexcept nogil:
        cdef const Tie *later = &self.queue[(self.front + 2 * LEAD) & self.mask]
        cdef const Tie *sooner = &self.queue[(self.front + LEAD) & self.mask]
        fetch_vertex(net, later.tail)
        fetch_vertex(net, later.head)
        fetch_neighbors(net, sooner.tail)
        fetch_neighbors(net, sooner.head)

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef uint32_t n_free = net.n_ties - space.n_fixed_ties
        self.adding = self.adding == move.accepted
        if n_free >= self.mask and self.restart(net, space, rng):
            return -1

        cdef Tie *back = &self.queue[(self.front + n_free) & self.mask]
        cdef ergmx_toggle *toggle = move.toggle
        cdef int32_t i, j
        # The dyad waits just past the end. The count of ties puts it in the queue if it is one.
        if self.adding:
            if not draw_addition(&self.additions, net, rng, move, &i, &j):
                return 0
            if ergmx_add_toggle(move, net, space, i, j) == NULL or toggle.present:
                move.n_toggles = 0
                return 0
            back[0] = Tie(toggle.tail, toggle.head, toggle.cell)
            move.forward = addition_chance(&self.additions, net, toggle, False) * (n_free + 1)
        elif n_free:
            back[0] = self.queue[self.front & self.mask]
            self.front += 1
            if net.n > LARGE and n_free > 2 * LEAD + 1:
                self.fetch_removals(net)
            toggle[0] = ergmx_toggle(back.tail, back.head, back.cell, True)
            move.n_toggles, move.kind = 1, 0
            move.backward = addition_chance(&self.additions, net, toggle, True) * n_free
        return 0
