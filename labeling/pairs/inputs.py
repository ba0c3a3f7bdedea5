from typing import Annotated

from django import forms

from labeling.pairs.services.answers import MAX_COMMENT_CHARACTERS
from labeling.pairs.services.questions import MAX_ASSIGNED
from labeling.pairs.services.verifying import MAX_VERIFIED_AT_ONCE
from mastering.engine.core.decisions import Verdict
from mastering.projects.shapes import Input, Text, about
from mastering.projects.shapes.common import Pair


class _Commented(Input):
    comment: Annotated[str, about(max_length=MAX_COMMENT_CHARACTERS)] = ""


class CommentedPair(_Commented, Pair):
    pass


class NewAnswer(CommentedPair):
    verdict: Verdict
    verified: bool | None = None


class SeenVerdict(Pair):
    verdict: Verdict
    version: Text | None = None


class Replacing(Input):
    """Whether a label that says otherwise gives way."""

    replace: bool = False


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
            help="Shown at the desk. Say what counts as the same here.",
            widget=forms.Textarea({"rows": 10}),
        ),
    ] = None
    overlap: Annotated[
        Annotated[int, about(ge=0, le=100)] | None,
        about(
            "Percentage of questions to share",
            "These go to several people, and disagreements go to a verifier first.",
        ),
    ] = None
    opinions: Annotated[int, about("Answers to each shared question", ge=2, le=10)] | None = None
