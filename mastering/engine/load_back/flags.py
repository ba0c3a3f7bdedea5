"""Says a flag from another source as this one does, so that `true` reaches a column of Y as Y."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.survivorship.flags import FLAG_RULES, strictness

FlagSpellings = dict[tuple[str, int, int], str]
"""This has the commonest text, by attribute, by the source's place and by strictness."""


def flag_spellings(originals: Dataset[Records]) -> FlagSpellings:
    def counted(own: Records) -> Counter[tuple[str, int, int, str]]:
        counts: Counter[tuple[str, int, int, str]] = Counter()
        for name in own.schema.tagged(*FLAG_RULES):
            for source, rows in enumerate(own.source_rows):
                texts, times = own.values[name][rows].flatten().value_counts().flatten()
                levels = strictness(texts, own.schema.tag_of(name)).tolist()
                for text, level, count in zip(texts, levels, times, strict=True):
                    counts[name, source, level, text.as_py()] = count.as_py()
        return counts

    counts = sum(originals.partitions.map(counted).collect(), Counter())
    rarest_first = sorted(counts, key=lambda key: (counts[key], key))
    return {(name, source, level): text for name, source, level, text in rarest_first}


def respelt_flags(
    texts: pa.Array, attribute: str, tag: Tag, source_of: Ints, spellings: FlagSpellings
) -> pa.Array:
    """Spells flags as their source does.

    A text stays as it is if that source has never given the answer.
    """
    levels, respelt = strictness(texts.fill_null(""), tag), texts
    for (name, source, level), text in spellings.items():
        if name == attribute:
            respelt = pc.if_else((source_of == source) & (levels == level), text, respelt)
    return respelt
