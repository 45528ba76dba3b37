# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""One kernel of each kind. ergmx.h documents the structs and the functions' contracts."""

from libc.math cimport fabs
from libc.stdint cimport int32_t

from ergmx_example.abi cimport (
    distribution_capsule,
    ergmx_add_toggle,
    ergmx_below,
    ergmx_change,
    ergmx_move,
    ergmx_neighbors,
    ergmx_net,
    ergmx_propose,
    ergmx_rng,
    ergmx_space,
    ergmx_weigh,
    proposal_capsule,
    term_capsule,
)


cdef class PendantPairs:
    """Counts the ties whose ends have no other tie."""

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        # Unlike a Python term, a kernel sees the tie (i, j) if `present`, and must discount it.
        cdef bint both_alone = net.out[i].degree == present and net.out[j].degree == present
        out[0] = both_alone - is_paired(net, i, j, present) - is_paired(net, j, i, present)
        return 0


cdef inline bint is_paired(
    const ergmx_net *net, int32_t vertex, int32_t other, int present
) noexcept nogil:
    """Whether the vertex is in a pendant pair, apart from any tie to `other`."""
    cdef const ergmx_neighbors *neighbors = &net.out[vertex]
    if neighbors.degree - present != 1:
        return False
    return net.out[neighbors.vertex[neighbors.vertex[0] == other]].degree == 1


cdef class BothWays:
    """Toggles a uniform pair in both directions. That is its own reverse, so the chances stay 1."""

    def capsule(self):
        return proposal_capsule(self, <ergmx_propose>self.propose, NULL)

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef int32_t i = ergmx_below(rng, net.n), j = ergmx_below(rng, net.n)
        if ergmx_add_toggle(move, net, space, i, j):
            ergmx_add_toggle(move, net, space, j, i)
        return 0


cdef class LaplacePenalty:
    """Takes rate * |first statistic - centre| off the log weight."""

    cdef double centre, rate

    def __init__(self, centre, rate):
        self.centre, self.rate = centre, rate

    def capsule(self):
        return distribution_capsule(self, <ergmx_weigh>self.weigh, NULL)

    cdef int weigh(
        self, const double *stats, int32_t count, const int32_t *index, const double *change,
        double *out,
    ) noexcept nogil:
        cdef double gap = stats[0] - self.centre
        if count and index[0] == 0:
            out[0] = self.rate * (fabs(gap) - fabs(gap + change[0]))
        return 0
