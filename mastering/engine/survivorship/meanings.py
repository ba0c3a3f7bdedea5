"""Infers what attributes' names say of how their values survive."""

import re

from mastering.engine.core.schema import ADDRESS_TAGS, Attribute, Schema, Tag
from mastering.engine.preparing.headers import header_words

_LATEST = r"last|latest|recent|updated?|modified|changed|timestamp|modstamp|as of"
_EARLIEST = r"first|earliest|created|since"
_TIME_STAMP = r"(last |date )?(updated|modified|changed|timestamp)( at| on| date| time)?"
_MAY_BE_DATES = (Tag.DATE, Tag.IGNORE)

_OTHER_PARTS = r"(street|house|building) (no|nr|number)|unit|county"
_WHICH_ADDRESS = (
    r"bill(?:ing)?|invoice|ship(?:ping)?|delivery|other|second(?:ary)?|alt(?:ernate|ernative)?"
    r"|previous|former|old|seasonal|work|business|office|company|employer|birth"
)


def latest_dates(schema: Schema) -> list[str]:
    """Gives those that say when something last happened, such as `updated` or `last gift`."""
    return [x.name for x in schema.attributes if x.tag in _MAY_BE_DATES and _words(x, _LATEST)]


def earliest_dates(schema: Schema) -> list[str]:
    """Gives those that say when something began, such as `created` or `first gift`."""
    named = (x.name for x in schema.attributes if x.tag in _MAY_BE_DATES and _words(x, _EARLIEST))
    return [name for name in named if name not in latest_dates(schema)]


def dates_of_change(schema: Schema) -> list[str]:
    """Gives those that tell how new a record is."""
    return latest_dates(schema) + earliest_dates(schema) or schema.tagged(Tag.DATE)


def is_time_stamp(attribute: str) -> bool:
    """Tells whether it holds moments even if they are numbers, as a spreadsheet's serials are."""
    return bool(re.fullmatch(_TIME_STAMP, header_words(attribute)))


def addresses(schema: Schema) -> list[list[str]]:
    """Gives the parts of each address, such as the billing one, with the most telling first."""
    parts = [x for tag in ADDRESS_TAGS for x in schema.attributes if x.tag is tag]
    parts += [x for x in schema.attributes if x not in parts and _words(x, f"^({_OTHER_PARTS})$")]
    found: dict[tuple[str, ...], list[str]] = {}
    for part in parts:
        found.setdefault(_words(part, _WHICH_ADDRESS), []).append(part.name)
    # A street with a name of its own, such as `billing address`, may stand beside a plain `city`.
    streets = set(schema.tagged(Tag.ADDRESS))
    if () in found and found[()][0] not in streets and (which := next(iter(found))):
        found[which] += found.pop(())
    return [found[which] for which in sorted(found, key=bool)]


def _words(attribute: Attribute, pattern: str) -> tuple[str, ...]:
    return tuple(x[0] for x in re.finditer(rf"\b(?:{pattern})\b", header_words(attribute.name)))
