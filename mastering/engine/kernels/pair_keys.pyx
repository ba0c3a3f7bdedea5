"""Works on the keys of pairs without splitting them. The left row is in the upper 32 bits."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

cdef int64_t RIGHT = 0xFFFFFFFF


cdef _wide(values):
    return np.ascontiguousarray(values, np.int64)


def places_among(keys, wanted):
    """Finds each wanted key among some rising keys, or gives -1. Near ones are found quickest."""
    cdef const int64_t[::1] key = _wide(keys), want = _wide(wanted)
    cdef int64_t[::1] places = np.empty(len(want), np.int64)
    cdef Py_ssize_t size = len(key), at, low = 0, high, middle, step
    with nogil:
        for at in range(want.shape[0]):
            if at and want[at] < want[at - 1]:
                low, high = 0, low
            else:  # steps that double lead on from the last place
                high, step = low, 1
                while high < size and key[high] < want[at]:
                    low, high, step = high + 1, min(high + step, size), 2 * step
            while low < high:
                middle = (low + high) >> 1
                if key[middle] < want[at]:
                    low = middle + 1
                else:
                    high = middle
            places[at] = low if low < size and key[low] == want[at] else -1
    return places.base


def share(keys, group_of):
    """Tells whether both records of each pair are in the same group."""
    cdef const int64_t[::1] key = _wide(keys), group = _wide(group_of)
    cdef uint8_t[::1] found = np.empty(len(key), np.uint8)
    cdef Py_ssize_t at
    with nogil:
        for at in range(key.shape[0]):
            found[at] = group[key[at] >> 32] == group[key[at] & RIGHT]
    return found.base.view(bool)


def touch(keys, is_member):
    """Tells whether either record of each pair is a member."""
    cdef const int64_t[::1] key = _wide(keys)
    cdef const uint8_t[::1] member = np.ascontiguousarray(is_member, bool).view(np.uint8)
    cdef uint8_t[::1] found = np.empty(len(key), np.uint8)
    cdef Py_ssize_t at
    with nogil:
        for at in range(key.shape[0]):
            found[at] = member[key[at] >> 32] | member[key[at] & RIGHT]
    return found.base.view(bool)


def renumbered(keys, new_row_of):
    """Keeps the pairs whose records both have a new row, and gives their new keys and places."""
    cdef const int64_t[::1] key = _wide(keys)
    cdef const int32_t[::1] row = np.ascontiguousarray(new_row_of, np.int32)
    cdef int64_t[::1] kept = np.empty(len(key), np.int64), places = np.empty(len(key), np.int64)
    cdef Py_ssize_t at, found = 0
    cdef int64_t left, right
    with nogil:
        for at in range(key.shape[0]):
            left, right = row[key[at] >> 32], row[key[at] & RIGHT]
            if left >= 0 and right >= 0:
                kept[found], places[found] = left << 32 | right, at
                found += 1
    return kept.base[:found], places.base[:found]


def components(keys, Py_ssize_t size):
    """Numbers the connected components that pairs make, in the order of their lowest rows."""
    cdef const int64_t[::1] key = _wide(keys)
    cdef int32_t[::1] parent = np.arange(size, dtype=np.int32)
    cdef Py_ssize_t at, low, high, found = 0
    with nogil:
        for at in range(key.shape[0]):
            low, high = key[at] >> 32, key[at] & RIGHT
            while parent[low] != low:
                parent[low] = parent[parent[low]]
                low = parent[low]
            while parent[high] != high:
                parent[high] = parent[parent[high]]
                high = parent[high]
            parent[max(low, high)] = min(low, high)
        # A parent comes before its child, and so has its number by then.
        for at in range(size):
            if parent[at] == at:
                parent[at] = found
                found += 1
            else:
                parent[at] = parent[parent[at]]
    return parent.base
