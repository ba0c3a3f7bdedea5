"""Defines the types of fields that name attributes. Such a field follows a rename by itself."""

from enum import Enum, auto
from typing import Annotated


class Reference(Enum):
    """Names the language in which a text names attributes."""

    NAME = auto()
    EQUALITY_RULE = auto()
    GRADED_NAME = auto()
    WINDOW_KEY = auto()


AttributeName = Annotated[str, Reference.NAME]
EqualityRule = Annotated[str, Reference.EQUALITY_RULE]
GradedName = Annotated[str, Reference.GRADED_NAME]
WindowKey = Annotated[str, Reference.WINDOW_KEY]
