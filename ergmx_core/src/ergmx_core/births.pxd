# Drawing dyads in proportion to their birth rates, for any proposal that adds ties.
# The arrays come from ergmx_core.births.BirthTable, which the caller keeps alive.

from libc.stdint cimport int32_t, uint64_t

from ergmx_core.abi cimport (
    ergmx_below,
    ergmx_neighbors,
    ergmx_net,
    ergmx_partner,
    ergmx_partners,
    ergmx_random_bits,
    ergmx_rng,
    ergmx_shared_partners,
    ergmx_uniform,
)


cdef struct Block:  # a cell's two classes, as ranges of `members`
    int32_t tail_start, tail_size, head_start, head_size


cdef struct Births:
    double total
    int32_t n_cells
    const double *rate  # of each dyad of a cell
    const double *keep  # with `alias`, Walker's table over the cells
    const int32_t *alias
    const Block *block
    const int32_t *members


cdef inline Births read_births(table):
    cdef const double[::1] rate = table.rate, keep = table.keep
    cdef const int32_t[::1] alias = table.alias, members = table.members
    cdef const int32_t[:, ::1] block = table.blocks
    return Births(
        table.total, rate.shape[0], &rate[0], &keep[0], &alias[0],
        <const Block *>&block[0, 0], &members[0],
    )


cdef inline int32_t draw_alias(
    ergmx_rng *rng, const double *keep, const int32_t *alias, int32_t size
) noexcept nogil:
    cdef double point = ergmx_uniform(rng) * size
    cdef int32_t at = <int32_t>point
    return at + (alias[at] - at) * (point - at >= keep[at])


cdef inline void draw_birth(
    const Births *births, ergmx_rng *rng, int32_t *tail, int32_t *head
) noexcept nogil:
    """Draw a dyad with probability rate / total."""
    cdef Block block = births.block[draw_alias(rng, births.keep, births.alias, births.n_cells)]
    cdef bint within = block.tail_start == block.head_start
    cdef int32_t first = ergmx_below(rng, block.tail_size)
    cdef int32_t second = ergmx_below(rng, block.head_size - within)
    tail[0] = births.members[block.tail_start + first]
    head[0] = births.members[block.head_start + second + (within & (second >= first))]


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
    """Draw another tie at the vertex of a tie end, and give the two far vertices, if there is one."""
    cdef int32_t middle = net.ends[end], others = total_degree(net, middle) - 1
    if others == 0:
        return False
    cdef int32_t at = ergmx_below(rng, others), far = neighbor_at(net, middle, at)
    cdef bint same_side = (not net.directed) | ((at >= net.out[middle].degree) == (end & 1))
    tail[0] = net.ends[end ^ 1]
    head[0] = neighbor_at(net, middle, others) if (far == tail[0]) & same_side else far
    return True


cdef inline double two_path_rate(const ergmx_net *net, int32_t tail, int32_t head) noexcept nogil:
    """The chance that `draw_two_path` gives this dyad, summed over all tie ends.

    It does not depend on whether the dyad is a tie.
    """
    cdef const ergmx_partners *partners = ergmx_shared_partners(net, tail, head)
    cdef const ergmx_partner *partner
    cdef double paths, rate = 0
    cdef int32_t at
    for at in range(partners.count):
        partner = &partners.partner[at]
        paths = 2
        if net.directed:
            paths = (1 + (partner.of_first == 3)) * (1 + (partner.of_second == 3))
        rate += paths / (total_degree(net, partner.vertex) - 1)
    return rate
