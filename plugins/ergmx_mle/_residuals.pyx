"""Sums of residuals over the dyads that close a two-path or return a tie. See controls.py."""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    ergmx_submodel,
    read_submodel,
)

import numpy as np


@cython.final
cdef class NearResiduals:
    """Called, it gives four sums and then one for each live statistic.

    With p a dyad's chance given the rest, q its chance by the independent terms alone, and f their
    change along the direction, the sums are of p - y, f (p - y), q - y, f (q - y), and of each
    live statistic's change times p - y.
    """

    cdef object model
    cdef ergmx_submodel inner
    cdef const int32_t[::1] classes, grid
    cdef const double[::1] cell_odds, cell_along, dependent, independent, along
    cdef double[::1] change, sums
    cdef int32_t[::1] seen
    cdef int32_t n_classes
    cdef bint two_paths

    def __init__(self, space, cell_odds, cell_along, live, two_paths, model):
        self.model, self.inner, self.two_paths = model, read_submodel(model), two_paths
        self.classes, self.grid, self.n_classes = space.classes, space.grid, space.n_classes
        self.cell_odds, self.cell_along = cell_odds, cell_along
        self.dependent, self.independent, self.along = live
        self.change, self.seen = np.zeros(self.inner.n_stats), np.empty_like(space.classes)

    def __call__(self):
        self.sums = sums = np.zeros(4 + self.inner.n_stats)
        self.seen[:] = -1
        cdef int32_t tail
        cdef int failed = 0
        with nogil:
            for tail in range(self.inner.net.n):
                failed = failed or self.add_row(tail)
        if failed:
            raise self.model.error()
        return sums

    cdef int add_row(self, int32_t tail) noexcept nogil:
        cdef const ergmx_net *net = self.inner.net
        cdef const ergmx_neighbors *middles
        cdef int32_t side, at, middle
        self.seen[tail] = tail
        if net.directed and self.add_all(tail, &net.into[tail]):
            return -1
        for side in range((1 + net.directed) * self.two_paths):
            middles = &net.into[tail] if side else &net.out[tail]
            for at in range(middles.degree):
                middle = middles.vertex[at]
                if self.add_all(tail, &net.out[middle]):
                    return -1
                if net.directed and self.add_all(tail, &net.into[middle]):
                    return -1
        return 0

    cdef inline int add_all(self, int32_t tail, const ergmx_neighbors *heads) noexcept nogil:
        cdef int32_t at, head
        for at in range(heads.degree):
            head = heads.vertex[at]
            if self.seen[head] != tail and (head > tail or self.inner.net.directed):
                self.seen[head] = tail
                if self.add(tail, head):
                    return -1
        return 0

    cdef inline int add(self, int32_t tail, int32_t head) noexcept nogil:
        cdef int32_t cell = self.grid[self.classes[tail] * self.n_classes + self.classes[head]]
        cdef int32_t stat
        if cell < 0:
            return 0
        cdef bint tied = ergmx_has_tie(self.inner.net, tail, head)
        cdef double odds = self.cell_odds[cell], along = self.cell_along[cell]
        cdef double dependent = 0, independent = 0
        if self.inner.change(self.inner.header.state, tail, head, tied, &self.change[0]):
            return -1
        for stat in range(self.inner.n_stats):
            dependent += self.dependent[stat] * self.change[stat]
            independent += self.independent[stat] * self.change[stat]
            along += self.along[stat] * self.change[stat]
        if independent:
            odds *= exp(min(independent, 200))
        cdef double plain = 1 - 1 / (1 + odds) - tied
        cdef double residual = 1 - 1 / (1 + odds * exp(max(min(dependent, 200), -200))) - tied
        self.sums[0] += residual
        self.sums[1] += along * residual
        self.sums[2] += plain
        self.sums[3] += along * plain
        for stat in range(self.inner.n_stats):
            self.sums[4 + stat] += self.change[stat] * residual
            self.change[stat] = 0
        return 0
