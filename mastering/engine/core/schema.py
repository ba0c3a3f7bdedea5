"""What a project compares: its attributes, their tags, and the columns that feed them."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct


class Tag(StrEnum):
    GIVEN_NAME = "given_name"
    SURNAME = "surname"
    FULL_NAME = "full_name"
    SUFFIX = "suffix"
    GENDER = "gender"
    BIRTHDATE = "birthdate"
    EMAIL = "email"
    PHONE = "phone"
    ADDRESS = "address"
    CITY = "city"
    STATE = "state"
    POSTAL_CODE = "postal_code"
    COUNTRY = "country"
    COMPANY = "company"
    URL = "url"
    IDENTIFIER = "identifier"
    NUMBER = "number"
    DATE = "date"
    COORDINATES = "coordinates"
    TEXT = "text"
    IGNORE = "ignore"

    @property
    def label(self) -> str:
        return "URL" if self is Tag.URL else self.replace("_", " ").capitalize()


class Attribute(Struct, frozen=True):
    name: str
    tag: Tag


class SourceSpec(Struct, frozen=True):
    name: str
    columns: dict[str, str]
    """For each attribute that the source has, the column that holds it."""
    duplicate_free: bool = False


class Schema(Struct, frozen=True):
    attributes: tuple[Attribute, ...] = ()
    sources: tuple[SourceSpec, ...] = ()
    """In order of name, so that the order of uploads does not change a result."""
    format: Literal[1] = 1

    @property
    def compared(self) -> tuple[Attribute, ...]:
        return tuple(each for each in self.attributes if each.tag is not Tag.IGNORE)
