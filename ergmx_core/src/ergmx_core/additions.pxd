# Drawing a dyad on which to add a tie, for any proposal. additions.py describes the three kinds.

from libc.stdint cimport int32_t, uint32_t

from ergmx_core.abi cimport (
    ergmx_below,
    ergmx_has_tie,
    ergmx_move,
    ergmx_neighbors,
    ergmx_net,
    ergmx_partner,
    ergmx_partners,
    ergmx_popcount,
    ergmx_random_bits,
    ergmx_rng,
    ergmx_shared_partners,
    ergmx_toggle,
    ergmx_uniform,
)

cdef extern from *:
    """
    #ifdef __GNUC__
    #define ergmx_prefetch(address) __builtin_prefetch(address)
    #else
    #define ergmx_prefetch(address) ((void)(address))
    #endif
    """
    void prefetch "ergmx_prefetch"(const void *address) noexcept nogil


cdef struct Block:  # a cell's two classes, as ranges of `members`
    int32_t tail_start, tail_size, head_start, head_size


cdef enum:  # kinds of move, as `Additions.tuned` expects them in the tally
    BIRTH = 1
    CLOSURE = 2
    RETURN = 3


cdef enum:
    BATCH = 64
    TABLED = 64
    # A network with more vertices outgrows the processor's cache. What a move will read is then
    # fetched some moves ahead, in stages, since each address is found through the one before.
    LARGE = 20000
    LEAD = 3


cdef struct Additions:
    double birth, closure, reciprocity  # shares
    int32_t n_cells
    const double *chance  # of each dyad of a cell
    const double *keep  # with `alias`, Walker's table over the cells
    const int32_t *alias
    const Block *block
    const int32_t *members
    double reciprocal[TABLED]  # of small numbers, since a division would hold up the step
    # Births do not depend on the network. Drawn in a batch, their memory reads overlap.
    int32_t n_waiting
    int32_t waiting[BATCH][2]
    # For the same reason, a ring of the random bits that will choose tie ends.
    uint32_t n_ends_drawn, end_mask
    uint32_t end_bits[BATCH]


cdef inline tuple read_additions(Additions *additions, table, shares):
    """Take a `BirthTable` and `Additions.shares`. The caller must keep the arrays returned."""
    cdef const double[::1] chance = table.chance, keep
    cdef const int32_t[::1] alias, members = table.space.members
    cdef const int32_t[:, ::1] block = table.space.blocks
    keep, alias = table.alias
    additions.birth, additions.closure, additions.reciprocity = shares
    additions.n_cells, additions.n_waiting = chance.shape[0], 0
    additions.n_ends_drawn = additions.end_mask = 0
    additions.chance, additions.keep, additions.alias = &chance[0], &keep[0], &alias[0]
    additions.block, additions.members = <const Block *>&block[0, 0], &members[0]
    cdef int32_t at
    for at in range(1, TABLED):
        additions.reciprocal[at] = 1.0 / at
    return chance, keep, alias, members, block


cdef inline int32_t draw_alias(
    ergmx_rng *rng, const double *keep, const int32_t *alias, int32_t size
) noexcept nogil:
    cdef double point = ergmx_uniform(rng) * size
    cdef int32_t at = <int32_t>point
    return at + (alias[at] - at) * (point - at >= keep[at])


cdef inline void refill(Additions *births, ergmx_rng *rng) noexcept nogil:
    cdef ergmx_rng local = rng[0]
    cdef Block block
    cdef int32_t at, first, second, within
    for at in range(BATCH):
        block = births.block[draw_alias(&local, births.keep, births.alias, births.n_cells)]
        within = block.tail_start == block.head_start
        first = ergmx_below(&local, block.tail_size)
        second = ergmx_below(&local, block.head_size - within)
        second += within & (second >= first)
        births.waiting[at][0] = births.members[block.tail_start + first]
        births.waiting[at][1] = births.members[block.head_start + second]
    births.n_waiting, rng[0] = BATCH, local


cdef inline void draw_birth(
    Additions *births, ergmx_rng *rng, int32_t *tail, int32_t *head
) noexcept nogil:
    if births.n_waiting == 0:
        refill(births, rng)
    births.n_waiting -= 1
    tail[0], head[0] = births.waiting[births.n_waiting][0], births.waiting[births.n_waiting][1]


cdef inline void fetch_vertex(const ergmx_net *net, int32_t vertex) noexcept nogil:
    prefetch(&net.out[vertex])
    prefetch(&net.into[vertex])


cdef inline void fetch_neighbors(const ergmx_net *net, int32_t vertex) noexcept nogil:
    prefetch(net.out[vertex].vertex)
    prefetch(net.into[vertex].vertex)


cdef inline void fetch_births(const Additions *births, const ergmx_net *net) noexcept nogil:
    cdef int32_t side
    for side in range(2 * (births.n_waiting >= 2 * LEAD)):
        fetch_vertex(net, births.waiting[births.n_waiting - 2 * LEAD][side])
        fetch_neighbors(net, births.waiting[births.n_waiting - LEAD][side])


cdef inline uint32_t coming_end(const Additions *additions, uint32_t ahead) noexcept nogil:
    return additions.end_bits[(additions.n_ends_drawn + ahead) % BATCH] & additions.end_mask


cdef inline int32_t draw_fetched_end(
    Additions *additions, const ergmx_net *net, ergmx_rng *rng
) noexcept nogil:
    """A uniform tie end, by rejection, so that its bits can be drawn before it is needed."""
    cdef uint32_t at, end, count = 2 * net.n_ties
    for at in range(BATCH * (additions.end_mask == 0)):
        additions.end_bits[at] = <uint32_t>ergmx_random_bits(rng)
    while additions.end_mask < count:
        additions.end_mask = 2 * additions.end_mask + 1
    while additions.end_mask // 4 > count:
        additions.end_mask //= 2
    while True:
        if (end := coming_end(additions, 4 * LEAD)) < count:
            prefetch(&net.ends[end])
        if (end := coming_end(additions, 3 * LEAD)) < count:
            fetch_vertex(net, net.ends[end])
            fetch_vertex(net, net.ends[end ^ 1])
        if (end := coming_end(additions, 2 * LEAD)) < count:
            fetch_neighbors(net, net.ends[end])
            fetch_neighbors(net, net.ends[end ^ 1])
        if (end := coming_end(additions, LEAD)) < count:
            for at in range(min(net.out[net.ends[end]].degree, 8)):
                fetch_vertex(net, net.out[net.ends[end]].vertex[at])
        end = coming_end(additions, 0)
        additions.end_bits[additions.n_ends_drawn % BATCH] = <uint32_t>ergmx_random_bits(rng)
        additions.n_ends_drawn += 1
        if end < count:
            return end


cdef inline int32_t total_degree(const ergmx_net *net, int32_t vertex) noexcept nogil:
    return net.out[vertex].degree + net.directed * net.into[vertex].degree


cdef inline int32_t neighbor_at(const ergmx_net *net, int32_t vertex, int32_t at) noexcept nogil:
    """Entry `at` of a vertex's out-neighbours followed by its in-neighbours."""
    cdef int32_t n_out = net.out[vertex].degree
    cdef bint incoming = at >= n_out
    cdef const ergmx_neighbors *neighbors = &net.into[vertex] if incoming else &net.out[vertex]
    return neighbors.vertex[at - incoming * n_out]


cdef inline bint draw_two_path(
    const ergmx_net *net, ergmx_rng *rng, int32_t end, int32_t *tail, int32_t *head
) noexcept nogil:
    """Draw another tie at the vertex of a tie end, if it has one, and give the far vertices."""
    cdef int32_t middle = net.ends[end], others = total_degree(net, middle) - 1
    if others == 0:
        return False
    cdef int32_t at = ergmx_below(rng, others), far = neighbor_at(net, middle, at)
    cdef bint same_side = (not net.directed) | ((at >= net.out[middle].degree) == (end & 1))
    tail[0] = net.ends[end ^ 1]
    head[0] = neighbor_at(net, middle, others) if (far == tail[0]) & same_side else far
    return True


cdef inline double two_path_rate(
    const Additions *additions, const ergmx_net *net, int32_t tail, int32_t head
) noexcept nogil:
    """The chance that `draw_two_path` gives this ordered pair, summed over all tie ends.

    It does not depend on whether the dyad is a tie.
    """
    cdef const ergmx_partners *partners = ergmx_shared_partners(net, tail, head)
    cdef const ergmx_partner *partner
    cdef double rate = 0
    cdef double each
    cdef int32_t at, others
    for at in range(partners.count):
        partner = &partners.partner[at]
        others = total_degree(net, partner.vertex) - 1
        each = additions.reciprocal[others] if others < TABLED else 1.0 / others
        if net.directed:
            each *= ergmx_popcount(partner.of_first) * ergmx_popcount(partner.of_second)
        rate += each
    return rate


cdef inline bint draw_addition(
    Additions *additions, const ergmx_net *net, ergmx_rng *rng, ergmx_move *move,
    int32_t *tail, int32_t *head,
) noexcept nogil:
    """Draw a dyad and set the move's kind. It may be a tie already, or fixed. False for none."""
    cdef double point = ergmx_uniform(rng)
    cdef int32_t end
    if point < additions.birth:
        move.kind = BIRTH
        draw_birth(additions, rng, tail, head)
        if net.n > LARGE:
            fetch_births(additions, net)
        return True
    if net.n_ties == 0:
        return False
    if net.n > LARGE:
        end = draw_fetched_end(additions, net, rng)
    else:
        end = ergmx_below(rng, 2 * net.n_ties)
    if point >= additions.birth + additions.reciprocity:
        move.kind = CLOSURE
        return draw_two_path(net, rng, end, tail, head)
    move.kind = RETURN
    tail[0], head[0] = net.ends[end | 1], net.ends[end & ~1]
    return True


cdef inline double addition_chance(
    const Additions *additions, const ergmx_net *net, const ergmx_toggle *dyad, bint present
) noexcept nogil:
    """The chance that `draw_addition` gives this dyad, in the network without its tie."""
    cdef double per_tie = 1.0 / max(net.n_ties - present, 1)
    cdef double chance = additions.birth * additions.chance[dyad.cell]
    if additions.reciprocity:
        chance += additions.reciprocity * per_tie * ergmx_has_tie(net, dyad.head, dyad.tail)
    if additions.closure:
        # There are two ends to a tie, and without direction also two orders of the pair.
        per_tie *= additions.closure * (0.5 if net.directed else 1)
        chance += per_tie * two_path_rate(additions, net, dyad.tail, dyad.head)
    return chance
