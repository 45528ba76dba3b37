"""Counting shortest paths, by breadth-first searches from 64 sources at once.

Each vertex has a word with a bit for each source (Then et al. 2014, "The more the merrier").
"""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from ergmx_core.abi cimport ergmx_popcount

import numpy as np


cdef class Geodesics:
    """Searches in one network. It is given as rows of out-neighbours, as in a sparse matrix."""

    cdef const int64_t[::1] start
    cdef const int32_t[::1] neighbor
    cdef uint64_t[::1] seen, bits
    cdef int32_t[::1] lists
    cdef int64_t[::1] counts
    cdef int32_t n, longest

    def __init__(self, start, neighbor):
        self.start, self.neighbor, self.n = start, neighbor, len(start) - 1
        self.seen, self.bits = np.zeros(self.n, np.uint64), np.zeros(2 * self.n, np.uint64)
        self.lists = np.empty(2 * self.n + 2, np.int32)
        self.counts = np.zeros(self.n + 1, np.int64)

    def histogram(self):
        """The pairs found so far at each distance from 1."""
        return np.array(self.counts[1:self.longest + 1])

    def search(self, const int32_t[::1] sources):
        cdef Py_ssize_t first = 0
        with nogil:
            while first < sources.shape[0]:
                self.search_word(&sources[first], min(sources.shape[0] - first, 64))
                first += 64

    cdef void search_word(self, const int32_t *sources, int32_t size) noexcept nogil:
        cdef uint64_t *seen = &self.seen[0]
        cdef uint64_t *arrived = &self.bits[0]
        cdef uint64_t *arriving = &self.bits[self.n]
        cdef int32_t *frontier = &self.lists[0]
        cdef int32_t *following = &self.lists[self.n + 1]
        cdef int32_t at, vertex, other, count, distance = 0
        cdef int64_t entry, found
        cdef uint64_t carried, fresh
        memset(seen, 0, self.n * sizeof(uint64_t))
        for at in range(size):
            frontier[at] = sources[at]
            seen[sources[at]] = arrived[sources[at]] = <uint64_t>1 << at
        while size:
            count, found = 0, 0
            for at in range(size):
                vertex = frontier[at]
                carried, arrived[vertex] = arrived[vertex], 0
                for entry in range(self.start[vertex], self.start[vertex + 1]):
                    other = self.neighbor[entry]
                    fresh = carried & ~seen[other]
                    # Always written, and kept only if the vertex is new to this level.
                    following[count] = other
                    count += (fresh != 0) & (arriving[other] == 0)
                    arriving[other] |= fresh
                    seen[other] |= fresh
                    found += ergmx_popcount(fresh)
            distance += 1
            if found:
                self.counts[distance] += found
                self.longest = max(self.longest, distance)
            size, frontier, following = count, following, frontier
            arrived, arriving = arriving, arrived
