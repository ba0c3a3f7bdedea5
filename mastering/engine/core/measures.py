"""Names the ways to compare two values. `comparing/measures.py` says how each is taken."""

from enum import StrEnum


class Measure(StrEnum):
    """Names a way to compare two values.

    The model weighs the first five, and the sixth explains. The others run from 0 to 1.
    """

    LEVEL = "level"
    IDF = "idf"
    """This is the inverse document frequency of the commoner value.

    The term-frequency adjustment reads it.
    """
    NUMBERS = "numbers"
    """This is the comparison level of the numbers within two texts."""
    CODES = "codes"
    """This is the level of two texts' longer words with a digit, such as model numbers."""
    LEGAL_FORM = "legal form"
    """This is the comparison level of two companies' legal forms."""
    GENERATION = "generation"
    """Two names differ if only one has a Jr., Sr. or III, or each has another.

    Otherwise this is missing.
    """
    VARIANT = "variant"
    """This is the known way, such as a nickname, in which two values are spellings of one."""
    TRIGRAMS = "trigrams"
    WORDS = "words"
    CONTAINMENT = "containment"
    TRIGRAM_CONTAINMENT = "trigram containment"
    EDITS = "edits"
    GIVEN_NAME = "given name"
    FULL_NAME = "full name"
    COMPANY_NAME = "company name"
    LAST_WORD = "last word"
    LOCAL_PART = "local part"
    PHONE = "phone"
    REGISTRATION = "registration"
    HOUSE_NUMBER = "house number"
    STREET = "street"
    DATE = "date"
    DAYS = "days"
    RATIO = "ratio"
    DISTANCE = "distance"
    CODE_TRIGRAMS = "code trigrams"
    SHORT_NUMBERS = "short numbers"
    CHOSEN = "chosen"
