"""Compares rows of a sparse matrix, whose columns must be in rising order within each row."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def overlaps(matrix, left, right):
    """Sums three things over the columns that each row `left` shares with its row `right`.

    They are the products of the two rows' values, the squares of the one's, and of the other's.
    """
    cdef const int64_t[::1] starts = np.ascontiguousarray(matrix.indptr, np.int64)
    cdef const int32_t[::1] columns = np.ascontiguousarray(matrix.indices, np.int32)
    cdef const float[::1] values = np.ascontiguousarray(matrix.data, np.float32)
    cdef const int64_t[::1] lefts = np.ascontiguousarray(left, np.int64)
    cdef const int64_t[::1] rights = np.ascontiguousarray(right, np.int64)
    found = np.empty((3, len(left)), np.float32)
    cdef float[:, ::1] sums = found
    cdef Py_ssize_t pair, one, other, end, other_end
    cdef int32_t column, other_column
    cdef float product, square, other_square, value, other_value, shared
    with nogil:
        for pair in range(lefts.shape[0]):
            one, end = starts[lefts[pair]], starts[lefts[pair] + 1]
            other, other_end = starts[rights[pair]], starts[rights[pair] + 1]
            product = square = other_square = 0
            while one < end and other < other_end:
                # It has no branches, since the processor could not guess them.
                column, other_column = columns[one], columns[other]
                shared = column == other_column
                value, other_value = values[one] * shared, values[other] * shared
                product += value * other_value
                square += value * value
                other_square += other_value * other_value
                one += column <= other_column
                other += other_column <= column
            sums[0, pair], sums[1, pair], sums[2, pair] = product, square, other_square
    return found
