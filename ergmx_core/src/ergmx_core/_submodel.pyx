"""A tracker behind the struct that operators' kernels call."""

cimport cython
from libc.stdint cimport int32_t

from ergmx_core._tracker cimport Tracker
from ergmx_core.abi cimport _capsule, ergmx_submodel

import numpy as np

ctypedef int (*Change)(void *, int32_t, int32_t, int, double *) noexcept nogil
ctypedef int (*Toggle)(void *, int32_t, int32_t, int) noexcept nogil


@cython.final
cdef class SubModel:
    """`stats` are the tracker's present statistics, or None if they need not be kept running."""

    cdef Tracker tracker
    cdef double[::1] stats, step
    cdef bint running

    def __init__(self, Tracker tracker, stats):
        self.tracker, self.running = tracker, stats is not None
        self.stats = np.append(stats if self.running else [], 0.0)
        self.step = np.zeros(tracker.n_stats + 1)

    def capsule(self):
        cdef ergmx_submodel submodel
        submodel.change, submodel.toggle = <Change>self.change, <Toggle>self.toggle
        submodel.net, submodel.n_stats = &self.tracker.graph.net, self.tracker.n_stats
        submodel.stats = &self.stats[0] if self.running else NULL
        return _capsule(self, b"ergmx.submodel", &submodel, sizeof(submodel))

    def error(self):
        """The exception behind the last failure, for the operator to pass on."""
        try:
            self.tracker.raise_failure()
        except BaseException as error:
            return error

    cdef int change(self, int32_t tail, int32_t head, int present, double *out) noexcept nogil:
        return self.tracker.evaluate(tail, head, present, out)

    cdef int toggle(self, int32_t tail, int32_t head, int present) noexcept nogil:
        cdef int32_t stat
        if self.running:
            if self.tracker.evaluate(tail, head, present, &self.step[0]):
                return -1
            for stat in range(self.tracker.n_stats):
                self.stats[stat] += (1 - 2 * present) * self.step[stat]
                self.step[stat] = 0
        return self.tracker.toggle(tail, head, present)
