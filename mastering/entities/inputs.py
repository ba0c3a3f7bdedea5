from typing import Annotated

from mastering.engine.settings import MAX_EQUALITY_RULES
from mastering.projects.shapes import UNTRIMMED, Input, Text, about


class NewOverride(Input):
    """An empty value blanks the attribute, and null removes an override."""

    attribute: Text
    value: Annotated[str, UNTRIMMED] | None
    fingerprint: Text | None = None
    replacing: int | None = None


class EqualityRules(Input):
    rules: Annotated[list[Text], about(max_length=MAX_EQUALITY_RULES)]
