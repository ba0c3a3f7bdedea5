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

_BRAND = "\tbrand"
"""The key of the values that are made here. No attribute's name has a tab."""
_LETTERS_OF_A_BRAND = 4
"""In a script without spaces, where the town often comes first."""


def company_groups(
    cleaned: Dataset[Records], company: Attribute, first_of: Dataset[Ints]
) -> Dataset[Ints]:
    """Gives the first record of each one's group. Every cluster lies within one group."""
    keys = [*_keys(cleaned.schema)]
    shared = cleaned.map(lambda own: _what_sisters_share(own, company.name, keys))
    return lowest_connected(first_of, links_to(first_of).concat(equal_on(shared, keys)))


def _keys(schema: Schema) -> Iterator[tuple[str, ...]]:
    """One thing alone may be an office block's or an agent's, so it takes two, or a number."""

    def named(*tags: Tag) -> list[str]:
        return [each.name for each in schema.compared if each.tag in tags]

    sites, places = named(Tag.URL), named(Tag.PHONE, Tag.ADDRESS)
    yield from product(named(*REGISTRATION_TAGS))
    yield from product([_BRAND], [*sites, *places, *named(Tag.EMAIL, Tag.BANK_ACCOUNT)])
    yield from product(sites, places)


def _what_sisters_share(own: Records, company: str, keys: list[tuple[str, ...]]) -> Records:
    """A brand is the first word of a name, and a web site has no path."""

    def cut(name: str, pattern: str, kept: str = "") -> pa.ListArray:
        values = decoded(own.values[name])
        texts = pc.replace_substring_regex(values.flatten(), pattern, kept)
        return gather(owners(values), texts, len(own))

    brands = cut(company, rf"^(\p{{Han}}{{{_LETTERS_OF_A_BRAND}}}).*| .*", r"\1")
    values = {name: own.values[name] for key in keys for name in key if name != _BRAND}
    values |= {name: cut(name, "/.*") for name in own.schema.tagged(Tag.URL) if name in values}
    return replace(own, values={**values, _BRAND: brands})
