"""The proposal of congruence class chains. chain.py describes its four moves."""

cimport cython
from libc.stdint cimport int32_t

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


@cython.final
cdef class Moves:
    cdef double toggles, shifts, swaps  # running totals of the shares; the rest are wedge swaps
    cdef int32_t max_degree
    # Those of the step in hand.
    cdef const ergmx_net *net
    cdef const ergmx_space *space
    cdef ergmx_rng *rng
    cdef ergmx_move *move

    def __init__(self, shares, max_degree):
        self.toggles, self.shifts, self.swaps = shares[0], sum(shares[:2]), sum(shares[:3])
        self.max_degree = max_degree

    def capsule(self):
        return proposal_capsule(self, <ergmx_propose>self.propose, NULL)

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef double point = ergmx_uniform(rng)
        cdef bint legal = False
        self.net, self.space, self.rng, self.move = net, space, rng, move
        if point < self.toggles:
            legal = self.toggle()
        elif net.n_ties and point < self.shifts:
            legal = self.shift()
        elif net.n_ties:
            legal = self.swap() if point < self.swaps else self.wedge_swap()
        if not legal:
            move.n_toggles = 0
        return 0

    cdef inline bint change(self, int32_t a, int32_t b, bint present) noexcept nogil:
        cdef const ergmx_toggle *toggle = ergmx_add_toggle(self.move, self.net, self.space, a, b)
        return toggle != NULL and toggle.present == present

    cdef inline bint rewire(self, int32_t a, int32_t b, int32_t c, int32_t d) noexcept nogil:
        """Replace ab and cd by ad and cb."""
        return (
            self.change(a, b, True) and self.change(c, d, True)
            and self.change(a, d, False) and self.change(c, b, False)
        )

    cdef inline bint has_room(self, int32_t vertex) noexcept nogil:
        return self.net.out[vertex].degree < self.max_degree

    cdef inline int32_t draw_end(self) noexcept nogil:
        return ergmx_below(self.rng, 2 * self.net.n_ties)

    cdef inline int32_t other_neighbor(self, int32_t vertex, int32_t known) noexcept nogil:
        """A neighbour besides the known one, or -1."""
        cdef int32_t found, last = self.net.out[vertex].degree - 1
        if last == 0:
            return -1
        found = self.net.out[vertex].vertex[ergmx_below(self.rng, last)]
        return self.net.out[vertex].vertex[last] if found == known else found

    cdef bint toggle(self) noexcept nogil:
        cdef const ergmx_net *net = self.net
        cdef double n_dyads = 0.5 * net.n * (net.n - 1)
        cdef int32_t a, b, end
        if ergmx_below(self.rng, 2):
            if net.n_ties == 0:
                return False
            end = self.draw_end()
            a, b = net.ends[end], net.ends[end ^ 1]
        else:
            a, b = ergmx_below(self.rng, net.n), ergmx_below(self.rng, net.n - 1)
            b += b >= a
        if ergmx_has_tie(net, a, b):
            self.move.forward = 1 + n_dyads / net.n_ties
            return self.change(a, b, True)
        self.move.backward = 1 + n_dyads / (net.n_ties + 1)
        return self.has_room(a) and self.has_room(b) and self.change(a, b, False)

    cdef bint shift(self) noexcept nogil:
        cdef int32_t end = self.draw_end(), new = ergmx_below(self.rng, self.net.n)
        cdef int32_t kept = self.net.ends[end], old = self.net.ends[end ^ 1]
        return self.has_room(new) and self.change(kept, old, True) and self.change(kept, new, False)

    cdef bint swap(self) noexcept nogil:
        cdef int32_t first = self.draw_end(), second = self.draw_end()
        cdef const int32_t *ends = self.net.ends
        return self.rewire(ends[first], ends[first ^ 1], ends[second], ends[second ^ 1])

    cdef bint wedge_swap(self) noexcept nogil:
        cdef const ergmx_net *net = self.net
        cdef int32_t x, y, end = self.draw_end()
        cdef int32_t centre = net.ends[end], a = net.ends[end ^ 1]
        cdef int32_t b = self.other_neighbor(centre, a)
        if b < 0:
            return False
        cdef double odds = (net.out[a].degree - 1.0) * (net.out[b].degree - 1) / (2 * net.n_ties)
        if ergmx_has_tie(net, a, b):
            end = self.draw_end()
            x, y = net.ends[end], net.ends[end ^ 1]
            self.move.forward = odds
            return x != centre and y != centre and self.rewire(a, b, y, x)
        x, y = self.other_neighbor(a, centre), self.other_neighbor(b, centre)
        self.move.backward = odds
        return x >= 0 and y >= 0 and self.rewire(a, x, y, b)
