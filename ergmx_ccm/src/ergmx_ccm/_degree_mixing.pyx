"""The kernel that counts the ties between each two degrees, up to a largest."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core.abi cimport ergmx_change, ergmx_net, term_capsule


@cython.final
cdef class DegreeMixing:
    cdef int32_t largest

    def __init__(self, largest):
        self.largest = largest

    def capsule(self):
        return term_capsule(self, <ergmx_change>self.change, NULL)

    cdef inline void add(self, int32_t a, int32_t b, double amount, double *out) noexcept nogil:
        cdef int32_t low = min(a, b), high = max(a, b)
        if high <= self.largest:
            out[high * (high - 1) // 2 + low - 1] += amount

    cdef inline void promote(
        self, const ergmx_net *net, int32_t end, int32_t other, int32_t degree, double *out
    ) noexcept nogil:
        """The other ties of a vertex move up to its new degree."""
        cdef int32_t at, far
        for at in range(net.out[end].degree):
            far = net.out[end].vertex[at]
            if far != other:
                self.add(degree - 1, net.out[far].degree, -1, out)
                self.add(degree, net.out[far].degree, 1, out)

    cdef int change(
        self, const ergmx_net *net, int32_t i, int32_t j, int present, double *out
    ) noexcept nogil:
        cdef int32_t first = net.out[i].degree + 1 - present
        cdef int32_t second = net.out[j].degree + 1 - present
        self.promote(net, i, j, first, out)
        self.promote(net, j, i, second, out)
        self.add(first, second, 1, out)
        return 0
