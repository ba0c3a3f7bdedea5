"""Names the lookup tables. `preparing/lookups.py` reads them."""

from enum import StrEnum


class Lookup(StrEnum):
    """Names the tables that cleaning consults."""

    PLACEHOLDERS = "placeholders"
    JUNK_EMAIL_NAMES = "junk_email_names"
    NICKNAMES = "nicknames"
    TITLES = "titles"
    NAME_SUFFIXES = "name_suffixes"
    DEGREES = "degrees"
    GENDERS = "genders"
    KINDS = "kinds"
    ORGANISATION_WORDS = "organisation_words"
    ADDRESS_WORDS = "address_words"
    STATES = "states"
    COUNTRIES = "countries"
    COMPANY_SUFFIXES = "company_suffixes"
    COMPANY_WORDS = "company_words"
    COMPANY_ALIASES = "company_aliases"
