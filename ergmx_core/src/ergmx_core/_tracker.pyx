"""A network together with the kernels of some terms. Every statistic is computed through it."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from ergmx_core._graph cimport Graph
from ergmx_core.abi cimport ERGMX_ABI_VERSION, ergmx_has_tie, ergmx_header, ergmx_term

import numpy as np

from ergmx_core.errors import PluginError

ABI_VERSION = ERGMX_ABI_VERSION


cdef str describe(kernel):
    return f"{type(kernel).__module__}.{type(kernel).__qualname__}"


cdef object read_interface(object kernel, const char *name, void *interface, size_t size):
    capsule = kernel.capsule()
    if not PyCapsule_IsValid(capsule, name):
        raise PluginError(f"{describe(kernel)} must give a capsule named '{name.decode()}'.")
    cdef const ergmx_header *header = <ergmx_header *>PyCapsule_GetPointer(capsule, name)
    if header.version != ERGMX_ABI_VERSION:
        raise PluginError(
            f"{describe(kernel)} was built for version {header.version} of the binary interface, "
            f"but this is version {ERGMX_ABI_VERSION}. Rebuild it with the present ergmx.h."
        )
    memset(interface, 0, size)
    memcpy(interface, header, min(size, header.size))
    if (<void **>(<ergmx_header *>interface + 1))[0] == NULL:
        raise PluginError(f"{describe(kernel)} leaves out the first function of its struct.")
    return capsule


cdef int raise_failure(object kernel) except -1:
    if hasattr(kernel, "error"):
        raise kernel.error()
    raise PluginError(f"{describe(kernel)} reported a failure.")


@cython.final
cdef class Tracker:
    """Starts as the empty network. `sizes` gives each kernel's number of statistics."""

    def __cinit__(self, int32_t n, bint directed, list kernels, list sizes):
        self.graph = Graph(n, directed)
        self.kernels, self.capsules, self.failed = kernels, [], -1
        self.terms = <PlacedTerm *>PyMem_Malloc(len(kernels) * sizeof(PlacedTerm))
        if self.terms == NULL:
            raise MemoryError
        cdef PlacedTerm *placed
        for kernel, size in zip(kernels, sizes, strict=True):
            placed = &self.terms[self.n_terms]
            self.capsules.append(
                read_interface(kernel, b"ergmx.term", &placed.term, sizeof(ergmx_term))
            )
            placed.first_stat = self.n_stats
            self.has_updates |= placed.term.update != NULL
            self.n_terms += 1
            self.n_stats += size

    def __dealloc__(self):
        PyMem_Free(self.terms)

    cdef int announce(self, int32_t tail, int32_t head, bint present) noexcept nogil:
        cdef int32_t at
        cdef ergmx_term *term
        for at in range(self.n_terms):
            term = &self.terms[at].term
            if term.update and term.update(term.header.state, &self.graph.net, tail, head, present):
                self.failed = at
                return -1
        return 0

    cdef int raise_failure(self) except -1:
        if self.failed < 0:
            raise MemoryError("The network has more ties than memory can hold.")
        return raise_failure(self.kernels[self.failed])

    def toggle_all(self, const int32_t[:, ::1] dyads):
        """Toggle the dyads in order, and return the total change in the statistics."""
        check_dyads(self.graph, dyads)
        cdef double[::1] total = np.zeros(self.n_stats + 1), change = np.zeros(self.n_stats + 1)
        cdef Py_ssize_t at, stat
        cdef bint present
        for at in range(dyads.shape[0]):
            present = ergmx_has_tie(&self.graph.net, dyads[at, 0], dyads[at, 1])
            if self.evaluate(dyads[at, 0], dyads[at, 1], present, &change[0]):
                self.raise_failure()
            if self.toggle(dyads[at, 0], dyads[at, 1], present):
                self.raise_failure()
            for stat in range(self.n_stats):
                total[stat] += -change[stat] if present else change[stat]
                change[stat] = 0
            PyErr_CheckSignals()
        return np.asarray(total)[:self.n_stats]

    def changes(self, const int32_t[:, ::1] dyads):
        """Each dyad's change statistics, a row to a dyad, and whether it is a tie."""
        check_dyads(self.graph, dyads)
        cdef Py_ssize_t at, count = dyads.shape[0]
        rows, tied = np.zeros(count * self.n_stats + 1), np.empty(count, np.uint8)
        cdef double[::1] out = rows
        cdef uint8_t[::1] present = tied
        for at in range(count):
            present[at] = ergmx_has_tie(&self.graph.net, dyads[at, 0], dyads[at, 1])
            if self.evaluate(dyads[at, 0], dyads[at, 1], present[at], &out[at * self.n_stats]):
                self.raise_failure()
            if at % 16 == 0:
                PyErr_CheckSignals()
        return rows[:count * self.n_stats].reshape(count, self.n_stats), tied.view(bool)


cdef int check_dyads(Graph graph, const int32_t[:, ::1] dyads) except -1:
    cdef Py_ssize_t at
    cdef int32_t tail, head, n = graph.net.n
    if dyads.shape[1] != 2:
        raise ValueError("Dyads must have two columns.")
    for at in range(dyads.shape[0]):
        tail, head = dyads[at, 0], dyads[at, 1]
        ordered = tail != head if graph.net.directed else tail < head
        if not (ordered and 0 <= tail < n and 0 <= head < n):
            raise ValueError(f"({tail}, {head}) is not a dyad of this network.")
    return 0
