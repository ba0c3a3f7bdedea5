"""Cuts the pieces of a value that window keys are made of."""

from collections.abc import Callable
from enum import StrEnum

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.preparing.text import blank_to_null


class Piece(StrEnum):
    FIRST = "first"
    LAST = "last"
    CONSONANTS = "consonants"
    DIGITS = "digits"
    INITIALS = "initials"
    SOUNDEX = "soundex"
    NYSIIS = "nysiis"

    @property
    def label(self) -> str:
        return {
            Piece.FIRST: "first characters",
            Piece.LAST: "last characters",
            Piece.SOUNDEX: "Soundex code",
            Piece.NYSIIS: "NYSIIS code",
        }.get(self, self)


_LEFT_OUT = {Piece.CONSONANTS: r"[AEIOU]|\PL", Piece.DIGITS: r"\D"}


def pieces_of(texts: pa.Array, piece: Piece, length: int | None) -> pa.Array:
    """Cuts a piece from each cleaned text, less its spaces. One with no such piece gives null."""
    if piece is Piece.INITIALS:
        texts = pc.replace_substring_regex(texts, r"(\S)\S*", r"\1")
    texts = pc.replace_substring_regex(texts, _LEFT_OUT.get(piece, " "), "")
    if piece in (Piece.SOUNDEX, Piece.NYSIIS):
        import jellyfish

        texts = _coded(texts, jellyfish.soundex if piece is Piece.SOUNDEX else jellyfish.nysiis)
    if length:
        span = (-length,) if piece is Piece.LAST else (0, length)
        texts = pc.utf8_slice_codeunits(texts, *span)
    return blank_to_null(texts)


def _coded(texts: pa.Array, code: Callable[[str], str]) -> pa.Array:
    """Gives each text's phonetic code.

    The codes are made for words in Latin letters, so any other text is its own code.
    """
    words = texts.to_pylist()
    return pa.array([code(x) if x.isascii() and x.isalpha() else x for x in words], pa.string())
