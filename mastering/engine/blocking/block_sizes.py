"""Tells how large the blocks are, and what causes the largest."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.blocking.blocker import Blocker
from mastering.engine.blocking.keys import key_texts
from mastering.engine.blocking.model import (
    Nearest,
    Prefix,
    SameKey,
    Similar,
    TestTerm,
    Within,
)
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.tokens import tokenize
from mastering.engine.core.arrays import Ints
from mastering.engine.core.encoding import decoded
from mastering.engine.core.errors import quoted
from mastering.engine.core.records import Records

BLOCKS_LOOKED_AT = 12
_RECORDS_LOOKED_AT = 200


class SizeBand(Struct, frozen=True):
    smallest: int
    largest: int
    blocks: int
    comparisons: int


class Blame(Struct, frozen=True):
    attribute: str
    value: str
    """This is the commonest prepared value in the block."""
    records: int


class LargeBlock(Struct, frozen=True):
    clause: int
    """Clauses are numbered from 1."""
    records: int
    values: tuple[Blame, ...]
    keys: tuple[str, ...] = ()
    """These say in words what the block's records share, where no one value is the cause."""

    @property
    def causes(self) -> list[Blame]:
        """Gives the values that cause the block. An earlier release stored others too."""
        return [each for each in self.values if _is_cause(each.records, self.records)]

    def __str__(self) -> str:
        keys = (f"with {each}" for each in self.keys)
        values = (f"{x.records:,} with {quoted(x.value)} as {x.attribute}" for x in self.causes)
        return ", ".join([f"{self.records:,} records", *keys, *values])


def size_bands(blocker: Blocker) -> list[SizeBand]:
    """Counts the blocks of 2, of 3 to 4, of 5 to 8 and so on.

    Nearest neighbours count by their keys.
    """
    keyed = [each for each in blocker.searches if each.blocked_on or not each.clause.nearest]
    return bands_of(np.concatenate([np.empty(0, int), *(each.blocks.sizes for each in keyed)]))


def bands_of(sizes: Ints) -> list[SizeBand]:
    sizes = sizes[sizes > 1].astype(np.int64)
    bands = np.ceil(np.log2(sizes)).astype(int)
    counts, work = np.bincount(bands), np.bincount(bands, sizes * (sizes - 1) / 2)
    return [
        SizeBand(2 ** (band - 1) + 1, 2**band, int(counts[band]), int(work[band]))
        for band in range(1, len(counts))
    ]


def largest_blocks(blocker: Blocker, number: int, count: int) -> list[LargeBlock]:
    """Lists one clause's largest blocks. A value in several of them is listed once."""
    search = blocker.searches[number]
    blocks = search.blocks
    terms = search.blocked_on
    if not (terms or search.clause.nearest):  # then all the records are one block
        terms = [term for term in search.clause.terms if not isinstance(term, Nearest)]
    crowded = np.flatnonzero(blocks.sizes > 2)
    crowded = crowded[np.argsort(-blocks.sizes[crowded], kind="stable")[:BLOCKS_LOOKED_AT]]
    members = ((int(blocks.sizes[x]), blocks.rows[blocks.codes == x]) for x in crowded)
    are_keys = bool(search.blocked_on)
    return described(blocker.records, members, terms, number, count, are_keys=are_keys)


def described(
    records: Records,
    blocks: Iterable[tuple[int, Ints]],
    terms: Sequence[TestTerm],
    number: int,
    count: int,
    *,
    are_keys: bool,
) -> list[LargeBlock]:
    """Says what causes some blocks. Each has its size, and the rows of some of its records."""
    found: dict[tuple[str, ...], LargeBlock] = {}
    for size, members in blocks:
        if len(found) == count or not terms:
            break
        blames, keys = {}, []
        for term in terms:
            name = term.attribute
            value, holders = _commonest(decoded(records.values[name].take(members)).flatten())
            if _is_cause(holders, len(members)):
                blames[name] = Blame(name, value, holders * size // len(members))
            elif are_keys:
                some = members[:: len(members) // _RECORDS_LOOKED_AT + 1]
                keys.append(_shared_key(RecordIndex(records.take(some)), term))
        keys = keys if blames or keys else ["no key that parts them"]
        large = LargeBlock(number + 1, size, tuple(blames.values()), tuple(keys))
        found.setdefault((*keys, *(each.value for each in large.values)), large)
    return list(found.values())


def _is_cause(holders: int, records: int) -> bool:
    """Tells whether marking a value as bad would take most of a block away."""
    return holders > max(2, records / 2)


def _shared_key(members: RecordIndex, term: TestTerm) -> str:
    values = decoded(members.records.values[term.attribute]).flatten()
    if isinstance(term, Within):
        return f"{term.attribute} near {quoted(_commonest(values)[0])}"
    if isinstance(term, Similar):
        matrix, vocabulary = tokenize(values, term.tokenizer, term.pattern)
        token, _ = _commonest(vocabulary.take(matrix.indices))
        return f"{quoted(token)} in {term.attribute}"
    keys, blocks = key_texts(members, term)
    key, _ = _commonest(keys.take(blocks.codes))
    kind = (
        "prefix" if isinstance(term, Prefix) else term.key if isinstance(term, SameKey) else "key"
    )
    return f"the {kind} {quoted(key)} of {term.attribute}"


def _commonest(texts: pa.Array) -> tuple[str, int]:
    if not len(texts):
        return "", 0
    values, counts = pc.value_counts(texts).flatten()
    at = int(counts.to_numpy().argmax())
    return values[at].as_py(), counts[at].as_py()
