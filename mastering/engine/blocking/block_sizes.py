"""How large the blocks are, and the values to blame for the largest."""

import numpy as np
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.blocking.blocker import Blocker
from mastering.engine.core.errors import quoted

_BLOCKS_LOOKED_AT = 12


class SizeBand(Struct, frozen=True):
    smallest: int
    largest: int
    blocks: int
    comparisons: int


class Blame(Struct, frozen=True):
    attribute: str
    value: str
    """The commonest prepared value in the block."""
    records: int


class LargeBlock(Struct, frozen=True):
    clause: int
    """From 1."""
    records: int
    values: tuple[Blame, ...]

    def __str__(self) -> str:
        values = (f"{x.records:,} with {quoted(x.value)} as {x.attribute}" for x in self.values)
        return ", ".join([f"{self.records:,} records", *values])


def size_bands(blocker: Blocker) -> list[SizeBand]:
    """Blocks of 2, of 3 to 4, of 5 to 8 and so on. Nearest neighbours count by their keys."""
    keyed = [each for each in blocker.searches if each.blocked_on or not each.clause.nearest]
    sizes = np.concatenate(
        [np.empty(0, int), *(each.blocks.sizes[each.blocks.sizes > 1] for each in keyed)]
    )
    bands = np.ceil(np.log2(sizes)).astype(int)
    counts, work = np.bincount(bands), np.bincount(bands, sizes * (sizes - 1) / 2)
    return [
        SizeBand(2 ** (band - 1) + 1, 2**band, int(counts[band]), int(work[band]))
        for band in range(1, len(counts))
    ]


def largest_blocks(blocker: Blocker, number: int, count: int) -> list[LargeBlock]:
    """Of one clause. A value with many tokens has as many blocks, and is listed once."""
    search = blocker.searches[number]
    blocks = search.blocks
    terms = search.blocked_on or (() if search.clause.nearest else search.clause.terms)
    attributes = [*dict.fromkeys(term.attribute for term in terms if term.attribute)]
    crowded = np.flatnonzero(blocks.sizes > 2)
    found: dict[tuple[str, ...], LargeBlock] = {}
    for block in crowded[np.argsort(-blocks.sizes[crowded], kind="stable")[:_BLOCKS_LOOKED_AT]]:
        if len(found) == count or not attributes:
            break
        members = blocks.rows[blocks.codes == block]
        blames = []
        for name in attributes:
            values, counts = pc.value_counts(
                blocker.records.values[name].take(members).flatten()
            ).flatten()
            if len(values):
                commonest = int(counts.to_numpy().argmax())
                blames.append(Blame(name, values[commonest].as_py(), counts[commonest].as_py()))
        key = tuple(each.value for each in blames)
        found.setdefault(key, LargeBlock(number + 1, len(members), tuple(blames)))
    return list(found.values())
