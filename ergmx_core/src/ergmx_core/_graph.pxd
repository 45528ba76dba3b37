cimport cython
from libc.stdint cimport int32_t, int64_t

from ergmx_core.abi cimport ergmx_net, ergmx_partners


@cython.final
cdef class Graph:
    cdef ergmx_net net
    cdef int32_t tie_capacity
    cdef int32_t *position  # where each tie end stands in its vertex's neighbour list
    cdef int64_t *mark  # per vertex: the search that last met it, and how it was tied
    cdef int64_t search
    cdef ergmx_partners shared, scratch
    cdef unsigned char[::1] block

    cdef int start_lists(self, size_t count) except -1

    # The tie must be absent, and tail < head without direction. Gives -1 if memory runs out.
    cdef int add(self, int32_t tail, int32_t head) noexcept nogil
    # The tie must be present.
    cdef void remove(self, int32_t tail, int32_t head) noexcept nogil
