"""What a comparison implies about two records. `learning/priors.py` has the figures."""

from enum import StrEnum


class Role(StrEnum):
    GIVEN_NAME = "given name"
    BIRTHDATE = "birthdate"
    GENDER = "gender"
    PERSONAL = "personal"
    """An entity may have several, and seldom shares one: an email address, an identifier."""
    SURNAME = "surname"
    PLACE = "place"
    """What a household or an organisation shares, and may change: an address, a phone."""
    NAME = "name"
    """Of a thing: a company, a site, a product, a paper."""
    NUMBERS = "numbers"
    CODES = "codes"
    """Those within a thing's name, as with its numbers."""
    SITE = "address"
    """The street address of a thing, which tells the branches of a chain apart."""
    DATE = "date"
    AMOUNT = "amount"
    """A thing's price or size, which the models of one line seldom share."""
    WHOLE_RECORD = "whole record"
    TEXT = "text"
    OTHER = "other"
    BOOKKEEPING = "bookkeeping"
