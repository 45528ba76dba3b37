"""Kernels for sums of a function of shared-partner counts.

Vertex k is a partner of the ordered pair (a, b) if a is tied to k as the `first` leg requires and
b as the `second` does. Each leg is ERGMX_OUT, ERGMX_IN or ERGMX_BOTH. Counts are found when they
are needed, so no state has to be kept up to date.
"""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from ergmx_core.abi cimport (
    ERGMX_BOTH,
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_change,
    ergmx_count_partners,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    ergmx_partner,
    ergmx_partners,
    ergmx_popcount,
    ergmx_shared_partners,
    term_capsule,
)

import numpy as np

cdef enum:
    SHORT_ROW = 8  # words of bits; counting in so few costs less than a mispredicted branch


cdef inline bint meets(int32_t relation, int32_t leg) noexcept nogil:
    return relation & leg == leg


cdef inline int32_t reverse(int32_t relation) noexcept nogil:
    return (relation & ERGMX_OUT) << 1 | relation >> 1


cdef inline bint completes(int32_t leg, int32_t new_tie, int32_t relation) noexcept nogil:
    """Whether a new tie, beside the pair's other `relation`, is what the leg was lacking."""
    return leg & new_tie and meets(relation | new_tie, leg)


cdef inline const uint64_t *rows(const ergmx_net *net, int32_t leg) noexcept nogil:
    if leg == ERGMX_OUT:
        return net.out_bits
    return net.in_bits


cdef inline int32_t common_bits(const uint64_t *a, const uint64_t *b, int32_t words) noexcept nogil:
    cdef int32_t word, count = ergmx_popcount(a[0] & b[0])
    for word in range(1, words):
        count += ergmx_popcount(a[word] & b[word])
    return count


cdef inline double sum_over_rows(
    const ergmx_net *net, const ergmx_neighbors *others, int32_t end, int32_t leg, int32_t far_leg,
    const double *step, int32_t last,
) noexcept nogil:
    """The usual case of `pairs_through`, with nothing in its loop that could branch."""
    cdef const uint64_t *of_end = rows(net, leg) + end * net.words
    cdef const uint64_t *of_far = rows(net, far_leg)
    cdef int32_t at, far, words = net.words
    cdef double total = 0
    for at in range(others.degree):
        far = others.vertex[at]
        total += (far != end) * step[min(common_bits(of_end, of_far + far * words, words), last)]
    return total


@cython.final
cdef class PartnerTable:
    """The sum of f(partners), where row k of `values` is f(k) and the last row serves the rest.

    The sum over ties is multiplied by `on_ties` and added to that over all pairs by `on_pairs`.
    With `group`, the ties' sum counts only configurations within a group, and the pairs' sum only
    pairs within one.
    """

    cdef const double[:, ::1] values, steps
    cdef const int32_t[::1] group
    cdef int32_t first, second, width, last_row
    cdef double on_ties, on_pairs
    cdef bint grouped, plain

    def __init__(self, values, first, second, on_ties, on_pairs, group=None):
        self.values, self.width, self.last_row = values, values.shape[1], len(values) - 1
        self.steps = np.diff(values, axis=0, append=values[len(values) - 1:])
        self.first, self.second, self.on_ties, self.on_pairs = first, second, on_ties, on_pairs
        self.group, self.grouped = group, group is not None
        self.plain = self.width == 1 and not self.grouped and first != ERGMX_BOTH

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t opposite
        if self.on_ties and self.alike(i, j):
            if net.directed:
                self.directed_ties(net, i, j, present, out)
            else:
                self.undirected_ties(net, i, j, present, out)
        if self.on_pairs and net.directed:
            opposite = ergmx_has_tie(net, j, i)
            self.directed_pairs(net, i, j, ERGMX_OUT, opposite * ERGMX_IN, present, out)
            self.directed_pairs(net, j, i, ERGMX_IN, opposite * ERGMX_OUT, present, out)
        elif self.on_pairs:
            self.pairs_through(net, i, j, ERGMX_OUT, ERGMX_OUT, present, out)
            self.pairs_through(net, j, i, ERGMX_OUT, ERGMX_OUT, present, out)
        return 0

    cdef inline bint alike(self, int32_t a, int32_t b) noexcept nogil:
        return not self.grouped or (self.group[a] == self.group[b] and self.group[a] >= 0)

    cdef inline double add_row(
        self, const double *table, int32_t count, double weight, double *out
    ) noexcept nogil:
        """Add a row to the statistics, but return the first entry for the caller to sum.

        Most terms have just one statistic, and a sum in a register is much the faster.
        """
        cdef int32_t stat
        table += min(count, self.last_row) * self.width
        for stat in range(1, self.width):
            out[stat] += weight * table[stat]
        return table[0]

    cdef inline int32_t count(
        self, const ergmx_net *net, int32_t a, int32_t leg_a, int32_t b, int32_t leg_b, bint within
    ) noexcept nogil:
        """The partners of a pair, or with `within` those in the pair's own group."""
        cdef const ergmx_partner *partner
        cdef int32_t at, count = 0
        if not within:
            return ergmx_count_partners(net, a, leg_a, b, leg_b)
        net.find_partners(net, a, b, net.scratch)
        for at in range(net.scratch.count):
            partner = &net.scratch.partner[at]
            if self.alike(a, partner.vertex):
                count += meets(partner.of_first, leg_a) & meets(partner.of_second, leg_b)
        return count

    cdef inline void undirected_ties(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef const ergmx_partners *shared = ergmx_shared_partners(net, i, j)
        cdef int32_t at, k, own = 0
        cdef double total = 0
        for at in range(shared.count):
            k = shared.partner[at].vertex
            if self.alike(i, k):
                own += 1
                total += self.tie_gains(net, True, i, ERGMX_OUT, k, ERGMX_OUT, present, out)
                total += self.tie_gains(net, True, j, ERGMX_OUT, k, ERGMX_OUT, present, out)
        out[0] += self.on_ties * (total + self.add_row(&self.values[0, 0], own, self.on_ties, out))

    cdef inline double tie_gains(
        self, const ergmx_net *net, bint gains, int32_t a, int32_t leg_a, int32_t b, int32_t leg_b,
        int present, double *out,
    ) noexcept nogil:
        """One more partner for the tie (a, b), if it `gains` one."""
        if self.plain and 0 < net.words <= SHORT_ROW:
            return gains * self.steps[min(
                max(ergmx_count_partners(net, a, leg_a, b, leg_b) - present, 0), self.last_row
            ), 0]
        if not gains:
            return 0
        cdef int32_t count = self.count(net, a, leg_a, b, leg_b, self.grouped) - present
        return self.add_row(&self.steps[0, 0], count, self.on_ties, out)

    cdef inline void directed_ties(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        """The new tie's own partners, and each tie for which it completes a leg."""
        cdef const ergmx_partners *shared = ergmx_shared_partners(net, i, j)
        cdef int32_t at, k, of_i, of_j, own = 0, first = self.first, second = self.second
        cdef double total = 0
        cdef bint gains, opposite = first == ERGMX_BOTH and ergmx_has_tie(net, j, i)
        cdef bint i_first = completes(first, ERGMX_OUT, opposite * ERGMX_IN)
        cdef bint j_first = completes(first, ERGMX_IN, opposite * ERGMX_OUT)
        cdef bint i_second = completes(second, ERGMX_OUT, opposite * ERGMX_IN)
        cdef bint j_second = completes(second, ERGMX_IN, opposite * ERGMX_OUT)
        for at in range(shared.count):
            k = shared.partner[at].vertex
            if not self.alike(i, k):
                continue
            of_i, of_j = shared.partner[at].of_first, shared.partner[at].of_second
            own += meets(of_i, first) & meets(of_j, second)
            if i_first:
                gains = meets(of_i, ERGMX_OUT) & meets(reverse(of_j), second)
                total += self.tie_gains(net, gains, i, first, k, second, present, out)
            if j_first:
                gains = meets(of_j, ERGMX_OUT) & meets(reverse(of_i), second)
                total += self.tie_gains(net, gains, j, first, k, second, present, out)
            if i_second:
                gains = meets(of_i, ERGMX_IN) & meets(reverse(of_j), first)
                total += self.tie_gains(net, gains, k, first, i, second, present, out)
            if j_second:
                gains = meets(of_j, ERGMX_IN) & meets(reverse(of_i), first)
                total += self.tie_gains(net, gains, k, first, j, second, present, out)
        out[0] += self.on_ties * (total + self.add_row(&self.values[0, 0], own, self.on_ties, out))

    cdef inline void directed_pairs(
        self, const ergmx_net *net, int32_t end, int32_t middle, int32_t new_tie, int32_t relation,
        int present, double *out,
    ) noexcept nogil:
        if completes(self.first, new_tie, relation):
            self.pairs_through(net, end, middle, self.first, self.second, present, out)
        if completes(self.second, new_tie, relation):
            self.pairs_through(net, end, middle, self.second, self.first, present, out)

    cdef inline void pairs_through(
        self, const ergmx_net *net, int32_t end, int32_t middle, int32_t leg, int32_t far_leg,
        int present, double *out,
    ) noexcept nogil:
        """The pairs of `end` and another vertex that gain `middle` as a partner."""
        cdef const ergmx_neighbors *others = (
            &net.into[middle] if far_leg == ERGMX_OUT else &net.out[middle]
        )
        cdef int32_t at, far, count
        cdef double total = 0
        if self.plain and net.words:
            out[0] += self.on_pairs * sum_over_rows(
                net, others, end, leg, far_leg, &self.steps[0, 0] - present, self.last_row + present
            )
            return
        for at in range(others.degree):
            far = others.vertex[at]
            if far_leg == ERGMX_BOTH and not ergmx_has_tie(net, far, middle):
                continue
            if far != end and self.alike(end, far):
                count = self.count(net, end, leg, far, far_leg, False) - present
                total += self.add_row(&self.steps[0, 0], count, self.on_pairs, out)
        out[0] += self.on_pairs * total
