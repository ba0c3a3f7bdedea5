"""Numbers, repeats and groups integers."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint64_t

from mastering.engine.kernels.prefetch cimport prefetch

cdef enum:
    AHEAD = 16

cdef packed struct Slot:
    int64_t value
    int32_t number  # it is one more than the value's number, so that an empty slot has 0


cdef _wide(values):
    return np.ascontiguousarray(values, np.int64)


cdef inline Py_ssize_t _home(int64_t value, int bits) noexcept nogil:
    cdef uint64_t mixed = <uint64_t>value * 0x9E3779B97F4A7C15ULL
    return ((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> (64 - bits)


cdef inline Slot* _slot_for(Slot* slots, int bits, int64_t value) noexcept nogil:
    cdef Py_ssize_t at = _home(value, bits)
    while slots[at].number and slots[at].value != value:
        at = (at + 1) & ((<Py_ssize_t>1 << bits) - 1)
    return slots + at


def numbered(values):
    """Numbers the distinct values in order of first appearance, and gives those first places."""
    cdef const int64_t[::1] given = _wide(values)
    cdef Py_ssize_t size = len(given), at = 0, found = 0, old
    if size >= 2**31:
        raise OverflowError("There are too many values to number.")
    if size and 0 <= given.base.min() and given.base.max() < 4 * size:
        return _numbered_in_a_table(given)
    cdef int32_t[::1] numbers = np.empty(size, np.int32), firsts = np.empty(size, np.int32)
    cdef int bits = 7, most_bits = (2 * int(size)).bit_length()
    cdef unsigned char[::1] table
    cdef Slot* slots
    cdef Slot* slot
    while at < size:
        # A small table stays in the processor's cache, so it grows only when it is half full.
        bits = min(bits + 4, most_bits)
        table = np.zeros(sizeof(Slot) << bits, np.uint8)
        slots = <Slot*>&table[0]
        with nogil:
            for old in range(found):
                _slot_for(slots, bits, given[firsts[old]])[0] = Slot(given[firsts[old]], old + 1)
            while at < size and 2 * found < <Py_ssize_t>1 << bits:
                if at + AHEAD < size:
                    prefetch(slots + _home(given[at + AHEAD], bits))
                slot = _slot_for(slots, bits, given[at])
                if not slot.number:
                    firsts[found] = at
                    found += 1
                    slot[0] = Slot(given[at], found)
                numbers[at] = slot.number - 1
                at += 1
    return numbers.base, firsts.base[:found]


cdef _numbered_in_a_table(const int64_t[::1] given):
    """Does without hashing, for values so small that each can have a place of its own."""
    cdef int32_t[::1] number_of = np.full(given.base.max() + 1, -1, np.int32)
    cdef int32_t[::1] numbers = np.empty(len(given), np.int32), firsts = np.empty_like(numbers)
    cdef Py_ssize_t at, found = 0
    with nogil:
        for at in range(given.shape[0]):
            if number_of[given[at]] < 0:
                number_of[given[at]], firsts[found] = found, at
                found += 1
            numbers[at] = number_of[given[at]]
    return numbers.base, firsts.base[:found]


cdef inline uint64_t _mixed(uint64_t bits) noexcept nogil:
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31


def mixed(numbers):
    """Applies splitMix64's last step, after which every bit depends on all the others."""
    result = np.array(numbers, np.int64, order="C")
    cdef int64_t[::1] each = result.reshape(-1)
    cdef Py_ssize_t at
    with nogil:
        for at in range(each.shape[0]):
            each[at] = _mixed(each[at])
    return result


def marks(offsets, values, int64_t salt, int32_t mask):
    """Gives the masked bits of `mixed(value + salt)` for each record's first value, or else -1."""
    cdef const int32_t[::1] starts = np.ascontiguousarray(offsets, np.int32)
    cdef const int64_t[::1] value = _wide(values)
    cdef int32_t[::1] found = np.full(len(starts) - 1, -1, np.int32)
    cdef Py_ssize_t row
    with nogil:
        for row in range(found.shape[0]):
            if starts[row] < starts[row + 1]:
                found[row] = _mixed(<uint64_t>value[starts[row]] + <uint64_t>salt) & mask
    return found.base


def ranges(starts, counts):
    """Lays many ranges end to end, and gives each number's range and the number itself."""
    cdef const int64_t[::1] start = _wide(starts), count = _wide(counts)
    cdef Py_ssize_t total = np.sum(counts, dtype=np.int64), each, step, at = 0
    cdef int64_t[::1] which = np.empty(total, np.int64), numbers = np.empty(total, np.int64)
    with nogil:
        for each in range(count.shape[0]):
            for step in range(count[each]):
                which[at], numbers[at] = each, start[each] + step
                at += 1
    return which.base, numbers.base


def offsets_for(rows, Py_ssize_t records):
    """Tells where each record's entries start once they are in order, and where the last end."""
    cdef const int64_t[::1] row = _wide(rows)
    cdef int64_t[::1] offsets = np.zeros(records + 1, np.int64)
    cdef Py_ssize_t at
    with nogil:
        for at in range(row.shape[0]):
            offsets[row[at] + 1] += 1
        for at in range(records):
            offsets[at + 1] += offsets[at]
    return offsets.base


def places_within(group_of):
    """Counts the earlier items of each item's group. Groups are numbered from 0."""
    cdef const int64_t[::1] group = _wide(group_of)
    cdef int64_t[::1] seen = np.zeros(group_of.max(initial=-1) + 1, np.int64)
    cdef int64_t[::1] places = np.empty(len(group), np.int64)
    cdef Py_ssize_t at
    with nogil:
        for at in range(group.shape[0]):
            places[at] = seen[group[at]]
            seen[group[at]] += 1
    return places.base


def firsts(offsets, values):
    """Gives each record's first value, or -1 if it has none."""
    cdef const int32_t[::1] starts = np.ascontiguousarray(offsets, np.int32)
    cdef const int32_t[::1] value = np.ascontiguousarray(values, np.int32)
    cdef int32_t[::1] found = np.empty(len(starts) - 1, np.int32)
    cdef Py_ssize_t row
    with nogil:
        for row in range(found.shape[0]):
            found[row] = value[starts[row]] if starts[row] < starts[row + 1] else -1
    return found.base


def order_by_group(group_of, Py_ssize_t groups):
    """Sorts positions by their groups, stably, and tells where each group starts and all end."""
    cdef const int64_t[::1] group = _wide(group_of)
    offsets = offsets_for(group_of, groups)
    cdef int64_t[::1] free = offsets.copy(), order = np.empty(len(group), np.int64)
    cdef Py_ssize_t at
    with nogil:
        for at in range(group.shape[0]):
            order[free[group[at]]] = at
            free[group[at]] += 1
    return order.base, offsets


def crossed_sums(offsets, values, other_offsets, other_values):
    """Adds each of a record's values to each of its others, and gives the offsets and the sums."""
    cdef const int32_t[::1] ours = np.ascontiguousarray(offsets, np.int32)
    cdef const int32_t[::1] theirs = np.ascontiguousarray(other_offsets, np.int32)
    cdef const int64_t[::1] our = _wide(values), their = _wide(other_values)
    cdef Py_ssize_t records = len(ours) - 1, row, one, other, total = 0, at = 0
    cdef int32_t[::1] ends = np.zeros(records + 1, np.int32)
    with nogil:
        for row in range(records):
            total += <int64_t>(ours[row + 1] - ours[row]) * (theirs[row + 1] - theirs[row])
            ends[row + 1] = total
    if max(total, len(our), len(their)) >= 2**31:
        raise OverflowError("The records have too many keys.")
    cdef int64_t[::1] sums = np.empty(total, np.int64)
    with nogil:
        for row in range(records):
            for one in range(ours[row], ours[row + 1]):
                for other in range(theirs[row], theirs[row + 1]):
                    sums[at] = <uint64_t>our[one] + <uint64_t>their[other]  # hashes wrap around
                    at += 1
    return ends.base, sums.base
