# Cython's view of ergmx.h, which documents every field, and helpers that make the capsules.

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from "ergmx.h" nogil:
    enum:
        ERGMX_ABI_VERSION
        ERGMX_OUT
        ERGMX_IN
        ERGMX_BOTH
        ERGMX_MOVE_KINDS

    int ergmx_popcount(uint64_t word)
    int ergmx_lowest_bit(uint64_t word)

    ctypedef struct ergmx_neighbors:
        int32_t *vertex
        int32_t degree, capacity

    ctypedef struct ergmx_partner:
        int32_t vertex, of_first, of_second

    ctypedef struct ergmx_partners:
        int32_t first, second, count
        ergmx_partner *partner

    ctypedef struct ergmx_net:
        int32_t n, directed, n_ties, words
        int32_t *ends
        ergmx_neighbors *out
        ergmx_neighbors *into
        uint64_t *out_bits
        uint64_t *in_bits
        ergmx_partners *shared
        ergmx_partners *scratch
        void (*find_partners)(const ergmx_net *, int32_t, int32_t, ergmx_partners *) noexcept nogil
        void *owner

    bint ergmx_has_tie(const ergmx_net *net, int32_t tail, int32_t head)
    int32_t ergmx_relation(const ergmx_net *net, int32_t vertex, int32_t other)
    const ergmx_partners *ergmx_shared_partners(const ergmx_net *net, int32_t i, int32_t j)
    int32_t ergmx_count_partners(
        const ergmx_net *net, int32_t a, int32_t leg_a, int32_t b, int32_t leg_b
    )

    ctypedef struct ergmx_pairs:
        const int64_t *start
        const int32_t *column

    int64_t ergmx_find_pair(const ergmx_pairs *pairs, int32_t row, int32_t column)

    ctypedef struct ergmx_space:
        int32_t directed, n_classes, n_fixed_ties
        const int32_t *vertex_class
        const int32_t *grid
        ergmx_pairs cells, excluded

    int32_t ergmx_cell(const ergmx_space *space, int32_t tail, int32_t head)

    ctypedef struct ergmx_toggle:
        int32_t tail, head, cell, present

    ctypedef struct ergmx_move:
        int32_t n_toggles, capacity, kind, accepted
        double forward, backward
        ergmx_toggle *toggle

    const ergmx_toggle *ergmx_add_toggle(
        ergmx_move *move, const ergmx_net *net, const ergmx_space *space, int32_t i, int32_t j
    )

    ctypedef struct ergmx_rng:
        uint64_t a, b, c, counter

    uint64_t ergmx_random_bits(ergmx_rng *rng)
    double ergmx_uniform(ergmx_rng *rng)
    int32_t ergmx_below(ergmx_rng *rng, int32_t bound)

    ctypedef struct ergmx_header:
        uint32_t version, size
        void *state

    ctypedef int (*ergmx_change)(
        void *, const ergmx_net *, int32_t, int32_t, int, double *
    ) noexcept nogil
    ctypedef int (*ergmx_update)(void *, const ergmx_net *, int32_t, int32_t, int) noexcept nogil
    ctypedef int (*ergmx_propose)(
        void *, const ergmx_net *, const ergmx_space *, ergmx_rng *, ergmx_move *
    ) noexcept nogil
    ctypedef int (*ergmx_reverse)(
        void *, const ergmx_net *, const ergmx_space *, ergmx_move *
    ) noexcept nogil
    ctypedef int (*ergmx_veto)(void *, const ergmx_net *, ergmx_move *) noexcept nogil
    ctypedef int (*ergmx_weigh)(
        void *, const double *, int32_t, const int32_t *, const double *, double *
    ) noexcept nogil
    ctypedef int (*ergmx_decided)(void *, int) noexcept nogil

    ctypedef struct ergmx_term:
        ergmx_header header
        ergmx_change change
        ergmx_update update

    ctypedef struct ergmx_proposal:
        ergmx_header header
        ergmx_propose propose
        ergmx_reverse reverse

    ctypedef struct ergmx_constraint:
        ergmx_header header
        ergmx_veto veto

    ctypedef struct ergmx_distribution:
        ergmx_header header
        ergmx_weigh weigh
        ergmx_decided decided

    ctypedef struct ergmx_submodel:
        ergmx_header header
        int (*change)(void *, int32_t, int32_t, int, double *) noexcept nogil
        int (*toggle)(void *, int32_t, int32_t, int) noexcept nogil
        const ergmx_net *net
        const double *stats
        int32_t n_stats


cdef inline void _release(object capsule) noexcept:
    cdef void *interface = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))
    Py_DECREF(<object>(<ergmx_header *>interface).state)
    PyMem_Free(interface)


cdef inline object _capsule(object owner, const char *name, const void *interface, uint32_t size):
    """A capsule with a copy of the struct. `owner` is its state, and lives as long as it does."""
    cdef ergmx_header *copy = <ergmx_header *>PyMem_Malloc(size)
    if copy == NULL:
        raise MemoryError
    memcpy(copy, interface, size)
    copy[0] = ergmx_header(ERGMX_ABI_VERSION, size, <void *>owner)
    Py_INCREF(owner)
    return PyCapsule_New(copy, name, _release)


cdef inline object term_capsule(object owner, ergmx_change change, ergmx_update update):
    cdef ergmx_term term
    term.change, term.update = change, update
    return _capsule(owner, b"ergmx.term", &term, sizeof(term))


cdef inline object proposal_capsule(object owner, ergmx_propose propose, ergmx_reverse reverse):
    cdef ergmx_proposal proposal
    proposal.propose, proposal.reverse = propose, reverse
    return _capsule(owner, b"ergmx.proposal", &proposal, sizeof(proposal))


cdef inline object constraint_capsule(object owner, ergmx_veto veto):
    cdef ergmx_constraint constraint
    constraint.veto = veto
    return _capsule(owner, b"ergmx.constraint", &constraint, sizeof(constraint))


cdef inline object distribution_capsule(object owner, ergmx_weigh weigh, ergmx_decided decided):
    cdef ergmx_distribution distribution
    distribution.weigh, distribution.decided = weigh, decided
    return _capsule(owner, b"ergmx.distribution", &distribution, sizeof(distribution))


cdef inline ergmx_submodel read_submodel(object submodel) except *:
    """The struct of a `SubModel`. It is valid for as long as the caller keeps that object."""
    capsule = submodel.capsule()
    return (<ergmx_submodel *>PyCapsule_GetPointer(capsule, b"ergmx.submodel"))[0]
