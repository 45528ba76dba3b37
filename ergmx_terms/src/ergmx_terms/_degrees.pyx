"""Kernels for sums over vertices of a function of their degrees."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport (
    ERGMX_BOTH,
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_change,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    term_capsule,
)


@cython.final
cdef class DegreeTable:
    """The sum over vertices of f(degree), where row d of `steps` is f(d + 1) - f(d).

    The last row serves all higher degrees. `side` says which ties make up a degree. A vertex
    writes to the block of statistics given by `block`, or to none for -1. With `group`, only ties
    within a group count.
    """

    cdef const double[:, ::1] steps
    cdef const int32_t[::1] block, group
    cdef int32_t side
    cdef bint grouped, plain

    def __init__(self, steps, side, block, group=None):
        self.steps, self.side, self.block = steps, side, block
        self.group, self.grouped = group, group is not None
        self.plain = side == ERGMX_BOTH and group is None and not block.any()

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef const double *at_i
        cdef const double *at_j
        cdef Py_ssize_t stat
        if self.plain and not net.directed:
            at_i = self.step(net.out[i].degree - present)
            at_j = self.step(net.out[j].degree - present)
            for stat in range(self.steps.shape[1]):
                out[stat] = at_i[stat] + at_j[stat]
        elif not self.grouped or (self.group[i] == self.group[j] and self.group[i] >= 0):
            if self.side & ERGMX_OUT and self.block[i] >= 0:
                self.add_step(i, self.degree(net, i) - present, out)
            if self.side & ERGMX_IN and self.block[j] >= 0:
                self.add_step(j, self.degree(net, j) - present, out)
        return 0

    cdef inline const double *step(self, int32_t degree) noexcept nogil:
        return &self.steps[min(degree, self.steps.shape[0] - 1), 0]

    cdef inline void add_step(self, int32_t vertex, int32_t degree, double *out) noexcept nogil:
        cdef Py_ssize_t stat, width = self.steps.shape[1]
        cdef const double *step = self.step(degree)
        out += self.block[vertex] * width
        for stat in range(width):
            out[stat] += step[stat]

    cdef inline int32_t degree(self, const ergmx_net *net, int32_t vertex) noexcept nogil:
        cdef int32_t degree = 0
        if self.side & ERGMX_OUT:
            degree += self.count(&net.out[vertex], vertex)
        if self.side & ERGMX_IN and net.directed:
            degree += self.count(&net.into[vertex], vertex)
        return degree

    cdef inline int32_t count(
        self, const ergmx_neighbors *neighbors, int32_t vertex
    ) noexcept nogil:
        cdef int32_t at, alike = 0
        if not self.grouped:
            return neighbors.degree
        for at in range(neighbors.degree):
            alike += self.group[neighbors.vertex[at]] == self.group[vertex]
        return alike


@cython.final
cdef class DirectedTwoPaths:
    """Paths a -> b -> c with a != c: in(i) + out(j), less the two through an opposite tie."""

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        out[0] = net.into[i].degree + net.out[j].degree - 2 * ergmx_has_tie(net, j, i)
        return 0
