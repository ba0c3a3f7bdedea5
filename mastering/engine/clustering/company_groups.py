"""Puts sister companies, and a company's branches, in one group."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.components import links_to, lowest_connected
from mastering.engine.backends.dataset import Dataset
from mastering.engine.clustering.stage import equal_on
from mastering.engine.core.arrays import Ints
from mastering.engine.core.encoding import decoded
from mastering.engine.core.records import Records
from mastering.engine.core.schema import REGISTRATION_TAGS, Attribute, Schema, Tag
from mastering.engine.core.values import gather, owners

_FIRST_WORD, _ANY_WORD = "\tfirst word", "\tany word"
"""These are the keys of the values that are made here. No attribute's name has a tab."""
_CHINESE_BRAND = r"^(\p{Han}{4}).*"
"""A Chinese name has no spaces, and its town often comes first."""


def company_groups(
    cleaned: Dataset[Records], company: Attribute, first_of: Dataset[Ints]
) -> Dataset[Ints]:
    """Gives the first record of each one's group. Every cluster lies within one group."""
    keys = [*_keys(cleaned.schema)]
    shared = cleaned.map(lambda own: _what_sisters_share(own, company.name, keys))
    return lowest_connected(first_of, links_to(first_of).concat(equal_on(shared, keys)))


def _keys(schema: Schema) -> Iterator[tuple[str, ...]]:
    """Yields the keys that put companies in one group.

    One thing alone may be an office block's or an agent's, so it takes two, or a number.
    """

    def named(*tags: Tag) -> list[str]:
        return [each.name for each in schema.compared if each.tag in tags]

    sites = named(Tag.URL)
    yield from product(named(*REGISTRATION_TAGS))
    yield from product([_ANY_WORD], [*sites, *named(Tag.PHONE, Tag.EMAIL, Tag.BANK_ACCOUNT)])
    yield from product([_FIRST_WORD], named(Tag.ADDRESS))  # neighbours often share a trade
    yield from product(sites, named(Tag.PHONE, Tag.ADDRESS))


def _what_sisters_share(own: Records, company: str, keys: list[tuple[str, ...]]) -> Records:
    """Gives the words of the names, the web sites without their paths, and the keys' values."""

    def cut(name: str, pattern: str, kept: str = "") -> pa.ListArray:
        values = decoded(own.values[name])
        texts = pc.replace_substring_regex(values.flatten(), pattern, kept)
        return gather(owners(values), texts, len(own))

    names = cut(company, _CHINESE_BRAND, r"\1")
    words = pc.split_pattern(names.flatten(), " ")
    every = words.flatten()
    telling = pc.if_else(pc.match_substring_regex(every, "^(..?|AND)$"), None, every)
    values = {name: own.values[name] for key in keys for name in key if name in own.values}
    values |= {name: cut(name, "/.*") for name in own.schema.tagged(Tag.URL) if name in values}
    values[_FIRST_WORD] = gather(owners(names), pc.list_element(words, 0), len(own))
    values[_ANY_WORD] = gather(owners(names)[owners(words)], telling, len(own))
    return replace(own, values=values)
