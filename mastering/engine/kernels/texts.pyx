"""Works on the bytes of Arrow's texts where they lie. A null counts as an empty text."""

import numpy as np
import pyarrow as pa

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

cimport cython

from mastering.engine.kernels.prefetch cimport prefetch

cdef enum:
    AHEAD = 8
    WORD_BITS = 64

cdef struct Text:
    const uint8_t* start
    Py_ssize_t length


@cython.final
cdef class _Texts:
    cdef object array
    cdef const int32_t[::1] offsets
    cdef const uint8_t* data
    cdef Py_ssize_t count

    def __init__(self, texts):
        self.array = texts.cast(pa.binary())
        if self.array.null_count:
            self.array = self.array.fill_null(b"")
        self.count = len(texts)
        if self.count:
            _, offsets, data = self.array.buffers()
            self.offsets = np.frombuffer(offsets, np.int32, self.count + 1, 4 * self.array.offset)
            self.data = <const uint8_t*><size_t>data.address

    @cython.boundscheck(False)
    @cython.wraparound(False)
    cdef inline Text at(self, Py_ssize_t place) noexcept nogil:
        return Text(self.data + self.offsets[place], self.offsets[place + 1] - self.offsets[place])

    cdef const int64_t[::1] checked(self, places):
        """Gives places that `at` may be asked for. As in NumPy, -1 is the last."""
        places = np.ascontiguousarray(places, np.int64)
        if len(places) and not -self.count <= places.min() <= places.max() < self.count:
            raise IndexError("There is no text at that place.")
        return places % self.count if places.min(initial=0) < 0 else places

    @cython.boundscheck(False)
    @cython.wraparound(False)
    cdef inline void expect(self, const int64_t* places, Py_ssize_t left) noexcept nogil:
        """Asks for the memory of the texts that come soon after `places[0]`."""
        if left > 2 * AHEAD:
            prefetch(&self.offsets[places[2 * AHEAD]])
            prefetch(self.data + self.offsets[places[AHEAD]])

    cdef uint8_t[::1] room(self):
        """Gives room for all the bytes, and for one more."""
        size = self.offsets[self.count] - self.offsets[0] if self.count else 0
        return np.empty(size + 1, np.uint8)


cdef _texts_like(texts, int32_t[::1] offsets, uint8_t[::1] data):
    valid = texts.is_valid().buffers()[1] if texts.null_count else None
    buffers = [valid, pa.py_buffer(offsets.base), pa.py_buffer(data.base[: offsets[-1]])]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


cdef const uint8_t[::1] _byte_set(str characters):
    is_member = np.zeros(256, np.uint8)
    is_member[[*characters.encode("ascii")]] = 1
    return is_member


def quick_hashes(texts, uint64_t seed):
    """Hashes each text, eight bytes at a time. The hashes are not for storing."""
    cdef _Texts given = _Texts(texts)
    cdef int64_t[::1] hashes = np.empty(given.count, np.int64)
    cdef Py_ssize_t at, place
    cdef uint64_t state, word
    cdef uint32_t head, tail
    cdef Text text
    with nogil:
        for at in range(given.count):
            text = given.at(at)
            state = _stirred(seed + text.length)
            if text.length >= 8:
                for place in range(0, text.length, 8):
                    memcpy(&word, text.start + min(place, text.length - 8), 8)
                    state = _stirred(state ^ word)
            elif text.length >= 4:
                memcpy(&head, text.start, 4)
                memcpy(&tail, text.start + text.length - 4, 4)
                state = _stirred(state ^ (<uint64_t>head << 32 | tail))
            else:
                for place in range(text.length):
                    state = _stirred(state ^ text.start[place])
            hashes[at] = state
    return hashes.base


cdef inline uint64_t _stirred(uint64_t bits) noexcept nogil:
    bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93ULL
    bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93ULL
    return bits ^ (bits >> 32)


def all_equal(texts, others, places):
    """Tells whether each text equals the other that `places` names for it."""
    cdef _Texts given = _Texts(texts), known = _Texts(others)
    cdef const int64_t[::1] place = known.checked(places)
    cdef Py_ssize_t at
    cdef Text one, other
    cdef bint are_equal = True
    with nogil:
        for at in range(given.count):
            known.expect(&place[at], place.shape[0] - at)
            one, other = given.at(at), known.at(place[at])
            if one.length != other.length or memcmp(one.start, other.start, one.length):
                are_equal = False
    return are_equal


def weighted_sums(texts, const int64_t[::1] weights):
    """Sums each text's bytes, each times the weight of its place. The sums wrap around."""
    cdef _Texts given = _Texts(texts)
    cdef int64_t[::1] sums = np.empty(given.count, np.int64)
    cdef Py_ssize_t at, place
    cdef uint64_t total
    cdef Text text
    with nogil:
        for at in range(given.count):
            text, total = given.at(at), 0
            for place in range(text.length):
                total += text.start[place] * <uint64_t>weights[place]
            sums[at] = total
    return sums.base


def before(texts, str separator):
    """Cuts each text at the first of an ASCII character, if it has one. Nulls stay null."""
    cdef _Texts given = _Texts(texts)
    cdef int32_t[::1] offsets = np.zeros(given.count + 1, np.int32)
    cdef uint8_t[::1] data = given.room()
    cdef uint8_t wanted = ord(separator.encode("ascii"))
    cdef const uint8_t* end
    cdef Py_ssize_t at
    cdef Text text
    with nogil:
        for at in range(given.count):
            text = given.at(at)
            end = <const uint8_t*>memchr(text.start, wanted, text.length)
            if end:
                text.length = end - text.start
            memcpy(&data[offsets[at]], text.start, text.length)
            offsets[at + 1] = offsets[at] + text.length
    return _texts_like(texts, offsets, data)


def keeping(texts, str characters):
    """Keeps only these ASCII characters of each text. Nulls stay null."""
    cdef _Texts given = _Texts(texts)
    cdef const uint8_t* is_kept
    cdef const uint8_t[::1] kept = _byte_set(characters)
    cdef int32_t[::1] offsets = np.zeros(given.count + 1, np.int32)
    cdef uint8_t[::1] data = given.room()
    cdef uint8_t* end = &data[0]
    cdef Py_ssize_t at, place
    cdef Text text
    with nogil:
        is_kept = &kept[0]
        for at in range(given.count):
            text = given.at(at)
            for place in range(text.length):
                end[0] = text.start[place]
                end += is_kept[text.start[place]]
            offsets[at + 1] = end - &data[0]
    return _texts_like(texts, offsets, data)


def hold_any(texts, str characters):
    """Tells whether each text has any of these ASCII characters."""
    return _hold(_Texts(texts), _byte_set(characters))


def hold_piece(texts, str piece):
    """Tells whether each text has this piece, which must not be empty."""
    cdef _Texts given = _Texts(texts)
    cdef bytes wanted = piece.encode()
    cdef const uint8_t* start = wanted
    cdef Py_ssize_t length = len(wanted), at, place
    cdef uint8_t[::1] found = np.zeros(given.count, np.uint8)
    cdef uint8_t last = wanted[-1]
    cdef Text text
    with nogil:
        for at in range(given.count):
            text = given.at(at)
            for place in range(text.length - length + 1):
                if (text.start[place] == start[0]) & (text.start[place + length - 1] == last):
                    found[at] |= not memcmp(text.start + place, start, length)
    return found.base.view(bool)


def hold_other_than(texts, str characters):
    """Tells whether each text has anything but these ASCII characters."""
    return _hold(_Texts(texts), np.logical_not(_byte_set(characters)).view(np.uint8))


cdef _hold(_Texts given, const uint8_t[::1] wanted):
    cdef uint8_t[::1] found = np.empty(given.count, np.uint8)
    cdef const uint8_t* is_wanted = &wanted[0]
    cdef Py_ssize_t at, place
    cdef uint8_t has_one
    cdef Text text
    with nogil:
        for at in range(given.count):
            text, has_one = given.at(at), 0
            for place in range(text.length):
                has_one |= is_wanted[text.start[place]]
            found[at] = has_one
    return found.base.view(bool)


def short_edit_similarities(texts, left, right):
    """Gives the OSA similarity of pairs of ASCII texts of up to 64 characters, and else NaN."""
    cdef _Texts given = _Texts(texts)
    cdef const int64_t[::1] lefts = given.checked(left), rights = given.checked(right)
    cdef float[::1] similarities = np.full(len(lefts), np.nan, np.float32)
    cdef uint64_t[256] places_of
    cdef Py_ssize_t at, longer
    cdef Text one, other
    with nogil:
        memset(places_of, 0, sizeof(places_of))
        for at in range(lefts.shape[0]):
            given.expect(&lefts[at], lefts.shape[0] - at)
            given.expect(&rights[at], rights.shape[0] - at)
            one, other = given.at(lefts[at]), given.at(rights[at])
            longer = max(one.length, other.length, 1)
            if lefts[at] == rights[at]:
                similarities[at] = 1
            elif longer <= WORD_BITS and _is_ascii(one) and _is_ascii(other):
                similarities[at] = 1 - <double>_edits(one, other, places_of) / longer
    return similarities.base


cdef inline bint _is_ascii(Text text) noexcept nogil:
    cdef uint8_t bits = 0
    cdef Py_ssize_t place
    for place in range(text.length):
        bits |= text.start[place]
    return bits < 128


cdef inline Py_ssize_t _edits(Text one, Text other, uint64_t* places_of) noexcept nogil:
    """Counts edits by the bit vectors of Hyyrö (2003). `places_of` is zeros before and after.

    Bit n of a vector is about row n of a column of the usual table of distances.
    """
    while one.length and other.length and one.start[0] == other.start[0]:
        one, other = Text(one.start + 1, one.length - 1), Text(other.start + 1, other.length - 1)
    while one.length and other.length and (
        one.start[one.length - 1] == other.start[other.length - 1]
    ):
        one.length, other.length = one.length - 1, other.length - 1
    if not one.length:
        return other.length
    cdef Py_ssize_t place, edits = one.length, last = one.length - 1
    cdef uint64_t rises = ~0ULL, falls = 0, stays = 0, earlier = 0, equal, swapped, gains, losses
    for place in range(one.length):
        places_of[one.start[place]] |= 1ULL << place
    for place in range(other.length):
        equal = places_of[other.start[place]]
        swapped = (~stays & equal) << 1 & earlier
        stays = ((equal & rises) + rises ^ rises) | equal | falls | swapped
        gains, losses = falls | ~(stays | rises), stays & rises
        edits += <Py_ssize_t>(gains >> last & 1) - <Py_ssize_t>(losses >> last & 1)
        gains, losses = gains << 1 | 1, losses << 1
        rises, falls, earlier = losses | ~(stays | gains), gains & stays, equal
    for place in range(one.length):
        places_of[one.start[place]] = 0
    return edits
