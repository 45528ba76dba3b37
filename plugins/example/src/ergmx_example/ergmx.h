/* The binary interface between the sampler and its plugins.
 *
 * A plugin hands over a term, proposal, constraint or distribution in a PyCapsule. Each belongs
 * to one chain and is called without the GIL. A function that returns int gives 0 for success;
 * anything else stops the chain and raises in Python.
 *
 * Within a version, fields are only appended. The core reads none beyond a struct's `size`.
 */
#ifndef ERGMX_H
#define ERGMX_H

#include <stdint.h>

#define ERGMX_ABI_VERSION 1

#ifdef _MSC_VER
#include <intrin.h>
#define ergmx_popcount(word) ((int)__popcnt64(word))
#define ergmx_lowest_bit(word) ((int)_tzcnt_u64(word))
#else
#define ergmx_popcount(word) __builtin_popcountll(word)
#define ergmx_lowest_bit(word) __builtin_ctzll(word)
#endif

/* ---- The network ---- */

/* How a vertex is tied to another. Without direction every tie is ERGMX_BOTH. */
enum { ERGMX_OUT = 1, ERGMX_IN = 2, ERGMX_BOTH = 3 };

typedef struct {
    int32_t *vertex; /* in no particular order */
    int32_t degree, capacity;
} ergmx_neighbors;

typedef struct {
    int32_t vertex;
    int32_t of_first, of_second; /* how each vertex of the pair is tied to it */
} ergmx_partner;

/* The vertices that are tied, in either direction, to both of a pair. */
typedef struct {
    int32_t first, second, count;
    ergmx_partner *partner;
} ergmx_partners;

typedef struct ergmx_net {
    int32_t n, directed, n_ties;
    int32_t words;                /* in a row of bits; 0 if the network is too large for rows */
    int32_t *ends;                /* tail and head of each tie; tail < head without direction */
    ergmx_neighbors *out, *into;  /* the same lists without direction */
    uint64_t *out_bits, *in_bits; /* likewise; NULL if `words` is 0 */
    ergmx_partners *shared;       /* cache of ergmx_shared_partners */
    ergmx_partners *scratch;      /* a second list, for use within one call */
    void (*find_partners)(const struct ergmx_net *, int32_t, int32_t, ergmx_partners *);
    void *owner;
} ergmx_net;

static inline int ergmx_has_tie(const ergmx_net *net, int32_t tail, int32_t head) {
    if (net->words) return (net->out_bits[(int64_t)tail * net->words + (head >> 6)] >> (head & 63)) & 1;
    int from_tail = net->out[tail].degree <= net->into[head].degree;
    const ergmx_neighbors *list = from_tail ? &net->out[tail] : &net->into[head];
    int32_t wanted = from_tail ? head : tail;
    int found = 0;
    for (int32_t at = 0; at < list->degree; at++) found |= list->vertex[at] == wanted;
    return found;
}

/* How `vertex` is tied to `other`, or 0. */
static inline int32_t ergmx_relation(const ergmx_net *net, int32_t vertex, int32_t other) {
    return ergmx_has_tie(net, vertex, other) * ERGMX_OUT + ergmx_has_tie(net, other, vertex) * ERGMX_IN;
}

/* The partners of the dyad in hand, found once for the proposal and all the terms. */
static inline const ergmx_partners *ergmx_shared_partners(const ergmx_net *net, int32_t i, int32_t j) {
    if (net->shared->first != i || net->shared->second != j) net->find_partners(net, i, j, net->shared);
    return net->shared;
}

/* How many vertices have `a` tied to them as `leg_a` requires, and `b` as `leg_b` does.
 * It may overwrite the network's `scratch`. */
static inline int32_t ergmx_count_partners(const ergmx_net *net, int32_t a, int32_t leg_a, int32_t b, int32_t leg_b) {
    int32_t count = 0;
    if (net->words && leg_a != ERGMX_BOTH && leg_b != ERGMX_BOTH) {
        const uint64_t *of_a = (leg_a == ERGMX_OUT ? net->out_bits : net->in_bits) + a * net->words;
        const uint64_t *of_b = (leg_b == ERGMX_OUT ? net->out_bits : net->in_bits) + b * net->words;
        for (int32_t word = 0; word < net->words; word++) count += ergmx_popcount(of_a[word] & of_b[word]);
        return count;
    }
    net->find_partners(net, a, b, net->scratch);
    if (!net->directed) return net->scratch->count;
    for (int32_t at = 0; at < net->scratch->count; at++) {
        const ergmx_partner *partner = &net->scratch->partner[at];
        count += ((partner->of_first & leg_a) == leg_a) & ((partner->of_second & leg_b) == leg_b);
    }
    return count;
}

/* ---- The dyads that may change ---- */

/* A sparse set of pairs: the sorted columns of row r lie between start[r] and start[r + 1]. */
typedef struct {
    const int64_t *start;
    const int32_t *column;
} ergmx_pairs;

/* The position of a pair in the set, or -1. */
static inline int64_t ergmx_find_pair(const ergmx_pairs *pairs, int32_t row, int32_t column) {
    int64_t low = pairs->start[row], length = pairs->start[row + 1] - low;
    if (length == 0) return -1;
    while (length > 1) {
        int64_t half = length / 2;
        low += pairs->column[low + half] <= column ? half : 0;
        length -= half;
    }
    return pairs->column[low] == column ? low : -1;
}

/* Free dyads are grouped in cells, which are pairs of vertex classes. */
typedef struct {
    int32_t directed, n_classes;
    int32_t n_fixed_ties; /* ties on fixed dyads: the first ones of the network's `ends` */
    const int32_t *vertex_class;
    const int32_t *grid; /* the cell of each pair of classes; NULL if there are too many */
    ergmx_pairs cells;
    ergmx_pairs excluded; /* fixed dyads within cells; `start` is NULL if there are none */
} ergmx_space;

/* The cell of a dyad, or -1 if it is fixed. Without direction, tail < head. */
static inline int32_t ergmx_cell(const ergmx_space *space, int32_t tail, int32_t head) {
    int32_t a = space->vertex_class[tail], b = space->vertex_class[head];
    if (space->excluded.start && ergmx_find_pair(&space->excluded, tail, head) >= 0) return -1;
    if (space->grid) return space->grid[a * space->n_classes + b];
    int flip = !space->directed && a > b;
    return (int32_t)ergmx_find_pair(&space->cells, flip ? b : a, flip ? a : b);
}

/* ---- Moves ---- */

enum { ERGMX_MOVE_KINDS = 8 };

typedef struct {
    int32_t tail, head, cell, present;
} ergmx_toggle;

typedef struct {
    int32_t n_toggles; /* arrives as 0; left at 0, the step is a rejection */
    int32_t capacity;
    int32_t kind; /* below ERGMX_MOVE_KINDS; steps are tallied by kind for tuning */
    int32_t accepted; /* whether the chain's previous step was; do not change it */
    /* The chances of proposing this move and then its reverse, up to a common factor. They arrive
     * as 1, and backward / forward is the Hastings ratio. */
    double forward, backward;
    ergmx_toggle *toggle;
} ergmx_move;

/* Append a toggle. A loop, a fixed dyad or one already in the move empties the move and gives NULL. */
static inline const ergmx_toggle *ergmx_add_toggle(ergmx_move *move, const ergmx_net *net,
                                                   const ergmx_space *space, int32_t i, int32_t j) {
    int32_t flip = (i ^ j) & -(int32_t)((i > j) & !net->directed);
    int32_t tail = i ^ flip, head = j ^ flip, count = move->n_toggles;
    int32_t cell = ergmx_cell(space, tail, head);
    move->n_toggles = 0;
    if ((i == j) | (cell < 0) | (count == move->capacity)) return 0;
    for (int32_t at = 0; at < count; at++)
        if (move->toggle[at].tail == tail && move->toggle[at].head == head) return 0;
    ergmx_toggle *toggle = &move->toggle[count];
    toggle->tail = tail, toggle->head = head, toggle->cell = cell;
    toggle->present = ergmx_has_tie(net, tail, head);
    move->n_toggles = count + 1;
    return toggle;
}

/* ---- Random numbers: Doty-Humphrey's SFC64, with the state laid out as NumPy's ---- */

typedef struct {
    uint64_t a, b, c, counter;
} ergmx_rng;

static inline uint64_t ergmx_random_bits(ergmx_rng *rng) {
    uint64_t result = rng->a + rng->b + rng->counter++;
    rng->a = rng->b ^ (rng->b >> 11);
    rng->b = rng->c * 9;
    rng->c = ((rng->c << 24) | (rng->c >> 40)) + result;
    return result;
}

/* Uniform on [0, 1). */
static inline double ergmx_uniform(ergmx_rng *rng) {
    return (double)(int64_t)(ergmx_random_bits(rng) >> 11) * (1.0 / 9007199254740992.0);
}

/* Uniform on 0 .. bound - 1. */
static inline int32_t ergmx_below(ergmx_rng *rng, int32_t bound) {
    uint64_t bits = ergmx_random_bits(rng), size = (uint32_t)bound;
    return (int32_t)(((bits >> 32) * size + ((bits & 0xFFFFFFFF) * size >> 32)) >> 32);
}

/* ---- What plugins provide. `state` is passed back as each function's first argument. ---- */

typedef struct {
    uint32_t version, size;
    void *state;
} ergmx_header;

/* Write the statistics with the tie minus those without it, whether or not it is `present`.
 * `out` arrives zeroed. */
typedef int (*ergmx_change)(void *, const ergmx_net *, int32_t tail, int32_t head, int present, double *out);
/* Told just before each toggle, starting from the empty network. */
typedef int (*ergmx_update)(void *, const ergmx_net *, int32_t tail, int32_t head, int present);

typedef struct { /* capsule "ergmx.term" */
    ergmx_header header;
    ergmx_change change;
    ergmx_update update; /* optional */
} ergmx_term;

typedef int (*ergmx_propose)(void *, const ergmx_net *, const ergmx_space *, ergmx_rng *, ergmx_move *);
/* Finish the move's `backward` chance, given the network as the move leaves it. */
typedef int (*ergmx_reverse)(void *, const ergmx_net *, const ergmx_space *, ergmx_move *);

typedef struct { /* capsule "ergmx.proposal" */
    ergmx_header header;
    ergmx_propose propose;
    ergmx_reverse reverse; /* optional */
} ergmx_proposal;

/* Empty the move if it would break the constraint. The network is as it was before the move. */
typedef int (*ergmx_veto)(void *, const ergmx_net *, ergmx_move *);

typedef struct { /* capsule "ergmx.constraint" */
    ergmx_header header;
    ergmx_veto veto;
} ergmx_constraint;

/* Write the change in log weight, beyond its linear part, when `count` statistics change. */
typedef int (*ergmx_weigh)(void *, const double *stats, int32_t count, const int32_t *index,
                           const double *change, double *out);
/* Told what became of the move last weighed. */
typedef int (*ergmx_decided)(void *, int accepted);

typedef struct { /* capsule "ergmx.distribution" */
    ergmx_header header;
    ergmx_weigh weigh;
    ergmx_decided decided; /* optional */
} ergmx_distribution;

/* ---- What the core provides to operators ---- */

/* Some terms on a network of their own, which starts empty. An operator's `update` decides which
 * ties it gets. Pass `header.state` to the functions. */
typedef struct { /* capsule "ergmx.submodel", from ergmx_core.counting.SubModel */
    ergmx_header header;
    int (*change)(void *, int32_t tail, int32_t head, int present, double *out); /* as a term's */
    int (*toggle)(void *, int32_t tail, int32_t head, int present);
    const ergmx_net *net;
    const double *stats; /* its running statistics; NULL unless they were asked for */
    int32_t n_stats;
} ergmx_submodel;

#endif
