"""A random simple graph with given degrees, and given numbers of ties between blocks of vertices.

Tie t has the slots 2t and 2t + 1, each of which belongs to a block for good. The tie ends of a
block's vertices are shuffled over its slots. Shuffling again until there is no loop or repeated tie
is exactly uniform. Where that would take too long, the faults are repaired by exchanging ends
within a block, and many more such exchanges then mix the graph.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t

from ergmx_core.abi cimport ergmx_below, ergmx_random_bits, ergmx_rng

import numpy as np

cdef enum:
    FEW_FAULTS = 4  # with more in the first shuffle, a faultless one is too rare to wait for
    SHUFFLED_ENDS = 20000  # a small graph gets enough shuffles to deal this many ends
    LEAST_SHUFFLES = 60
    MIXING_PER_TIE = 10
    REPAIRS_PER_TIE = 2000


def wire(const int32_t[::1] degree, const int32_t[::1] block, ties, cells, seed):
    """The ties, or None if no simple graph was found. `cells` has the blocks of each count."""
    slot_block = np.repeat(cells, ties, axis=0).ravel()
    if len(slot_block) == 0:
        return np.empty((0, 2), np.int32)
    cdef Wiring wiring = Wiring(degree, block, slot_block, cells[len(cells) - 1, 1] + 1, seed)
    cdef bint found
    with nogil:
        found = wiring.shuffle_until_simple() or wiring.repair()
        wiring.order_ends()
    return np.asarray(wiring.owner).reshape(-1, 2) if found else None


@cython.final
cdef class Wiring:
    cdef ergmx_rng rng
    cdef int32_t n, n_slots, n_blocks
    cdef const int32_t[::1] slot_block
    cdef int32_t[::1] owner, work
    # Each vertex's slots lie in `held` from `start`, and each block's in `slots` from `first`.
    cdef int32_t *start
    cdef int32_t *held
    cdef int32_t *place  # of each slot in `held`
    cdef int32_t *first
    cdef int32_t *slots
    cdef int32_t *cursor

    def __init__(
        self, const int32_t[::1] degree, const int32_t[::1] block, slot_block, n_blocks, seed
    ):
        cdef int32_t n = degree.shape[0], size = len(slot_block), at, vertex, slot
        self.n, self.n_slots, self.n_blocks, self.slot_block = n, size, n_blocks, slot_block
        self.rng = ergmx_rng(seed[0], seed[1], seed[2], 1)
        for _ in range(12):
            ergmx_random_bits(&self.rng)
        self.owner = np.empty(size, np.int32)
        self.work = np.zeros(3 * <int64_t>size + 2 * (n + n_blocks + 1), np.int32)
        self.held = &self.work[0]
        self.place, self.slots = self.held + size, self.held + 2 * <int64_t>size
        self.start = self.slots + size
        self.first = self.start + n + 1
        self.cursor = self.first + self.n_blocks + 1
        for slot in range(size):
            self.first[self.slot_block[slot] + 1] += 1
        for at in range(self.n_blocks):
            self.first[at + 1] += self.first[at]
            self.cursor[at] = self.first[at]
        for slot in range(size):
            self.slots[self.cursor[self.slot_block[slot]]] = slot
            self.cursor[self.slot_block[slot]] += 1
        for vertex in range(n):
            self.start[vertex + 1] = self.start[vertex] + degree[vertex]
            for _ in range(degree[vertex]):
                self.cursor[block[vertex]] -= 1
                if self.cursor[block[vertex]] < self.first[block[vertex]]:
                    raise ValueError("A block has more tie ends than ties.")
                self.owner[self.slots[self.cursor[block[vertex]]]] = vertex
        if self.start[n] != size:
            raise ValueError("A block has fewer tie ends than ties.")

    cdef int32_t shuffle(self) noexcept nogil:
        """Deal the ends again. Returns about how many loops and repeated ties that makes."""
        cdef int32_t block, at, here, there, vertex, slot, faults = 0
        for block in range(self.n_blocks):
            for at in range(self.first[block] + 1, self.first[block + 1]):
                here = self.slots[at]
                there = self.slots[at - ergmx_below(&self.rng, at - self.first[block] + 1)]
                self.owner[here], self.owner[there] = self.owner[there], self.owner[here]
        for vertex in range(self.n):
            self.cursor[vertex] = self.start[vertex]
        for slot in range(self.n_slots):
            vertex = self.owner[slot]
            self.place[slot], self.held[self.cursor[vertex]] = self.cursor[vertex], slot
            self.cursor[vertex] += 1
        # The cursors now mark each vertex with the last one that was found tied to it.
        for vertex in range(self.n):
            self.cursor[vertex] = -1
        for at in range(self.n_slots):
            vertex, there = self.owner[self.held[at]], self.owner[self.held[at] ^ 1]
            faults += (self.cursor[there] == vertex) & (there >= vertex)
            self.cursor[there] = vertex
        return faults

    cdef bint shuffle_until_simple(self) noexcept nogil:
        cdef int32_t faults = self.shuffle()
        cdef int32_t left = SHUFFLED_ENDS // self.n_slots + LEAST_SHUFFLES * (faults <= FEW_FAULTS)
        if faults > FEW_FAULTS and self.n_slots > 60:
            return False
        while faults and left:
            faults, left = self.shuffle(), left - 1
        return faults == 0

    cdef inline bint is_faulty(self, int32_t slot) noexcept nogil:
        """Whether the slot's tie is a loop or has a twin."""
        cdef int32_t at, count = 0, a = self.owner[slot], b = self.owner[slot ^ 1]
        if self.start[a + 1] - self.start[a] > self.start[b + 1] - self.start[b]:
            a, b = b, a
        for at in range(self.start[a], self.start[a + 1]):
            count += self.owner[self.held[at] ^ 1] == b
        return count > 1

    cdef inline void exchange(self, int32_t a, int32_t b) noexcept nogil:
        self.owner[a], self.owner[b] = self.owner[b], self.owner[a]
        self.place[a], self.place[b] = self.place[b], self.place[a]
        self.held[self.place[a]], self.held[self.place[b]] = a, b

    cdef inline int32_t draw_mate(self, int32_t slot) noexcept nogil:
        cdef int32_t *first = self.first + self.slot_block[slot]
        return self.slots[first[0] + ergmx_below(&self.rng, first[1] - first[0])]

    cdef bint repair(self) noexcept nogil:
        cdef int64_t left = <int64_t>REPAIRS_PER_TIE * (self.n_slots // 2)
        cdef int32_t slot, end, mate, before, after
        cdef bint clean = False
        while not clean:
            clean = True
            for slot in range(0, self.n_slots, 2):
                while self.is_faulty(slot):
                    clean, left = False, left - 1
                    if left < 0:
                        return False
                    end = slot + ergmx_below(&self.rng, 2)
                    mate = self.draw_mate(end)
                    before = 1 + self.is_faulty(mate)
                    self.exchange(end, mate)
                    after = self.is_faulty(end) + self.is_faulty(mate)
                    # Passing a fault on, and now and then making one, gets out of tight corners.
                    if after > before and ergmx_below(&self.rng, self.n_slots):
                        self.exchange(end, mate)
        for _ in range(<int64_t>MIXING_PER_TIE * (self.n_slots // 2)):
            end = ergmx_below(&self.rng, self.n_slots)
            mate = self.draw_mate(end)
            self.exchange(end, mate)
            if self.is_faulty(end) or self.is_faulty(mate):
                self.exchange(end, mate)
        return True

    cdef void order_ends(self) noexcept nogil:
        cdef int32_t slot, a, b
        for slot in range(0, self.n_slots, 2):
            a, b = self.owner[slot], self.owner[slot + 1]
            self.owner[slot], self.owner[slot + 1] = min(a, b), max(a, b)
