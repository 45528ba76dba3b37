"""The numbering of the dyads within the cells of a `DyadSet`."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def dyads_at(
    const int32_t[:, ::1] blocks, const int32_t[::1] members, bint directed,
    const int64_t[::1] cell, const int64_t[::1] position,
):
    result = np.empty((cell.shape[0], 2), np.int32)
    cdef int32_t[:, ::1] dyads = result
    cdef const int32_t *block
    cdef Py_ssize_t at
    cdef int64_t row, column
    cdef int32_t tail, head
    with nogil:
        for at in range(cell.shape[0]):
            block = &blocks[cell[at], 0]
            column, row = position[at] // block[1], position[at] % block[1]
            # Within one class, walk the diagonals, so that the first half holds each pair once.
            if block[0] == block[2]:
                column += row + 1
                column -= block[1] * (column >= block[1])
            tail, head = members[block[0] + row], members[block[2] + column]
            dyads[at, 0] = tail if directed else min(tail, head)
            dyads[at, 1] = head if directed else max(tail, head)
    return result
