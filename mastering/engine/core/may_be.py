"""Tells who a record is about: a person, a couple or an organisation.

A name seldom settles it, so a record has the set of all that it may be, as bits.
Records may share a cluster only if there is something that all of them may be.
"""

from enum import IntFlag, StrEnum, auto


class MayBe(IntFlag):
    SENIOR = auto()
    JUNIOR = auto()
    THIRD = auto()
    """He is the third or a later man of his name."""
    WOMAN = auto()
    WIFE = auto()
    """She goes by her husband's name, as Mrs. John Smith does."""
    COUPLE = auto()
    COMPANY = auto()
    """A company is often written without the words that show it to be one, as Walt Disney is."""
    INSTITUTION = auto()
    """An institution keeps those words: the Victor Wolfe Foundation is not Victor Wolfe."""
    ITS_COMPANY = auto()
    """The record is about the company in another column, and its person is only the contact."""

    MAN = SENIOR | JUNIOR | THIRD
    PERSON = MAN | WOMAN
    PEOPLE = PERSON | WIFE | COUPLE
    ORGANISATION = COMPANY | INSTITUTION
    ANYTHING = PEOPLE | ORGANISATION | ITS_COMPANY


class Kind(StrEnum):
    PERSON = "person"
    COUPLE = "couple"
    ORGANISATION = "organisation"

    @property
    def bits(self) -> MayBe:
        return {
            Kind.PERSON: MayBe.PERSON | MayBe.WIFE,
            Kind.COUPLE: MayBe.COUPLE,
            Kind.ORGANISATION: MayBe.ORGANISATION | MayBe.ITS_COMPANY,
        }[self]
