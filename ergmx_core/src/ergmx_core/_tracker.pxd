cimport cython
from libc.stdint cimport int32_t

from ergmx_core._graph cimport Graph
from ergmx_core.abi cimport ergmx_term


cdef struct PlacedTerm:
    ergmx_term term
    int32_t first_stat


# Copy a kernel's struct, with NULL for the fields that it predates. Keep the capsule returned.
cdef object read_interface(object kernel, const char *name, void *interface, size_t size)
# Raise the error behind a kernel's failure.
cdef int raise_failure(object kernel) except -1


@cython.final
cdef class Tracker:
    cdef readonly Graph graph
    cdef list kernels, capsules
    cdef PlacedTerm *terms
    cdef int32_t n_terms, n_stats
    cdef bint has_updates
    cdef int32_t failed  # the term that gave an error, or -1 for lack of memory

    # Write every term's change statistics to `out`, which must be zeroed. Gives -1 on failure.
    cdef inline int evaluate(
        self, int32_t tail, int32_t head, bint present, double *out
    ) noexcept nogil:
        cdef int32_t at
        cdef PlacedTerm *placed
        for at in range(self.n_terms):
            placed = &self.terms[at]
            if placed.term.change(
                placed.term.header.state, &self.graph.net, tail, head, present,
                out + placed.first_stat,
            ):
                self.failed = at
                return -1
        return 0

    # Add or remove a tie. Gives -1 on failure.
    cdef inline int toggle(self, int32_t tail, int32_t head, bint present) noexcept nogil:
        if self.has_updates and self.announce(tail, head, present):
            return -1
        if not present:
            return self.graph.add(tail, head)
        self.graph.remove(tail, head)
        return 0

    cdef int announce(self, int32_t tail, int32_t head, bint present) noexcept nogil
    cdef int raise_failure(self) except -1
