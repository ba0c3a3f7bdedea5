"""Finds partners quickly, by listing every pair of a block or else by chaining it."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

cimport cython


@cython.final
cdef class LineUp:
    """Puts the records in order of their blocks, so that a record's partners stand beside it.

    In a block of more than `crowd`, a record meets only the `links` nearest on each side.
    """

    cdef const int32_t[::1] offsets, codes
    cdef int32_t[::1] rows, places, edges
    cdef Py_ssize_t crowd, links

    def __init__(self, offsets, codes, Py_ssize_t crowd, Py_ssize_t links):
        if len(codes) >= 2**31:
            raise OverflowError("The records are in too many blocks.")
        self.offsets, self.codes = (np.ascontiguousarray(x, np.int32) for x in (offsets, codes))
        self.crowd, self.links = crowd, links
        cdef Py_ssize_t blocks = codes.max(initial=0) + 1, row, entry, block
        cdef int32_t[::1] last_row = np.full(blocks, -1, np.int32)
        # Block n stands at rows[edges[n] : edges[n + 1]], and each of `codes` has its place there.
        self.edges, self.places = np.zeros(blocks + 1, np.int32), np.full(len(codes), -1, np.int32)
        self.rows = np.empty(len(codes), np.int32)
        with nogil:
            for row in range(self.offsets.shape[0] - 1):
                for entry in range(self.offsets[row], self.offsets[row + 1]):
                    block = self.codes[entry]
                    if last_row[block] != row:  # two values of a record may have one key
                        last_row[block], self.places[entry] = row, self.edges[block + 1]
                        self.edges[block + 1] += 1
            for block in range(blocks):
                self.edges[block + 1] += self.edges[block]
            for row in range(self.offsets.shape[0] - 1):
                for entry in range(self.offsets[row], self.offsets[row + 1]):
                    if self.places[entry] >= 0:
                        self.places[entry] += self.edges[self.codes[entry]]
                        self.rows[self.places[entry]] = row

    @cython.boundscheck(False)
    @cython.wraparound(False)
    cdef inline (Py_ssize_t, Py_ssize_t) _met(
        self, Py_ssize_t entry, bint later_only
    ) noexcept nogil:
        """Gives the places where an entry's partners start and end. Its own lies between them."""
        cdef Py_ssize_t place = self.places[entry], block = self.codes[entry]
        cdef Py_ssize_t start = self.edges[block], end = self.edges[block + 1]
        if place < 0:
            return place, place + 1
        if end - start > self.crowd:
            start, end = max(start, place - self.links), min(end, place + self.links + 1)
        return place if later_only else start, end

    def partner_counts(self, rows, bint later_only=False):
        """Counts the partners of some records, each once for each block that it shares."""
        cdef const int64_t[::1] row = np.ascontiguousarray(rows, np.int64)
        cdef int64_t[::1] counts = np.zeros(len(row), np.int64)
        cdef Py_ssize_t at, entry, start, end
        with nogil:
            for at in range(row.shape[0]):
                for entry in range(self.offsets[row[at]], self.offsets[row[at] + 1]):
                    start, end = self._met(entry, later_only)
                    counts[at] += end - start - 1
        return counts.base

    def partners(self, rows, bint later_only):
        """Gives the directed key of a record and a partner, once for each block that they share."""
        cdef const int64_t[::1] row = np.ascontiguousarray(rows, np.int64)
        cdef int64_t[::1] keys = np.empty(self.partner_counts(rows, later_only).sum(), np.int64)
        cdef Py_ssize_t at, entry, start, end, place, found = 0
        with nogil:
            for at in range(row.shape[0]):
                for entry in range(self.offsets[row[at]], self.offsets[row[at] + 1]):
                    start, end = self._met(entry, later_only)
                    for place in range(start, end):
                        if place != self.places[entry]:
                            keys[found] = row[at] << 32 | self.rows[place]
                            found += 1
        return keys.base
