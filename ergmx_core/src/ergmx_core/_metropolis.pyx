"""The project's one Metropolis-Hastings loop over networks.

The log weight of a network has three parts. Folded terms give one number per cell of dyads. Live
terms run their kernels and are weighed by their coefficients. A distribution's kernel, if there is
one, adds the part that is not linear in the statistics.

The loop stops after any number of steps and goes on from there, so how a run is cut into slices
never changes its result.
"""

cimport cython
from libc.math cimport M_LN2, fabs, log
from libc.stdint cimport int32_t, int64_t

from ergmx_core._tracker cimport Tracker, raise_failure, read_interface
from ergmx_core.abi cimport (
    ERGMX_MOVE_KINDS,
    ergmx_constraint,
    ergmx_distribution,
    ergmx_move,
    ergmx_proposal,
    ergmx_rng,
    ergmx_space,
    ergmx_toggle,
    ergmx_uniform,
)

import numpy as np

cdef enum Status:
    FINE
    TERM_FAILED
    PROPOSAL_FAILED
    DISTRIBUTION_FAILED
    CONSTRAINT_FAILED  # plus the constraint's index


cdef union Bits:
    double real
    int64_t integer


cdef inline bint is_accepted(double threshold, double backward, double gain) noexcept nogil:
    """Whether threshold < backward * exp(gain). It never is for NaN.

    The bits of a normal number, read as an integer, are its logarithm to within 0.06 after scaling.
    That nearly always settles the matter.
    """
    cdef Bits low, high
    low.real, high.real = threshold, backward
    cdef double margin = gain + (high.integer - low.integer) * (M_LN2 / 4503599627370496.0)
    if fabs(margin) > 0.06 and 1e-300 < backward < 1e300 and 1e-300 < threshold < 1e300:
        return margin > 0
    return log(threshold / backward) < gain


@cython.final
cdef class Metropolis:
    cdef Tracker tracker
    cdef ergmx_space space
    cdef ergmx_rng rng
    cdef ergmx_move move
    cdef ergmx_proposal proposal
    cdef ergmx_distribution distribution
    cdef ergmx_constraint *constraints
    cdef int32_t n_constraints, n_applied
    cdef list kernels, kept
    cdef const double[::1] cell_weight, live_coef, row_value
    cdef const int32_t[::1] live_stat, row_start, row_stat
    cdef double[::1] stats, toggle_change, live_change, full_change, sparse_change
    cdef int32_t[::1] sparse_stat
    cdef int64_t[:, ::1] tally
    cdef int64_t countdown, interval
    # With few cells and long intervals, it is quicker to add the cells' rows at each record.
    cdef bint defer_rows
    cdef int32_t[::1] pending
    cdef readonly Py_ssize_t n_recorded

    def __init__(
        self, Tracker tracker, stats, generator, *,
        space, n_fixed_ties, rows, cell_weight, live_stat, live_coef,
        proposal, constraints, distribution,
    ):
        self.tracker, self.stats = tracker, np.array(stats, float)
        self.rng = ergmx_rng(generator[0], generator[1], generator[2], generator[3])
        self.row_start, self.row_stat, self.row_value = rows.indptr, rows.indices, rows.data
        self.cell_weight, self.live_stat, self.live_coef = cell_weight, live_stat, live_coef
        self.toggle_change, self.live_change = np.zeros((2, tracker.n_stats + 1))
        self.full_change, self.sparse_change = np.zeros((2, len(stats) + 1))
        self.sparse_stat = np.zeros(len(stats) + 1, np.int32)
        self.tally = np.zeros((ERGMX_MOVE_KINDS, 2), np.int64)
        self.kept = []  # whatever a pointer points into
        self.read_space(space, n_fixed_ties)
        self.read_kernels(proposal, constraints, distribution)
        # Enough for a move that exchanges all the ties of two vertices.
        self.move.capacity = 4 * tracker.graph.net.n + 64
        self.move.toggle = <ergmx_toggle *>self.allocate(self.move.capacity * sizeof(ergmx_toggle))

    cdef void *allocate(self, size_t size) except NULL:
        cdef int64_t[::1] memory = np.empty(size // 8 + 1, np.int64)
        self.kept.append(memory)
        return &memory[0]

    cdef read_space(self, space, int32_t n_fixed_ties):
        cdef const int32_t[::1] classes = space.classes, grid = space.grid, column
        cdef const int64_t[::1] start
        self.space.directed, self.space.n_classes = space.directed, space.n_classes
        self.space.n_fixed_ties, self.space.vertex_class = n_fixed_ties, &classes[0]
        if grid is not None:
            self.space.grid = &grid[0]
        start, column = space.cell_index
        self.space.cells.start, self.space.cells.column = &start[0], &column[0]
        self.kept += [classes, grid, start, column]
        if len(space.excluded):
            start, column = space.excluded_index
            self.space.excluded.start, self.space.excluded.column = &start[0], &column[0]
            self.kept += [start, column]

    cdef read_kernels(self, proposal, constraints, distribution):
        self.kernels = [None, None, proposal, distribution, *constraints]  # indexed by Status
        self.kept.append(
            read_interface(proposal, b"ergmx.proposal", &self.proposal, sizeof(ergmx_proposal))
        )
        if distribution is not None:
            self.kept.append(read_interface(
                distribution, b"ergmx.distribution", &self.distribution, sizeof(ergmx_distribution)
            ))
        cdef size_t size = sizeof(ergmx_constraint)
        self.constraints = <ergmx_constraint *>self.allocate(len(constraints) * size)
        for kernel in constraints:
            self.kept.append(read_interface(
                kernel, b"ergmx.constraint", &self.constraints[self.n_constraints], size
            ))
            self.n_constraints += 1

    def generator(self):
        """The state of the random number generator."""
        return self.rng.a, self.rng.b, self.rng.c, self.rng.counter

    def moves(self):
        """The steps of each kind, and how many of them were accepted."""
        return np.array(self.tally)

    def start_records(self, int64_t burnin, int64_t interval):
        self.n_recorded, self.countdown, self.interval = 0, burnin + interval, interval
        self.defer_rows = not self.distribution.weigh and self.cell_weight.shape[0] < interval / 2
        self.pending = np.zeros(self.cell_weight.shape[0] * self.defer_rows, np.int32)

    def advance(self, int64_t max_steps, double[:, ::1] records, int32_t max_ties):
        """Fill rows of `records` with the statistics and the tie count, `interval` steps apart.

        Stops when they are full, after `max_steps`, or at the step that exceeds `max_ties`.
        Returns the number of steps taken.
        """
        cdef int64_t steps = 0
        cdef int status = FINE
        cdef Py_ssize_t stat, n_stats = self.stats.shape[0]
        cdef const int32_t *n_ties = &self.tracker.graph.net.n_ties
        with nogil:
            while self.n_recorded < records.shape[0] and steps < max_steps:
                if self.countdown > 0:
                    status = self.step()
                    steps += 1
                    self.countdown -= 1
                    if status or n_ties[0] > max_ties:
                        break
                else:
                    self.add_pending_rows()
                    for stat in range(n_stats):
                        records[self.n_recorded, stat] = self.stats[stat]
                    records[self.n_recorded, n_stats] = n_ties[0]
                    self.n_recorded += 1
                    self.countdown = self.interval
        self.check(status)
        return steps

    def survey(self, double[:, ::1] records):
        """Draw a move for each row of `records` and make none of them.

        A row gets the change in the statistics and the Hastings ratio, or is left alone if the
        draw was no legal move.
        """
        cdef int status = FINE
        cdef Py_ssize_t row, n_stats = self.stats.shape[0]
        cdef double gain
        with nogil:
            for row in range(records.shape[0]):
                status = self.propose()
                if not status and self.move.n_toggles:
                    self.n_applied, gain = 0, 0
                    status = (
                        self.try_toggle(&self.move.toggle[0], True, &gain)
                        or self.try_rest(&gain)
                        or self.undo()
                    )
                    self.add_change(&records[row, 0])
                    records[row, n_stats] = self.move.backward / self.move.forward
                if status:
                    break
        self.check(status)

    cdef int check(self, int status) except -1:
        if status == TERM_FAILED:
            self.tracker.raise_failure()
        return raise_failure(self.kernels[status]) if status else 0

    cdef inline int step(self) noexcept nogil:
        cdef int32_t at
        cdef double gain, uniform = 1 - ergmx_uniform(&self.rng)
        cdef int status = self.propose()
        cdef int64_t *tally = &self.tally[self.move.kind & (ERGMX_MOVE_KINDS - 1), 0]
        tally[0] += 1
        if status or self.move.n_toggles == 0:
            return status
        self.n_applied, gain = 0, 0
        status = self.try_toggle(&self.move.toggle[0], True, &gain)
        if not status and (self.move.n_toggles > 1 or self.proposal.reverse):
            status = self.try_rest(&gain)
        if not status and self.distribution.weigh:
            status = self.weigh(&gain)
        if status:
            return status
        cdef bint accepted = is_accepted(uniform * self.move.forward, self.move.backward, gain)
        if self.distribution.decided:
            if self.distribution.decided(self.distribution.header.state, accepted):
                return DISTRIBUTION_FAILED
        if not accepted:
            return self.undo()
        tally[1] += 1
        self.move.accepted = True
        if self.defer_rows:
            self.add_live_change(&self.stats[0])
            for at in range(self.move.n_toggles):
                self.pending[self.move.toggle[at].cell] += 1 - 2 * self.move.toggle[at].present
        else:
            self.add_change(&self.stats[0])
        return self.apply_next() if self.n_applied < self.move.n_toggles else FINE

    cdef inline int propose(self) noexcept nogil:
        cdef ergmx_constraint *constraint
        cdef int32_t at
        self.move.n_toggles, self.move.forward, self.move.backward = 0, 1, 1
        if self.proposal.propose(
            self.proposal.header.state, &self.tracker.graph.net, &self.space, &self.rng, &self.move
        ):
            return PROPOSAL_FAILED
        self.move.accepted = False
        for at in range(self.n_constraints):
            constraint = &self.constraints[at]
            if self.move.n_toggles and constraint.veto(
                constraint.header.state, &self.tracker.graph.net, &self.move
            ):
                return CONSTRAINT_FAILED + at
        return FINE

    cdef int try_rest(self, double *gain) noexcept nogil:
        """Go on from a move's first toggle, applying as few of them as will do."""
        cdef int32_t at
        for at in range(1, self.move.n_toggles):
            if self.apply_next() or self.try_toggle(&self.move.toggle[at], False, gain):
                return TERM_FAILED
        if self.proposal.reverse:
            if self.apply_next():
                return TERM_FAILED
            if self.proposal.reverse(
                self.proposal.header.state, &self.tracker.graph.net, &self.space, &self.move
            ):
                return PROPOSAL_FAILED
        return FINE

    cdef inline int try_toggle(
        self, const ergmx_toggle *toggle, bint first, double *gain
    ) noexcept nogil:
        """Add a toggle's change statistics and linear gain to those of the move."""
        cdef double *change = &self.toggle_change[0]
        cdef double *total = &self.live_change[0]
        cdef double sign = 1 - 2 * toggle.present, linear = self.cell_weight[toggle.cell]
        cdef int32_t stat
        if self.tracker.evaluate(toggle.tail, toggle.head, toggle.present, change):
            return TERM_FAILED
        for stat in range(self.tracker.n_stats):
            linear += self.live_coef[stat] * change[stat]
            total[stat] = sign * change[stat] if first else total[stat] + sign * change[stat]
            change[stat] = 0
        gain[0] += sign * linear
        return FINE

    cdef inline int apply_next(self) noexcept nogil:
        cdef const ergmx_toggle *toggle = &self.move.toggle[self.n_applied]
        self.n_applied += 1
        if self.tracker.toggle(toggle.tail, toggle.head, toggle.present):
            return TERM_FAILED
        return FINE

    cdef inline int undo(self) noexcept nogil:
        cdef const ergmx_toggle *toggle
        while self.n_applied:
            self.n_applied -= 1
            toggle = &self.move.toggle[self.n_applied]
            if self.tracker.toggle(toggle.tail, toggle.head, not toggle.present):
                return TERM_FAILED
        return FINE

    cdef inline void add_change(self, double *stats) noexcept nogil:
        """Add the change of the move last tried to a vector of all the model's statistics."""
        cdef int32_t at
        self.add_live_change(stats)
        for at in range(self.move.n_toggles):
            self.add_row(self.move.toggle[at].cell, 1 - 2 * self.move.toggle[at].present, stats)

    cdef inline void add_live_change(self, double *stats) noexcept nogil:
        cdef int32_t at
        for at in range(self.tracker.n_stats):
            stats[self.live_stat[at]] += self.live_change[at]

    cdef inline void add_row(self, int32_t cell, double times, double *stats) noexcept nogil:
        cdef int32_t entry
        for entry in range(self.row_start[cell], self.row_start[cell + 1]):
            stats[self.row_stat[entry]] += times * self.row_value[entry]

    cdef void add_pending_rows(self) noexcept nogil:
        cdef int32_t cell
        for cell in range(self.pending.shape[0]):
            if self.pending[cell]:
                self.add_row(cell, self.pending[cell], &self.stats[0])
                self.pending[cell] = 0

    cdef int weigh(self, double *gain) noexcept nogil:
        cdef int32_t stat, count = 0
        cdef double extra = 0
        self.add_change(&self.full_change[0])
        for stat in range(self.stats.shape[0]):
            self.sparse_stat[count], self.sparse_change[count] = stat, self.full_change[stat]
            count += self.full_change[stat] != 0
            self.full_change[stat] = 0
        if self.distribution.weigh(
            self.distribution.header.state, &self.stats[0], count,
            &self.sparse_stat[0], &self.sparse_change[0], &extra,
        ):
            return DISTRIBUTION_FAILED
        gain[0] += extra
        return FINE
