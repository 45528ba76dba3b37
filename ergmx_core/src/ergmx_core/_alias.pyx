"""Tables for drawing from a discrete law in constant time."""

from libc.stdint cimport int32_t

import numpy as np


def alias_table(const double[::1] weight):
    """Walker's table, by Vose's method: entry k stands for itself with probability keep[k]."""
    cdef int32_t size = weight.shape[0], small = 0, large = size, at, donor
    keep_array, alias_array = np.multiply(weight, size / np.sum(weight)), np.arange(size, dtype="i")
    cdef double[::1] keep = keep_array
    cdef int32_t[::1] alias = alias_array, waiting = np.empty(size, np.int32)
    for at in range(size):
        if keep[at] < 1:
            waiting[small] = at
            small += 1
        else:
            large -= 1
            waiting[large] = at
    while small > 0 and large < size:
        small -= 1
        at, donor = waiting[small], waiting[large]
        alias[at] = donor
        keep[donor] -= 1 - keep[at]
        if keep[donor] < 1:
            waiting[small] = donor
            small += 1
            large += 1
    return keep_array, alias_array
