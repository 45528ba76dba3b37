"""The network as a Python term sees it, and the kernel that calls such a term.

The view hides the dyad in hand, so a term always describes adding a tie. Its logic is in the plain
functions below, which the Python class and the compiled term both call. Each gives a negative
number or NULL for a vertex that does not exist.
"""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t, intptr_t
from libc.stdlib cimport calloc, free, malloc

from ergmx_core.abi cimport (
    ERGMX_BOTH,
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_change,
    ergmx_count_partners,
    ergmx_has_tie,
    ergmx_neighbors,
    ergmx_net,
    term_capsule,
)

import numpy as np

from ergmx_core.errors import PluginError

OUT, IN, BOTH = ERGMX_OUT, ERGMX_IN, ERGMX_BOTH


cdef struct MadeList:
    ergmx_neighbors neighbors
    int64_t call  # the call of the term for which it was made


cdef struct View:
    const ergmx_net *net
    int32_t tail, head  # the hidden tie, or -1 if the dyad in hand is empty anyway
    int64_t call
    # Neighbour lists that the network does not hold as they are needed, by vertex and side.
    MadeList *made
    int32_t *store
    size_t used, capacity


cdef inline bint exists(const View *view, int64_t vertex) noexcept nogil:
    return 0 <= vertex < view.net.n


cdef inline bint is_hidden(const View *view, int32_t a, int32_t b) noexcept nogil:
    return (a == view.tail) & (b == view.head) | (
        (a == view.head) & (b == view.tail) & (view.net.directed == 0)
    )


cdef int64_t size(const View *view, int64_t _, int64_t __) noexcept nogil:
    return view.net.n


cdef int64_t has_edge(const View *view, int64_t a, int64_t b) noexcept nogil:
    if not (exists(view, a) and exists(view, b)):
        return -1
    return ergmx_has_tie(view.net, a, b) > is_hidden(view, a, b)


cdef int64_t degree(const View *view, int64_t vertex, int64_t side) noexcept nogil:
    if not exists(view, vertex):
        return -1
    cdef int64_t sent = view.net.out[vertex].degree - (vertex == view.tail)
    cdef int64_t received = view.net.into[vertex].degree - (vertex == view.head)
    if not view.net.directed:
        return sent - (vertex == view.head)
    return sent * (side != ERGMX_IN) + received * (side != ERGMX_OUT)


cdef int64_t shared_partners(const View *view, int64_t a, int64_t b) noexcept nogil:
    if not (exists(view, a) and exists(view, b)):
        return -1
    cdef const ergmx_net *net = view.net
    if a == b and not net.directed:
        return degree(view, a, ERGMX_OUT)
    cdef int64_t count = ergmx_count_partners(net, a, ERGMX_OUT, b, ERGMX_IN)
    if view.tail >= 0:
        count -= through(net, a, b, view.tail, view.head)
        if not net.directed:
            count -= through(net, a, b, view.head, view.tail)
    return count


cdef inline int32_t through(
    const ergmx_net *net, int32_t a, int32_t b, int32_t tail, int32_t head
) noexcept nogil:
    """The two-paths from a to b that use the tie from tail to head."""
    return (a == tail) * ergmx_has_tie(net, head, b) + (b == head) * ergmx_has_tie(net, a, tail)


cdef const ergmx_neighbors *neighbors(View *view, int64_t vertex, int64_t side) noexcept nogil:
    if not exists(view, vertex):
        return NULL
    cdef const ergmx_net *net = view.net
    if not net.directed:
        side = ERGMX_OUT
    cdef const ergmx_neighbors *whole = &net.into[vertex] if side == ERGMX_IN else &net.out[vertex]
    if side != ERGMX_BOTH and vertex != view.tail and vertex != view.head:
        return whole
    cdef MadeList *made = &view.made[3 * vertex + side - 1]
    if made.call == view.call:
        return &made.neighbors
    cdef int32_t *into = view.store + view.used
    cdef int32_t at, other, count = 0
    for at in range(whole.degree):
        other = into[count] = whole.vertex[at]
        if side == ERGMX_IN:
            count += not is_hidden(view, other, vertex)
        else:
            count += not is_hidden(view, vertex, other)
    for at in range(net.into[vertex].degree if side == ERGMX_BOTH else 0):
        other = into[count] = net.into[vertex].vertex[at]
        count += not (is_hidden(view, other, vertex) or has_edge(view, vertex, other))
    made.neighbors.vertex, made.neighbors.degree, made.call = into, count, view.call
    view.used += count
    return &made.neighbors


ADDRESSES = {
    "size": <intptr_t>size,
    "has_edge": <intptr_t>has_edge,
    "degree": <intptr_t>degree,
    "shared_partners": <intptr_t>shared_partners,
    "neighbors": <intptr_t>neighbors,
}


class PlainArray(np.ndarray):
    """An array whose entries are Python numbers, which behave as they do in compiled code.

    With NumPy's own, True + True would be True, and a division by 0 only a warning.
    """

    def __getitem__(self, index):
        entry = np.ndarray.__getitem__(self, index)
        return entry.item() if isinstance(entry, np.generic) else entry

    def __iter__(self):
        return iter(self.tolist() if self.ndim == 1 else [self[at] for at in range(len(self))])

    def __array_wrap__(self, result, context=None, return_scalar=False):
        return result.item() if result.ndim == 0 else result.view(PlainArray)


@cython.final
cdef class NetworkView:
    """The network without the tie (i, j). Vertices are numbered from 0."""

    cdef View *view  # NULL outside a call of the term

    cdef View *current(self) except NULL:
        if self.view == NULL:
            raise PluginError("A term's view of the network is valid only during its call.")
        return self.view

    cdef int64_t checked(self, int64_t result, tuple vertices) except -1:
        if result < 0:
            raise IndexError(f"Vertices run from 0 to {self.n - 1}, but got {vertices}.")
        return result

    cdef listed(self, int64_t vertex, int64_t side):
        cdef const ergmx_neighbors *found = neighbors(self.current(), vertex, side)
        self.checked(-(found == NULL), (vertex,))
        return np.array([found.vertex[at] for at in range(found.degree)], int).view(PlainArray)

    @property
    def n(self):
        return self.current().net.n

    def has_edge(self, int64_t a, int64_t b):
        return self.checked(has_edge(self.current(), a, b), (a, b)) == 1

    def shared_partners(self, int64_t a, int64_t b):
        return self.checked(shared_partners(self.current(), a, b), (a, b))

    def degree(self, int64_t vertex):
        return self.checked(degree(self.current(), vertex, ERGMX_BOTH), (vertex,))

    def out_degree(self, int64_t vertex):
        return self.checked(degree(self.current(), vertex, ERGMX_OUT), (vertex,))

    def in_degree(self, int64_t vertex):
        return self.checked(degree(self.current(), vertex, ERGMX_IN), (vertex,))

    def neighbors(self, int64_t vertex):
        return self.listed(vertex, ERGMX_BOTH)

    def out_neighbors(self, int64_t vertex):
        return self.listed(vertex, ERGMX_OUT)

    def in_neighbors(self, int64_t vertex):
        return self.listed(vertex, ERGMX_IN)


ctypedef int (*Compiled)(
    View *, int64_t, int64_t, double *, int64_t, const int64_t *
) noexcept nogil


@cython.final
cdef class PythonKernel:
    """Calls function(view, i, j, out, *arguments), or its `compiled` form if there is one.

    That has the `address` of a `Compiled` function, and the `table` that is its last argument.
    """

    cdef object function, arguments, compiled, buffer, exception
    cdef Compiled address
    cdef const int64_t[::1] table
    cdef const double[::1] result
    cdef NetworkView python_view
    cdef View view
    cdef int32_t i, j

    def __cinit__(self, function, arguments, int32_t n, int32_t n_stats, compiled):
        self.function, self.compiled = function, compiled
        self.arguments = [x.view(PlainArray) if isinstance(x, np.ndarray) else x for x in arguments]
        self.buffer = np.zeros(n_stats)
        self.result, self.python_view = self.buffer, NetworkView()
        self.view.made = <MadeList *>calloc(3 * <size_t>n + 1, sizeof(MadeList))
        if self.view.made == NULL:
            raise MemoryError
        if compiled is not None:
            self.address, self.table = <Compiled><intptr_t>compiled.address, compiled.table

    def __dealloc__(self):
        free(self.view.made)
        free(self.view.store)

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    def error(self):
        """Compiled code cannot say what went wrong or where, so the call is repeated in Python."""
        if self.view.store == NULL:
            return MemoryError()
        if self.exception is None:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                self.interpret()
        return self.exception or PluginError(
            f"{self.function.__name__} failed or gave a change that is not finite for the dyad "
            f"({self.i}, {self.j}). Uncompiled, it gives {self.buffer}."
        )

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef View *view = &self.view
        cdef Py_ssize_t stat, n_stats = self.result.shape[0]
        # Every vertex's list for both sides, and the two that hide a tie, for each side.
        cdef size_t needed = 2 * <size_t>net.n_ties + 4 * <size_t>net.n + 1
        if needed > view.capacity:
            free(view.store)
            view.store, view.capacity = <int32_t *>malloc(2 * needed * sizeof(int32_t)), 2 * needed
            if view.store == NULL:
                return -1
        view.net, view.call, view.used = net, view.call + 1, 0
        view.tail, view.head, self.i, self.j = i | present - 1, j | present - 1, i, j
        if self.address:
            if self.address(view, i, j, out, n_stats, &self.table[0]):
                return -1
        else:
            with gil:
                if not self.interpret():
                    return -1
            for stat in range(n_stats):
                out[stat] = self.result[stat]
        for stat in range(n_stats):
            if not isfinite(out[stat]):
                return -1
        return 0

    cdef bint interpret(self) noexcept:
        self.python_view.view = &self.view
        try:
            self.buffer.fill(0)
            returned = self.function(self.python_view, self.i, self.j, self.buffer, *self.arguments)
            if returned is not None:
                raise PluginError(
                    f"{self.function.__name__} returns a value. Write the change to out[0] instead."
                )
        except BaseException as exception:
            self.exception = exception
        self.python_view.view = NULL
        return self.exception is None
