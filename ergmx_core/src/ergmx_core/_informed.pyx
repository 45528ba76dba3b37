"""The kernel of the informed proposal, which informed.py describes."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free, malloc

from ergmx_core.abi cimport (
    ergmx_add_toggle,
    ergmx_below,
    ergmx_has_tie,
    ergmx_move,
    ergmx_net,
    ergmx_propose,
    ergmx_rng,
    ergmx_space,
    ergmx_toggle,
    ergmx_uniform,
    proposal_capsule,
)
from ergmx_core.births cimport Births, draw_birth, draw_two_path, read_births, two_path_rate

cdef enum Kind:
    REMOVAL
    BIRTH
    CLOSURE
    RETURN


cdef struct Tie:
    int32_t tail, head


@cython.final
cdef class InformedKernel:
    cdef object table
    cdef Births births
    cdef double birth, closure, reciprocity
    cdef bint adding
    # The free ties, oldest first, in a ring whose size is mask + 1.
    cdef Tie *queue
    cdef uint32_t front, mask

    def __init__(self, table, double closure, double reciprocity):
        self.table, self.births = table, read_births(table)
        self.birth, self.closure, self.reciprocity = 1 - closure - reciprocity, closure, reciprocity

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
        cdef const Tie *ties = <const Tie *>net.ends + space.n_fixed_ties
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
            self.queue[other] = ties[at]
        self.front, self.mask = 0, size - 1
        self.adding = ergmx_below(rng, 2)
        return 0

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef uint32_t n_free = net.n_ties - space.n_fixed_ties
        self.adding = self.adding == move.accepted
        if n_free >= self.mask and self.restart(net, space, rng):
            return -1

        cdef Tie tie
        cdef uint32_t back = (self.front + n_free) & self.mask
        if self.adding:
            if not self.draw_addition(net, rng, move, &tie):
                return 0
        else:
            move.kind = REMOVAL
            if n_free == 0:
                return 0
            tie = self.queue[self.front & self.mask]
            self.front += 1

        cdef const ergmx_toggle *toggle = ergmx_add_toggle(move, net, space, tie.tail, tie.head)
        if toggle == NULL or toggle.present == self.adding:
            move.n_toggles = 0
            return 0
        # The dyad waits just past the end. The count of ties puts it in the queue if it is one.
        self.queue[back] = Tie(toggle.tail, toggle.head)
        cdef double chance = self.addition_chance(net, toggle)
        move.ratio = 1 / (chance * (n_free + 1)) if self.adding else chance * n_free
        return 0

    cdef inline double addition_chance(
        self, const ergmx_net *net, const ergmx_toggle *toggle
    ) noexcept nogil:
        """The chance that `draw_addition` gives this dyad, in the network without its tie."""
        cdef double aimed = 0, per_tie = 1.0 / max(net.n_ties - toggle.present, 1)
        if self.closure:
            aimed = 0.5 * self.closure * two_path_rate(net, toggle.tail, toggle.head)
        if self.reciprocity:
            aimed += self.reciprocity * ergmx_has_tie(net, toggle.head, toggle.tail)
        return self.birth * self.births.chance[toggle.cell] + aimed * per_tie

    cdef inline bint draw_addition(
        self, const ergmx_net *net, ergmx_rng *rng, ergmx_move *move, Tie *tie
    ) noexcept nogil:
        cdef double point = ergmx_uniform(rng)
        cdef int32_t end
        if point < self.birth:
            move.kind = BIRTH
            draw_birth(&self.births, rng, &tie.tail, &tie.head)
            return True
        if net.n_ties == 0:
            return False
        end = ergmx_below(rng, 2 * net.n_ties)
        if point >= self.birth + self.reciprocity:
            move.kind = CLOSURE
            return draw_two_path(net, rng, end, &tie.tail, &tie.head)
        move.kind = RETURN
        tie.tail, tie.head = net.ends[end | 1], net.ends[end & ~1]
        return True
