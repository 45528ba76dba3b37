"""The distribution kernel of congruence class chains. weights.py says what it adds up."""

cimport cython
from libc.math cimport llround
from libc.stdint cimport int32_t, int64_t, uint64_t

from ergmx_core.abi cimport distribution_capsule, ergmx_decided, ergmx_weigh

import numpy as np

# Lost for each step beyond a table's range. It outweighs any gain in the size of classes.
cdef double WALL = 50


@cython.final
cdef class WeightKernel:
    cdef object callback, failure
    cdef int32_t width, n_forms, n_changed, n_touched
    cdef bint started, quadratic, calls_python
    # Each statistic's entries in the linear forms, and each form's table.
    cdef const int32_t[::1] entry_start, entry_form
    cdef const int64_t[::1] table_start
    cdef const double[::1] entry_value, low, per_unit, heights
    cdef const double[:, ::1] curvature
    cdef const double[::1] centre
    cdef const uint64_t[::1] multipliers, keys
    cdef const double[::1] class_weights
    cdef double unseen
    # The present state, and the move last weighed.
    cdef double[::1] form, height, slope, form_change, new_height, changes
    cdef int32_t[::1] touched, changed, stamp
    cdef double other, new_other

    def __init__(self, weights):
        forms = weights.forms
        self.entry_start, self.entry_form = forms.indptr, forms.indices
        self.entry_value, (self.width, self.n_forms) = forms.data, forms.shape
        self.table_start, self.heights = weights.table_start, weights.heights
        self.low, self.per_unit = weights.low, weights.per_unit
        self.curvature, self.centre = weights.curvature, weights.centre
        self.quadratic = weights.curvature.any()
        self.callback, self.calls_python = weights.callback, weights.callback is not None
        self.multipliers, self.keys = weights.multipliers, weights.keys
        self.class_weights, self.unseen = weights.class_weights, weights.unseen
        self.form, self.height, self.form_change, self.new_height = np.zeros((4, self.n_forms))
        self.slope, self.changes = np.zeros((2, self.width))
        self.touched, self.stamp = np.zeros((2, self.n_forms + 1), np.int32)
        self.changed = np.zeros(self.width, np.int32)

    def capsule(self):
        return distribution_capsule(self, <ergmx_weigh>self.weigh, <ergmx_decided>self.decided)

    def error(self):
        return self.failure

    cdef inline double look_up(self, int32_t form, double value) noexcept nogil:
        cdef const double *table = &self.heights[self.table_start[form]]
        cdef int64_t last = self.table_start[form + 1] - self.table_start[form] - 1
        cdef double place = (value - self.low[form]) * self.per_unit[form]
        if place <= 0:
            return table[0] + WALL * place
        if place >= last:
            return table[last] - WALL * (place - last)
        cdef int64_t at = <int64_t>place
        return table[at] + (place - at) * (table[at + 1] - table[at])

    cdef int start(self, const double *stats) noexcept nogil:
        cdef int32_t stat, entry, form
        for stat in range(self.width):
            for entry in range(self.entry_start[stat], self.entry_start[stat + 1]):
                self.form[self.entry_form[entry]] += self.entry_value[entry] * stats[stat]
            for entry in range(self.width * self.quadratic):
                self.slope[entry] += self.curvature[stat, entry] * (stats[stat] - self.centre[stat])
        for form in range(self.n_forms):
            self.height[form] = self.look_up(form, self.form[form])
        self.started = True
        return self.whole_row(stats, &self.other)

    cdef int weigh(
        self, const double *stats, int32_t count, const int32_t *index, const double *change,
        double *out,
    ) noexcept nogil:
        cdef int32_t at, entry, form, stat
        cdef double total = 0, bend
        if not self.started and self.start(stats):
            return -1
        self.n_changed, self.n_touched, self.new_other = count, 0, self.other
        for at in range(count):
            stat = self.changed[at] = index[at]
            self.changes[at] = change[at]
            for entry in range(self.entry_start[stat], self.entry_start[stat + 1]):
                form = self.entry_form[entry]
                self.touched[self.n_touched] = form
                self.n_touched += 1 - self.stamp[form]
                self.stamp[form] = 1
                self.form_change[form] += self.entry_value[entry] * change[at]
            if self.quadratic:
                bend = 0.5 * self.curvature[stat, stat] * change[at]
                for entry in range(at):
                    bend += self.curvature[stat, index[entry]] * change[entry]
                total += change[at] * (self.slope[stat] + bend)
        for at in range(self.n_touched):
            form = self.touched[at]
            self.new_height[form] = self.look_up(form, self.form[form] + self.form_change[form])
            total += self.new_height[form] - self.height[form]
        if count and self.whole_row(stats, &self.new_other):
            return -1
        out[0] = total + self.new_other - self.other
        return 0

    cdef int decided(self, int accepted) noexcept nogil:
        cdef int32_t at, form, stat
        for at in range(self.n_touched):
            form = self.touched[at]
            if accepted:
                self.form[form] += self.form_change[form]
                self.height[form] = self.new_height[form]
            self.form_change[form], self.stamp[form] = 0, 0
        if accepted:
            self.other = self.new_other
            for at in range(self.n_changed * self.quadratic):
                for stat in range(self.width):
                    self.slope[stat] += self.curvature[self.changed[at], stat] * self.changes[at]
        return 0

    cdef inline int whole_row(self, const double *stats, double *out) noexcept nogil:
        """The parts that need all the statistics, as the move in hand would leave them."""
        out[0] = self.class_weight(stats) if self.keys.shape[0] else 0
        if self.calls_python:
            with gil:
                return self.call_python(stats, out)
        return 0

    cdef double class_weight(self, const double *stats) noexcept nogil:
        cdef uint64_t key = 0
        cdef int32_t stat, at = 0
        cdef Py_ssize_t half, low = 0, length = self.keys.shape[0]
        cdef double value
        for stat in range(self.width):
            value = stats[stat]
            if at < self.n_changed and self.changed[at] == stat:
                value, at = value + self.changes[at], at + 1
            key += self.multipliers[stat] * <uint64_t>llround(value * 1e6)
        while length > 1:
            half = length // 2
            low += half * (self.keys[low + half] <= key)
            length -= half
        return self.class_weights[low] if self.keys[low] == key else self.unseen

    cdef int call_python(self, const double *stats, double *out) noexcept:
        try:
            row = np.array(<double[:self.width]><double *>stats)
            row[np.asarray(self.changed)[:self.n_changed]] += self.changes[:self.n_changed]
            out[0] += self.callback(row)
        except Exception as error:
            self.failure = error
            return -1
        return 0
