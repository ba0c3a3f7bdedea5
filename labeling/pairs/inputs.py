from dataclasses import field
from enum import StrEnum
from typing import Annotated

from django import forms
from msgspec import structs

from labeling.pairs.life import Move
from labeling.pairs.models import Page
from labeling.pairs.queries.review import Choice
from labeling.pairs.services.answers import MAX_COMMENT_CHARACTERS
from labeling.pairs.services.moves import Action
from labeling.pairs.services.questions import MAX_ASSIGNED
from labeling.pairs.services.verifying import MAX_VERIFIED_AT_ONCE
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.errors import InputError
from mastering.projects.shapes import AS_JSON, JSON_TEXT, UNTRIMMED, Input, Text, about
from mastering.projects.shapes.common import OneFile, Pair, PairQuery

_Name = Annotated[str, about(pattern=r"^[^\x00\ud800-\udfff]*$")]
_Comment = Annotated[str, about(max_length=MAX_COMMENT_CHARACTERS)]


class _Commented(Input):
    comment: _Comment = ""


class CommentedPair(_Commented, Pair):
    pass


class NewAnswer(CommentedPair):
    verdict: Verdict
    verified: bool | None = None


class SeenVerdict(Pair):
    verdict: Verdict
    version: Text | None = None


class DeskButton(StrEnum):
    MATCH = "match"
    DISTINCT = "distinct"
    UNSURE = "unsure"
    SKIP = "skip"


class DeskAnswer(PairQuery):
    """Describes a press of one of the desk's buttons.

    Without a comment, a changed answer keeps its own.
    """

    verdict: DeskButton
    comment: _Comment | None = None
    version: str | None = None
    step: Annotated[str, about(max_length=40, pattern="^[0-9A-Za-z]*$")] = ""
    """The desk's script will undo this answer by this key, perhaps before it is saved."""

    @property
    def action(self) -> Action:
        return Action(Page.DESK, self.step) if self.step else Action(Page.DESK)


class DeskOwner(Input):
    """Names the user whose browser kept an answer, who may have signed out since."""

    owner: int | None = None


class Retracing(Input):
    """Describes a press of Undo or Redo, each of which sends the key of its step."""

    undo: str | None = None
    redo: str | None = None

    @property
    def asked(self) -> tuple[Move, str] | None:
        keys = ((Move.UNDO, self.undo), (Move.REDO, self.redo))
        return next(((move, key) for move, key in keys if key is not None), None)


class VerifierButton(StrEnum):
    MATCH = "match"
    DISTINCT = "distinct"
    UNSURE = "unsure"
    RETURN = "return"
    CONFIRM = "confirm"
    OVERTURN = "overturn"


class Verifying(_Commented):
    """Describes a press of a verifier's button, on the page whose Undo will take it back."""

    verdict: VerifierButton
    page: Annotated[Page, about(choices={each: each.label for each in Page})] = Page.QUEUE


class ShownVerdict(Verifying, PairQuery):
    """Gives a verifier's verdict on the one pair that a page shows."""

    version: str | None = None

    def __post_init__(self) -> None:
        if self.verdict in (VerifierButton.CONFIRM, VerifierButton.OVERTURN):
            raise InputError("Choose match, distinct or unsure.")


class TickedVerdict(Verifying):
    """Gives a verifier's verdict on all the pairs that are ticked in a list."""

    chosen: list[Annotated[Choice, JSON_TEXT]] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.chosen:
            raise InputError("Tick at least one pair first.")

    @property
    def ticked(self) -> list[Choice]:
        return [structs.replace(each, pair=RefPair.of(*each.pair)) for each in self.chosen]


class ListedAssignment(Input):
    """Gives the first pairs of a filtered list to one member."""

    username: Text
    count: Annotated[int, about(ge=1, le=MAX_ASSIGNED)]


class ImportButton(StrEnum):
    IMPORT = "import"
    PREVIEW = "preview"
    DISCARD = "discard"


class Replacing(Input):
    """Says whether a label that says otherwise gives way."""

    replace: bool = False


class LabelFile(OneFile):
    """`sources` gives the project's name for each source that the file calls by another."""

    sources: Annotated[dict[_Name, _Name], AS_JSON] = field(default_factory=dict)


class ImportChoice(Replacing):
    """Describes a press of a button under an import's preview, and what each source is."""

    button: ImportButton = ImportButton.IMPORT
    theirs: list[Annotated[str, UNTRIMMED]] = field(default_factory=list)
    ours: list[Annotated[str, UNTRIMMED]] = field(default_factory=list)

    @property
    def same_as(self) -> dict[str, str]:
        return {name: ours for name, ours in zip(self.theirs, self.ours, strict=False) if ours}


class NewLabels(Replacing, _Commented):
    labels: Annotated[list[SeenVerdict], about(max_length=MAX_VERIFIED_AT_ONCE)]


class NewAssignment(Input):
    username: Text
    pairs: Annotated[list[Pair], about(max_length=MAX_ASSIGNED)]


class TeamSettings(Input):
    """What is left out stays as it is."""

    guidelines: Annotated[
        Annotated[str, about(max_length=20_000)] | None,
        about(
            help="Everyone sees these beside the questions. Say what counts as the same here.",
            widget=forms.Textarea({"rows": 10}),
        ),
    ] = None
    overlap: Annotated[
        Annotated[int, about(ge=0, le=100)] | None,
        about(
            "Percentage of questions that several people answer",
            "Where their answers disagree, the pair comes first for a verifier.",
        ),
    ] = None
    opinions: (
        Annotated[int, about("Number of people who answer each of those", ge=2, le=10)] | None
    ) = None
