"""Holds what many records may be, as arrays. `may_be.py` has the kinds, and needs no NumPy."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mastering.engine.core.may_be import Kind as Kind
from mastering.engine.core.may_be import MayBe as MayBe

Kinds = NDArray[np.uint16]
"""The array has a `MayBe` for each record."""


def kind_of(bits: int) -> Kind | None:
    """Gives the likeliest kind, or None if nothing tells a person from a couple."""
    possible = [kind for kind in Kind if bits & kind.bits]
    return None if possible[:2] == [Kind.PERSON, Kind.COUPLE] else next(iter(possible), None)


def kind_names(kinds: Kinds) -> pa.Array:
    """Gives each record's `Kind` as text, or null."""
    names = pa.array([kind_of(bits) for bits in range(MayBe.ANYTHING + 1)], pa.string())
    return names.take(kinds)


def in_words(bits: int) -> str:
    """Says what a record or a cluster is about, so that it can be told from another."""
    exact = {
        MayBe.SENIOR: "a Senior",
        MayBe.JUNIOR: "a Junior",
        MayBe.THIRD: "a later man of that name",
        MayBe.MAN: "a man",
        MayBe.WOMAN: "a woman",
        MayBe.WOMAN | MayBe.WIFE: "a woman",
        MayBe.WIFE: "a wife under her husband's name",
    }
    general = {Kind.COUPLE: "a couple", Kind.ORGANISATION: "an organisation"}
    kind = kind_of(bits) or Kind.PERSON
    return general.get(kind) or exact.get(MayBe(bits) & MayBe.PEOPLE, "a person")


def together(one: Kinds, other: Kinds) -> Kinds:
    """Gives what two groups may be once merged. If a person overruled their kinds, it is either."""
    both = one & other
    return np.where(both > 0, both, one | other)


def generations(kinds: Kinds) -> Kinds:
    """Gives the bit of each record's generation, or 0 if its name shows none."""
    men = kinds & np.uint16(MayBe.MAN)
    return np.where(men == MayBe.MAN, 0, men)


def in_households(kinds: Kinds) -> Kinds:
    """Drops the differences between people, who may all live together."""
    return np.where(kinds & MayBe.PEOPLE, kinds | MayBe.PEOPLE, kinds).astype(np.uint16)
