"""Describes a project's attributes, the columns that feed them, and how they are cleaned."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from mastering.engine.core.lookups import Lookup as Lookup
from mastering.engine.core.may_be import Kind
from mastering.engine.core.references import AttributeName
from mastering.engine.core.tags import Tag as Tag

KEY_TAGS = (Tag.FOREIGN_KEY, Tag.SEPARATION_KEY)
CARRIED_TAGS = (Tag.IGNORE, Tag.FLAG, Tag.OPT_IN, Tag.DECEASED, Tag.TOTAL)
"""Their values reach the golden record, and are neither cleaned nor compared."""
ADDRESS_TAGS = (Tag.ADDRESS, Tag.POSTAL_CODE, Tag.CITY, Tag.ADDRESS_2, Tag.STATE, Tag.COUNTRY)
"""These are the parts of an address, the most telling first."""
AMOUNT_TAGS = (Tag.TOTAL, Tag.NUMBER, Tag.TEXT, Tag.IDENTIFIER, Tag.IGNORE)
"""The values of these tags may be amounts to add up."""
REGISTRATION_TAGS = (Tag.TAX_NUMBER, Tag.REGISTRATION_NUMBER)
ID_TAGS = (Tag.IDENTIFIER, *REGISTRATION_TAGS, Tag.BANK_ACCOUNT, Tag.PRODUCT_CODE)
DATE_TAGS = (Tag.BIRTHDATE, Tag.DATE)


class Tokenizer(StrEnum):
    WORDS = "words"
    STEMS = "stems"
    BIGRAMS = "bigrams"
    TRIGRAMS = "trigrams"
    SIXGRAMS = "sixgrams"
    BIWORDS = "biwords"
    REGEX = "regex"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class Similarity(StrEnum):
    """Names the ways to compare two values that a manager may choose for learning."""

    COSINE = "cosine"
    JACCARD = "jaccard"
    CONTAINMENT = "containment"
    EDIT_DISTANCE = "edit_distance"
    JARO_WINKLER = "jaro_winkler"
    EXACT = "exact"

    @property
    def label(self) -> str:
        return (
            "Jaro-Winkler"
            if self is Similarity.JARO_WINKLER
            else self.replace("_", " ").capitalize()
        )


class Branches(StrEnum):
    """Says whether the records of one company at different addresses are one entity."""

    TOGETHER = "together"
    APART = "apart"


class Attribute(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: AttributeName
    tag: Tag
    tokenizer: Tokenizer | None = None
    similarity: Similarity | None = None
    """With either setting, learning makes this one comparison in place of those of the tag."""
    pattern: str = ""
    """The regex tokenizer cuts wherever this matches."""
    pooled: bool = False
    """Tells whether it is compared as one with the other pooled attributes of its tag."""
    branches: Branches | None = None
    """This is asked of the names in a list of companies.

    With no answer, a shared tax number joins branches.
    """


def legal_form_of(company: str) -> str:
    """Names the cleaned values that hold the legal forms of a list of companies."""
    return f"{company} (legal form)"


class Feed(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Names the columns of one source that hold an attribute."""

    columns: tuple[str, ...]
    joined: bool = False
    """Tells whether they are parts of one value, in this order, rather than a value each."""


class SourceSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    feeds: dict[AttributeName, Feed]
    """Each attribute that the source has is given its columns here."""
    no_pairs_within: bool = False
    one_per_cluster: bool = False
    date_order: DateOrder | None = None
    """This order applies to a column in which no date shows its own."""
    country: str = ""
    """This two-letter code applies to the phone numbers of rows that name no country."""
    of: str = ""
    """A second party, such as an employer, is named in the rows of this source."""
    kind: Kind | None = None
    """If it is set, every record of the source is of this kind."""

    @staticmethod
    def name_of_party(source: str, role: str) -> str:
        return f"{source}: {role}"

    @property
    def role(self) -> str:
        """Tells what a second party is to the row that names it."""
        return self.name.removeprefix(self.name_of_party(self.of, ""))

    @property
    def id_column(self) -> str:
        """Names the column of entity ids that an export adds to the rows."""
        return f"{self.role.replace(' ', '_')}_entity_id" if self.of else "entity_id"

    @property
    def columns(self) -> list[str]:
        return [column for feed in self.feeds.values() for column in feed.columns]


class ValueRule(Struct, frozen=True, forbid_unknown_fields=True):
    """Holds a manager's word that a value is bad, or that a flagged one is not."""

    attribute: AttributeName | None
    """With None, the rule holds for all attributes."""
    value: str
    is_pattern: bool = False
    """In a pattern, * stands for any characters and ? for one."""
    allowed: bool = False


class Schema(Struct, frozen=True, forbid_unknown_fields=True):
    attributes: tuple[Attribute, ...] = ()
    sources: tuple[SourceSpec, ...] = ()
    """They are in order of name, so that the order of uploads does not change a result."""
    value_rules: tuple[ValueRule, ...] = ()
    lookups: dict[Lookup, dict[str, str]] = {}
    """The project adds these entries to the built-in tables."""
    format: Literal[1] = 1

    @property
    def cleaned(self) -> tuple[Attribute, ...]:
        return tuple(each for each in self.attributes if each.tag not in CARRIED_TAGS)

    @property
    def compared(self) -> tuple[Attribute, ...]:
        """Gives the attributes that the model weighs.

        Keys and types decide by themselves, and a pool counts once.
        """
        in_pools = {name for others in self.pools.values() for name in others}
        deciding = (*KEY_TAGS, Tag.KIND)
        return tuple(x for x in self.cleaned if x.tag not in deciding and x.name not in in_pools)

    @property
    def pools(self) -> dict[str, list[str]]:
        """Maps the first attribute of each pool, which stands for it, to the pool's others."""
        by_tag: dict[Tag, list[str]] = {}
        for each in self.cleaned:
            if each.pooled:
                by_tag.setdefault(each.tag, []).append(each.name)
        return {first: others for first, *others in by_tag.values() if others}

    @property
    def parties(self) -> tuple[SourceSpec, ...]:
        """Gives the sources that are second parties of others, and have no file of their own."""
        return tuple(each for each in self.sources if each.of)

    def parties_of(self, source: str) -> list[SourceSpec]:
        return [each for each in self.parties if each.of == source]

    def tagged(self, *tags: Tag) -> list[str]:
        return [each.name for each in self.attributes if each.tag in tags]

    def tag_of(self, attribute: str) -> Tag:
        return next(each.tag for each in self.attributes if each.name == attribute)
