"""The mutable network of one chain, in memory proportional to its vertices plus its ties.

Ties stand in an array, so that one can be drawn uniformly, and each vertex lists its neighbours.
End 2t of tie t is its tail and end 2t + 1 its head. The second half of a neighbour list holds the
end behind each entry, and `position` points back, so a removal only swaps with last entries.
Small networks also keep a row of bits per vertex.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy

from ergmx_core.abi cimport (
    ERGMX_BOTH,
    ERGMX_IN,
    ERGMX_OUT,
    ergmx_has_tie,
    ergmx_lowest_bit,
    ergmx_neighbors,
    ergmx_net,
    ergmx_partner,
    ergmx_partners,
    ergmx_relation,
)

import numpy as np

# The most vertices for which there are rows of bits, and for which whole rows are compared.
BIT_ROW_LIMIT = 3000
WHOLE_ROW_LIMIT = 640

# A vertex with this many times the other's degree is probed instead of being scanned.
cdef int HUB_RATIO = 16
# Up to this many pairs of neighbours are compared, which reads no memory but the two lists.
cdef int FEW_PAIRS = 36

cdef enum:
    CACHE_LINE = 64
    FIRST_CAPACITY = 8  # so that a short list fills one cache line


@cython.final
cdef class Graph:
    def __cinit__(self, int32_t n, bint directed):
        cdef ergmx_net *net = &self.net
        net.n, net.directed = n, directed
        self.start_lists(<size_t>n * (1 + directed))
        net.into = net.out + <size_t>n * directed
        if n <= BIT_ROW_LIMIT:
            net.words = n // 64 + 1
            net.out_bits = <uint64_t *>allocate(n * net.words * (1 + directed), sizeof(uint64_t))
            net.in_bits = net.out_bits + n * net.words * directed
        self.mark = <int64_t *>allocate(n, sizeof(int64_t))
        self.shared.partner = <ergmx_partner *>allocate(n, sizeof(ergmx_partner))
        self.scratch.partner = <ergmx_partner *>allocate(n, sizeof(ergmx_partner))
        self.shared.first = -1
        net.shared, net.scratch, net.owner = &self.shared, &self.scratch, <void *>self
        if not net.words:
            net.find_partners = partners_from_lists
        elif directed:
            net.find_partners = directed_partners_from_bits
        else:
            net.find_partners = partners_from_bits if n <= WHOLE_ROW_LIMIT else partners_in_row

    def __dealloc__(self):
        cdef size_t at
        if self.net.out != NULL:
            for at in range(<size_t>self.net.n * (1 + self.net.directed)):
                if self.net.out[at].capacity > FIRST_CAPACITY:
                    free(self.net.out[at].vertex)
        free(self.net.out_bits)
        free(self.net.ends)
        free(self.position)
        free(self.mark)
        free(self.shared.partner)
        free(self.scratch.partner)

    cdef int start_lists(self, size_t count) except -1:
        """One block holds the lists until they outgrow it. NumPy gives a large one huge pages."""
        cdef size_t at, size = count * (CACHE_LINE + sizeof(ergmx_neighbors)) + CACHE_LINE
        self.block = np.empty(size, np.uint8)
        cdef size_t start = (<size_t>&self.block[0] // CACHE_LINE + 1) * CACHE_LINE
        self.net.out = <ergmx_neighbors *>(start + count * CACHE_LINE)
        for at in range(count):
            self.net.out[at].vertex = <int32_t *>(start + at * CACHE_LINE)
            self.net.out[at].degree, self.net.out[at].capacity = 0, FIRST_CAPACITY
        return 0

    cdef int add(self, int32_t tail, int32_t head) noexcept nogil:
        cdef ergmx_net *net = &self.net
        cdef int32_t end = 2 * net.n_ties
        if net.n_ties == self.tie_capacity and grow_ties(self):
            return -1
        if reserve(&net.out[tail]) or reserve(&net.into[head]):
            return -1
        net.ends[end], net.ends[end + 1] = tail, head
        self.position[end] = append(&net.out[tail], head, end)
        self.position[end + 1] = append(&net.into[head], tail, end + 1)
        net.n_ties += 1
        note_toggle(net, tail, head)
        return 0

    cdef void remove(self, int32_t tail, int32_t head) noexcept nogil:
        cdef ergmx_net *net = &self.net
        cdef int32_t end = find_tail_end(net, tail, head), last = 2 * (net.n_ties - 1)
        cdef int32_t last_tail = net.ends[last], last_head = net.ends[last + 1]
        drop(&net.out[tail], self.position[end], self.position)
        drop(&net.into[head], self.position[end + 1], self.position)
        if end != last:
            net.ends[end], net.ends[end + 1] = last_tail, last_head
            self.position[end] = self.position[last]
            self.position[end + 1] = self.position[last + 1]
            ends_of(&net.out[last_tail])[self.position[end]] = end
            ends_of(&net.into[last_head])[self.position[end + 1]] = end + 1
        net.n_ties -= 1
        note_toggle(net, tail, head)

    @property
    def n_ties(self):
        return self.net.n_ties

    def ties(self):
        """A copy of the ties, in their present order."""
        if self.net.n_ties == 0:
            return np.empty((0, 2), np.int32)
        return np.array(<int32_t[:self.net.n_ties, :2]>self.net.ends)


cdef void *allocate(size_t count, size_t size) except NULL:
    cdef void *memory = calloc(count + 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef int resize(int32_t **array, size_t length) noexcept nogil:
    cdef void *moved = realloc(array[0], length * sizeof(int32_t))
    if moved == NULL:
        return -1
    array[0] = <int32_t *>moved
    return 0


cdef int grow_ties(Graph graph) noexcept nogil:
    cdef size_t capacity = 2 * <size_t>graph.tie_capacity + 64
    if 2 * capacity > <size_t>INT32_MAX:
        return -1
    if resize(&graph.net.ends, 2 * capacity) or resize(&graph.position, 2 * capacity):
        return -1
    graph.tie_capacity = capacity
    return 0


cdef inline int32_t *ends_of(const ergmx_neighbors *neighbors) noexcept nogil:
    return neighbors.vertex + neighbors.capacity


cdef inline int reserve(ergmx_neighbors *neighbors) noexcept nogil:
    """Make room for one more neighbour."""
    cdef int32_t old = neighbors.capacity, capacity = 2 * old + 8
    if neighbors.degree < old:
        return 0
    cdef int32_t *larger = <int32_t *>malloc(2 * <size_t>capacity * sizeof(int32_t))
    if larger == NULL:
        return -1
    memcpy(larger, neighbors.vertex, old * sizeof(int32_t))
    memcpy(larger + capacity, ends_of(neighbors), old * sizeof(int32_t))
    if old > FIRST_CAPACITY:
        free(neighbors.vertex)
    neighbors.vertex, neighbors.capacity = larger, capacity
    return 0


cdef inline int32_t append(ergmx_neighbors *neighbors, int32_t vertex, int32_t end) noexcept nogil:
    cdef int32_t at = neighbors.degree
    ends_of(neighbors)[at] = end
    neighbors.vertex[at] = vertex
    neighbors.degree = at + 1
    return at


cdef inline void drop(ergmx_neighbors *neighbors, int32_t at, int32_t *position) noexcept nogil:
    cdef int32_t last = neighbors.degree - 1
    cdef int32_t *ends = ends_of(neighbors)
    neighbors.vertex[at] = neighbors.vertex[last]
    ends[at] = ends[last]
    position[ends[at]] = at
    neighbors.degree = last


cdef inline int32_t find_tail_end(const ergmx_net *net, int32_t tail, int32_t head) noexcept nogil:
    cdef bint from_tail = net.out[tail].degree <= net.into[head].degree
    cdef const ergmx_neighbors *neighbors = &net.out[tail] if from_tail else &net.into[head]
    cdef int32_t at = 0, wanted = head if from_tail else tail
    while neighbors.vertex[at] != wanted:
        at += 1
    return ends_of(neighbors)[at] & ~1


cdef inline void note_toggle(ergmx_net *net, int32_t tail, int32_t head) noexcept nogil:
    if net.words:
        net.out_bits[tail * net.words + (head >> 6)] ^= <uint64_t>1 << (head & 63)
        net.in_bits[head * net.words + (tail >> 6)] ^= <uint64_t>1 << (tail & 63)
    net.shared.first = -1


cdef void partners_from_bits(
    const ergmx_net *net, int32_t i, int32_t j, ergmx_partners *found
) noexcept nogil:
    cdef const uint64_t *of_i = net.out_bits + i * net.words
    cdef const uint64_t *of_j = net.out_bits + j * net.words
    cdef uint64_t common, occupied = 0
    cdef int32_t word, count = 0
    # Testing each word in turn would be a branch that the processor cannot predict.
    for word in range(net.words):
        occupied |= <uint64_t>((of_i[word] & of_j[word]) != 0) << word
    while occupied:
        word = ergmx_lowest_bit(occupied)
        common = of_i[word] & of_j[word]
        while common:
            found.partner[count] = ergmx_partner(
                64 * word + ergmx_lowest_bit(common), ERGMX_BOTH, ERGMX_BOTH
            )
            count += 1
            common &= common - 1
        occupied &= occupied - 1
    found.first, found.second, found.count = i, j, count


cdef void partners_in_row(
    const ergmx_net *net, int32_t i, int32_t j, ergmx_partners *found
) noexcept nogil:
    """Look up the neighbours of the vertex with fewer in the other's row."""
    cdef int32_t small = i ^ ((i ^ j) & -<int32_t>(net.out[j].degree < net.out[i].degree))
    cdef const uint64_t *row = net.out_bits + (i ^ j ^ small) * net.words
    cdef ergmx_neighbors neighbors = net.out[small]
    cdef int32_t at, k, count = 0
    for at in range(neighbors.degree):
        k = neighbors.vertex[at]
        found.partner[count] = ergmx_partner(k, ERGMX_BOTH, ERGMX_BOTH)
        count += row[k >> 6] >> (k & 63) & 1
    found.first, found.second, found.count = i, j, count


cdef void directed_partners_from_bits(
    const ergmx_net *net, int32_t i, int32_t j, ergmx_partners *found
) noexcept nogil:
    cdef const uint64_t *from_i = net.out_bits + i * net.words
    cdef const uint64_t *from_j = net.out_bits + j * net.words
    cdef const uint64_t *to_i = net.in_bits + i * net.words
    cdef const uint64_t *to_j = net.in_bits + j * net.words
    cdef uint64_t common, occupied = 0
    cdef int32_t word, bit, count = 0
    for word in range(net.words):
        common = (from_i[word] | to_i[word]) & (from_j[word] | to_j[word])
        occupied |= <uint64_t>(common != 0) << word
    while occupied:
        word = ergmx_lowest_bit(occupied)
        common = (from_i[word] | to_i[word]) & (from_j[word] | to_j[word])
        while common:
            bit = ergmx_lowest_bit(common)
            found.partner[count] = ergmx_partner(
                64 * word + bit,
                (from_i[word] >> bit & 1) * ERGMX_OUT + (to_i[word] >> bit & 1) * ERGMX_IN,
                (from_j[word] >> bit & 1) * ERGMX_OUT + (to_j[word] >> bit & 1) * ERGMX_IN,
            )
            count += 1
            common &= common - 1
        occupied &= occupied - 1
    found.first, found.second, found.count = i, j, count


cdef void partners_from_lists(
    const ergmx_net *net, int32_t i, int32_t j, ergmx_partners *found
) noexcept nogil:
    cdef int64_t degree_i = net.out[i].degree + net.into[i].degree
    cdef int64_t degree_j = net.out[j].degree + net.into[j].degree
    found.first, found.second, found.count = i, j, 0
    if degree_i == 0 or degree_j == 0:
        return
    if degree_i > HUB_RATIO * degree_j or degree_j > HUB_RATIO * degree_i:
        probe_partners(net, i if degree_i < degree_j else j, found)
    elif not net.directed and degree_i * degree_j <= 4 * FEW_PAIRS:
        compare_partners(net, found)
    elif net.directed:
        mark_directed_partners(<Graph>net.owner, found)
    else:
        mark_partners(<Graph>net.owner, found)


cdef void probe_partners(const ergmx_net *net, int32_t small, ergmx_partners *found) noexcept nogil:
    cdef const ergmx_neighbors *neighbors
    cdef ergmx_partner partner
    cdef int32_t incoming, at, k, hub = found.first ^ found.second ^ small
    for incoming in range(1 + net.directed):
        neighbors = &net.into[small] if incoming else &net.out[small]
        for at in range(neighbors.degree):
            k = neighbors.vertex[at]
            if k == hub or (incoming and ergmx_has_tie(net, small, k)):
                continue
            if not net.directed:
                found.partner[found.count] = ergmx_partner(k, ERGMX_BOTH, ERGMX_BOTH)
                found.count += ergmx_has_tie(net, hub, k)
                continue
            partner = ergmx_partner(
                k, ergmx_relation(net, found.first, k), ergmx_relation(net, found.second, k)
            )
            found.partner[found.count] = partner
            found.count += partner.of_first != 0 and partner.of_second != 0


cdef inline void compare_partners(const ergmx_net *net, ergmx_partners *found) noexcept nogil:
    cdef ergmx_neighbors first = net.out[found.first], second = net.out[found.second]
    cdef int32_t at, other, count = 0
    for at in range(second.degree):
        found.partner[count] = ergmx_partner(second.vertex[at], ERGMX_BOTH, ERGMX_BOTH)
        for other in range(first.degree):
            count += first.vertex[other] == second.vertex[at]
    found.count = count


cdef inline void mark_partners(Graph graph, ergmx_partners *found) noexcept nogil:
    cdef ergmx_neighbors first = graph.net.out[found.first], second = graph.net.out[found.second]
    cdef int32_t at, count = 0
    cdef int64_t search = graph.search + 1
    graph.search = search
    for at in range(first.degree):
        graph.mark[first.vertex[at]] = search
    for at in range(second.degree):
        found.partner[count] = ergmx_partner(second.vertex[at], ERGMX_BOTH, ERGMX_BOTH)
        count += graph.mark[second.vertex[at]] == search
    found.count = count


cdef void mark_directed_partners(Graph graph, ergmx_partners *found) noexcept nogil:
    """Mark each neighbour with a bit for each of the four lists that it is in."""
    cdef const ergmx_neighbors *lists[4]
    cdef int32_t which, at, k, count = 0
    cdef int64_t seen, search = graph.search + 16
    graph.search = search
    lists[0], lists[1] = &graph.net.out[found.first], &graph.net.into[found.first]
    lists[2], lists[3] = &graph.net.out[found.second], &graph.net.into[found.second]
    for which in range(4):
        for at in range(lists[which].degree):
            k = lists[which].vertex[at]
            seen = max(graph.mark[k] - search, 0)
            graph.mark[k] = search + seen + (1 << which)
            found.partner[count].vertex = k
            count += (which >= 2) & (seen > 0) & (seen < 4)
    for at in range(count):
        seen = graph.mark[found.partner[at].vertex] - search
        found.partner[at].of_first, found.partner[at].of_second = seen & 3, seen >> 2
    found.count = count
