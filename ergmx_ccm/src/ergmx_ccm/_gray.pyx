"""The class of every graph on a few vertices, visited one toggle apart in Gray's order."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport llround
from libc.stdint cimport int32_t, uint64_t

from ergmx_core.abi cimport ergmx_lowest_bit, ergmx_submodel, read_submodel

import numpy as np


def class_keys(submodel, const int32_t[:, ::1] dyads, const uint64_t[::1] multipliers):
    """Graph k has the dyads that are the bits of k. None if a kernel fails."""
    cdef ergmx_submodel model = read_submodel(submodel)
    cdef uint64_t[::1] keys = np.zeros(1 << dyads.shape[0], np.uint64)
    cdef uint64_t step, graph = 0
    cdef int32_t bit, stat
    for step in range(<uint64_t>keys.shape[0]):
        if step:
            bit = ergmx_lowest_bit(step)
            if model.toggle(model.header.state, dyads[bit, 0], dyads[bit, 1], graph >> bit & 1):
                return None
            graph ^= <uint64_t>1 << bit
        for stat in range(model.n_stats):
            keys[graph] += multipliers[stat] * <uint64_t>llround(model.stats[stat] * 1e6)
        PyErr_CheckSignals()
    return np.asarray(keys)
