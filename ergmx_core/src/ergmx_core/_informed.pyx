"""The kernel of the informed proposal, which informed.py describes."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ergmx_add_toggle,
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

import numpy as np

cdef enum Kind:
    REMOVAL
    BIRTH
    CLOSURE
    RETURN


@cython.final
cdef class InformedKernel:
    cdef object table
    cdef Births births
    cdef double closure, reciprocity

    def __init__(self, table, double closure, double reciprocity):
        self.table, self.births = table, read_births(table)
        self.closure, self.reciprocity = closure, reciprocity

    def capsule(self):
        return proposal_capsule(self, <ergmx_propose>self.propose, NULL)

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef int32_t i, j, tie, n_ties = net.n_ties
        cdef double removals = n_ties - space.n_fixed_ties
        cdef double closures = removals + self.closure * n_ties
        cdef double returns = closures + self.reciprocity * n_ties
        cdef double total = returns + self.births.total
        cdef double point = ergmx_uniform(rng) * total
        if point < removals:
            move.kind = REMOVAL
            tie = space.n_fixed_ties + <int32_t>point
            i, j = net.ends[2 * tie], net.ends[2 * tie + 1]
        elif point < closures:
            move.kind = CLOSURE
            if not draw_two_path(net, rng, <int32_t>(ergmx_uniform(rng) * 2 * n_ties), &i, &j):
                return 0
        elif point < returns:
            move.kind = RETURN
            tie = <int32_t>(ergmx_uniform(rng) * n_ties)
            j, i = net.ends[2 * tie], net.ends[2 * tie + 1]
        else:
            move.kind = BIRTH
            draw_birth(&self.births, rng, &i, &j)

        cdef const ergmx_toggle *toggle = ergmx_add_toggle(move, net, space, i, j)
        if toggle == NULL:
            return 0
        cdef double rate = self.births.rate[toggle.cell]
        if self.closure:
            rate += 0.5 * self.closure * two_path_rate(net, toggle.tail, toggle.head)
        if self.reciprocity:
            rate += self.reciprocity * ergmx_has_tie(net, toggle.head, toggle.tail)
        cdef double present = toggle.present
        cdef double total_after = (
            self.births.total + (removals + 1 - 2 * present)
            + (self.closure + self.reciprocity) * (n_ties + 1 - 2 * present)
        )
        move.ratio = (rate + (1 - present)) * total / ((rate + present) * total_after)
        return 0


def alias_table(const double[::1] weight):
    """Walker's table, by Vose's method: entry k stands for itself with probability keep[k]."""
    cdef int32_t size = weight.shape[0], small = 0, large = size, at, donor
    keep_array, alias_array = np.multiply(weight, size / np.sum(weight)), np.arange(size, dtype="i")
    cdef double[::1] keep = keep_array
    cdef int32_t[::1] alias = alias_array, waiting = np.empty(size, np.int32)
    for at in range(size):
        if keep[at] < 1:
            waiting[small] = at
            small += 1
        else:
            large -= 1
            waiting[large] = at
    while small > 0 and large < size:
        small -= 1
        at, donor = waiting[small], waiting[large]
        alias[at] = donor
        keep[donor] -= 1 - keep[at]
        if keep[donor] < 1:
            waiting[small] = donor
            small += 1
            large += 1
    return keep_array, alias_array
