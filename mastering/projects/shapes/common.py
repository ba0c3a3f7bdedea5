"""Declares the inputs and outputs that several apps share."""

from typing import TypedDict

from mastering.engine.core.decisions import RefPair
from mastering.engine.core.records import RecordRef
from mastering.projects.shapes import File, Input, Output, Text

_LONGEST_SEARCH = 200


class Search(Input):
    q: str = ""

    @property
    def text(self) -> str:
        return self.q[:_LONGEST_SEARCH]


class Confirmation(Input):
    """Going ahead with a change that needs confirming takes the `confirm` of its refusal."""

    confirm: str = ""


class OneFile(Input):
    file: File


class Record(Input, Output):
    source: Text
    id: Text

    @property
    def ref(self) -> RecordRef:
        return RecordRef(self.source, self.id)


class Pair(Input):
    left: Record
    right: Record

    @property
    def pair(self) -> RefPair:
        return RefPair.of(self.left.ref, self.right.ref)


class PairQuery(Input):
    """Names a pair in a query or a form, which cannot nest."""

    left_source: Text
    left_id: Text
    right_source: Text
    right_id: Text

    @property
    def pair(self) -> RefPair:
        # Browsers send a line break as two characters, and files are read with one.
        left_id, right_id = (x.replace("\r\n", "\n") for x in (self.left_id, self.right_id))
        return RefPair.of(
            RecordRef(self.left_source, left_id), RecordRef(self.right_source, right_id)
        )


class PairOut(Output):
    left: Record
    right: Record


class Sides(TypedDict):
    left: Record
    right: Record


def sides(pair: RefPair) -> Sides:
    """Gives the fields of `PairOut`, for it or for an output that adds to it."""
    return {"left": Record.of(pair.left), "right": Record.of(pair.right)}
