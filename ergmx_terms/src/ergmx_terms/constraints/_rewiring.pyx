"""The moves of the rewiring proposal, which rewiring.py describes.

Every move has a reverse of its own kind, so the Hastings ratio never involves the kinds' shares.
Each function leaves the move empty, or returns False, if its draw is no legal move.
"""

cimport cython
from libc.math cimport pow
from libc.stdint cimport int32_t, uint8_t

from ergmx_core.abi cimport (
    ergmx_add_toggle,
    ergmx_below,
    ergmx_has_tie,
    ergmx_move,
    ergmx_neighbors,
    ergmx_net,
    ergmx_propose,
    ergmx_reverse,
    ergmx_rng,
    ergmx_space,
    ergmx_toggle,
    ergmx_uniform,
    proposal_capsule,
)
from ergmx_core.additions cimport Additions, addition_chance, draw_addition, read_additions

MOVES = (
    "swap", "move head", "move tail", "relocate", "toggle",
    "closed trail", "open trails", "transfer", "exchange",
)

cdef enum Move:
    SWAP
    MOVE_HEAD
    MOVE_TAIL
    RELOCATE
    TOGGLE
    CLOSED_TRAIL
    OPEN_TRAILS
    TRANSFER
    EXCHANGE

# The chance that a trail takes in one more tie.
cdef double LONGER = 0.5


cdef struct Draft:  # a move in the making
    const ergmx_net *net
    const ergmx_space *space
    ergmx_rng *rng
    ergmx_move *move


cdef inline bint change(Draft *draft, int32_t a, int32_t b, bint flip, bint present) noexcept nogil:
    """Toggle a -> b, or with `flip` b -> a, if it is free and its state is as expected."""
    cdef const ergmx_toggle *toggle = ergmx_add_toggle(
        draft.move, draft.net, draft.space, b if flip else a, a if flip else b
    )
    return toggle != NULL and toggle.present == present


cdef inline const ergmx_neighbors *ties_of(
    const ergmx_net *net, int32_t vertex, bint incoming
) noexcept nogil:
    return &net.into[vertex] if incoming else &net.out[vertex]


cdef inline int32_t any_neighbor(Draft *draft, int32_t vertex, bint incoming) noexcept nogil:
    """A vertex without neighbours gets itself, which `change` then refuses."""
    cdef const ergmx_neighbors *neighbors = ties_of(draft.net, vertex, incoming)
    if neighbors.degree == 0:
        return vertex
    return neighbors.vertex[ergmx_below(draft.rng, neighbors.degree)]


cdef inline int32_t n_free_ties(const Draft *draft) noexcept nogil:
    return draft.net.n_ties - draft.space.n_fixed_ties


cdef inline bint remove_any(Draft *draft, bint flip, int32_t *near, int32_t *far) noexcept nogil:
    """Remove a free tie. `near` is its tail, or with `flip` its head; without direction, either."""
    if n_free_ties(draft) == 0:
        return False
    cdef int32_t end = 2 * draft.space.n_fixed_ties + ergmx_below(draft.rng, 2 * n_free_ties(draft))
    if draft.net.directed:
        end = end & ~1 | flip
    near[0], far[0] = draft.net.ends[end], draft.net.ends[end ^ 1]
    return change(draft, near[0], far[0], flip, True)


cdef bint closed_trail(Draft *draft) noexcept nogil:
    """Two or more ties pass their heads round. The move is its own mirror image."""
    cdef int32_t first, last, near, far
    if not remove_any(draft, False, &first, &last):
        return False
    while True:
        if not (remove_any(draft, False, &near, &far) and change(draft, near, last, False, False)):
            return False
        last = far
        if ergmx_uniform(draft.rng) >= LONGER:
            return change(draft, first, last, False, False)


cdef bint open_trail(Draft *draft, int32_t *removed, int32_t *added) noexcept nogil:
    """Removals and additions in turn along a trail, each of whose two ends is one or the other.

    The reverse draws the added ties where this draws the removed ones, and the opposite ends.
    """
    cdef bint flip = ergmx_below(draft.rng, 2)
    cdef bint adds_first = ergmx_below(draft.rng, 2), adds_last = ergmx_below(draft.rng, 2)
    cdef int32_t near, far, inner = 0, n = draft.net.n
    cdef int32_t last = ergmx_below(draft.rng, n) if adds_first else -1
    while True:
        if not remove_any(draft, flip, &near, &far):
            return False
        if last >= 0 and not change(draft, near, last, flip, False):
            return False
        last, inner = far, inner + 1
        if ergmx_uniform(draft.rng) >= LONGER:
            break
    if adds_last and not change(draft, ergmx_below(draft.rng, n), last, flip, False):
        return False
    cdef int32_t growth = adds_first + adds_last - 1
    removed[0] += inner
    added[0] += inner + growth
    draft.move.backward *= pow(LONGER * n * n, growth)
    return inner + growth > 0


cdef bint open_trails(Draft *draft, bint keep_count) noexcept nogil:
    """One trail, or two whose gains may cancel if the number of ties must be kept."""
    cdef int32_t removed = 0, added = 0
    cdef double ends = 2 - draft.net.directed, before = n_free_ties(draft)
    if not open_trail(draft, &removed, &added):
        return False
    if keep_count and ergmx_below(draft.rng, 2) and not open_trail(draft, &removed, &added):
        return False
    cdef double after = before + added - removed
    draft.move.backward *= pow(before / after, removed) * pow(ends * after, removed - added)
    return added == removed or not keep_count


cdef inline bint lacks(
    const ergmx_net *net, int32_t vertex, int32_t other, bint incoming
) noexcept nogil:
    """Whether the vertex could gain `other` as a neighbour on this side."""
    if incoming:
        vertex, other = other, vertex
    return vertex != other and not ergmx_has_tie(net, vertex, other)


cdef inline bint pass_on(
    Draft *draft, int32_t giver, int32_t taker, int32_t other, bint incoming
) noexcept nogil:
    return change(draft, giver, other, incoming, True) and change(
        draft, taker, other, incoming, False
    )


cdef inline int32_t count_private(
    const ergmx_net *net, int32_t vertex, int32_t rival, bint incoming
) noexcept nogil:
    cdef const ergmx_neighbors *neighbors = ties_of(net, vertex, incoming)
    cdef int32_t at, count = 0
    for at in range(neighbors.degree):
        count += lacks(net, rival, neighbors.vertex[at], incoming)
    return count


cdef bint transfer(Draft *draft) noexcept nogil:
    """One vertex hands another enough of its ties that the two exchange their degrees."""
    cdef const ergmx_net *net = draft.net
    cdef bint incoming = ergmx_below(draft.rng, 2)
    cdef int32_t rich = ergmx_below(draft.rng, net.n), poor = ergmx_below(draft.rng, net.n)
    cdef const ergmx_neighbors *neighbors = ties_of(net, rich, incoming)
    cdef int32_t at, other, owed = neighbors.degree - ties_of(net, poor, incoming).degree
    cdef int32_t left = count_private(net, rich, poor, incoming)
    if not 0 < owed <= left:
        return False
    cdef int32_t returnable = count_private(net, poor, rich, incoming) + owed
    for at in range(owed):
        draft.move.backward *= <double>(left - at) / (returnable - at)
    for at in range(neighbors.degree):
        other = neighbors.vertex[at]
        if lacks(net, poor, other, incoming):
            if ergmx_below(draft.rng, left) < owed:
                owed -= 1
                if not pass_on(draft, rich, poor, other, incoming):
                    return False
            left -= 1
    return True


cdef bint exchange(Draft *draft) noexcept nogil:
    """Two vertices exchange all their ties."""
    cdef const ergmx_net *net = draft.net
    cdef int32_t a = ergmx_below(draft.rng, net.n), b = ergmx_below(draft.rng, net.n)
    if a == b or not (hand_over(draft, a, b) and hand_over(draft, b, a)):
        return False
    if ergmx_has_tie(net, a, b) == ergmx_has_tie(net, b, a):
        return True
    cdef bint flip = ergmx_has_tie(net, b, a)
    return change(draft, a, b, flip, True) and change(draft, b, a, flip, False)


cdef bint hand_over(Draft *draft, int32_t giver, int32_t taker) noexcept nogil:
    cdef const ergmx_neighbors *neighbors
    cdef int32_t incoming, at, other
    for incoming in range(1 + draft.net.directed):
        neighbors = ties_of(draft.net, giver, incoming)
        for at in range(neighbors.degree):
            other = neighbors.vertex[at]
            if lacks(draft.net, taker, other, incoming):
                if not pass_on(draft, giver, taker, other, incoming):
                    return False
    return True


@cython.final
cdef class RewiringKernel:
    cdef tuple arrays
    cdef Additions additions
    cdef const double[::1] cumulative
    cdef const uint8_t[::1] second_mode
    cdef bint two_mode, keep_count
    cdef bint keep_distribution[2]
    cdef int32_t drawn

    def __init__(self, table, additions, cumulative, second_mode, keep_distribution, keep_count):
        self.cumulative, self.two_mode = cumulative, second_mode is not None
        self.second_mode = second_mode.view("u1") if self.two_mode else None
        self.keep_distribution, self.keep_count = keep_distribution, keep_count
        self.arrays = read_additions(&self.additions, table, additions)

    def capsule(self):
        return proposal_capsule(self, <ergmx_propose>self.propose, <ergmx_reverse>self.reverse)

    cdef int propose(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_rng *rng, ergmx_move *move
    ) noexcept nogil:
        cdef Draft draft = Draft(net, space, rng, move)
        cdef double point = ergmx_uniform(rng)
        self.drawn, move.kind = 0, 0
        while point >= self.cumulative[self.drawn]:
            self.drawn += 1
        if not self.draw(&draft):
            move.n_toggles = 0
        elif self.drawn <= TOGGLE:
            move.forward = self.chance(net, space, move, False)
        return 0

    cdef int reverse(
        self, const ergmx_net *net, const ergmx_space *space, ergmx_move *move
    ) noexcept nogil:
        if self.drawn <= TOGGLE:
            move.backward = self.chance(net, space, move, True)
        return 0

    cdef inline bint draw(self, Draft *draft) noexcept nogil:
        cdef int32_t a, b, c, d
        if self.drawn == CLOSED_TRAIL:
            return closed_trail(draft)
        if self.drawn == OPEN_TRAILS:
            return open_trails(draft, self.keep_count)
        if self.drawn == TRANSFER:
            return transfer(draft)
        if self.drawn == EXCHANGE:
            return exchange(draft)
        if self.drawn == TOGGLE and ergmx_below(draft.rng, 2):
            return remove_any(draft, False, &b, &d)
        if not draw_addition(&self.additions, draft.net, draft.rng, draft.move, &a, &c):
            return False
        if not change(draft, a, c, False, False):
            return False
        if self.drawn == SWAP:
            b, d = any_neighbor(draft, a, False), any_neighbor(draft, c, True)
            return (
                change(draft, a, b, False, True)
                and change(draft, d, c, False, True)
                and change(draft, d, b, False, False)
            )
        if self.drawn == RELOCATE:
            return remove_any(draft, False, &b, &d)
        return self.drawn == TOGGLE or self.move_end(draft, a, c)

    cdef inline bint move_end(self, Draft *draft, int32_t tail, int32_t head) noexcept nogil:
        """The end of the new tie that stays put gives up another of its ties."""
        cdef const ergmx_net *net = draft.net
        cdef bint incoming = self.drawn == MOVE_TAIL
        if self.two_mode:
            if self.second_mode[tail]:
                tail, head = head, tail
        elif not net.directed and ergmx_below(draft.rng, 2):
            tail, head = head, tail
        cdef int32_t gains = tail if incoming else head, stays = head if incoming else tail
        cdef int32_t loses = any_neighbor(draft, stays, incoming)
        cdef bint side = not incoming
        if self.keep_distribution[side]:
            if ties_of(net, loses, side).degree != ties_of(net, gains, side).degree + 1:
                return False
        return change(draft, stays, loses, incoming, True)

    cdef inline double chance(
        self, const ergmx_net *net, const ergmx_space *space, const ergmx_move *move, bint backwards
    ) noexcept nogil:
        """The chance of drawing the move, or its reverse, up to factors that the two share."""
        cdef const ergmx_toggle *toggle
        cdef double weight, total = 0
        cdef int32_t at
        for at in range(move.n_toggles):
            toggle = &move.toggle[at]
            if toggle.present == backwards:  # a swap can start from either of its additions
                weight = addition_chance(&self.additions, net, toggle, False)
                if self.drawn == SWAP:
                    weight /= <double>net.out[toggle.tail].degree * net.into[toggle.head].degree
                total += weight
        return total if total else 1.0 / (net.n_ties - space.n_fixed_ties)
