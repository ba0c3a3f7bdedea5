from typing import Annotated

import msgspec
from django.http import QueryDict

from labeling.clusters.models import Mode
from labeling.clusters.services.edits import Replacing
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from mastering.entities.forms.matching import rules_in
from mastering.projects.shapes import Input, Text, about
from mastering.projects.shapes.common import Record


class _Seen(Input):
    fingerprint: Annotated[Text | None, about(help="That of the cluster, as you saw it.")] = None


class NewApproval(_Seen):
    mode: Mode = Mode.LOCK


class _Edit(_Seen):
    replace: bool = False
    conflicts: Annotated[
        Text | None, about(help="From a refusal. `replace` then replaces only what that listed.")
    ] = None

    @property
    def replacing(self) -> Replacing:
        return self.replace and (self.conflicts or True)


class NewSplit(_Edit):
    records: list[Record]

    @property
    def refs(self) -> list[RecordRef]:
        return [each.ref for each in self.records]


class NewMerge(_Edit):
    target: Text
    target_fingerprint: Text | None = None


class NewMove(NewSplit, NewMerge):
    pass


class ThresholdTrial(Input):
    """A threshold, or the model's own; and perhaps equality rules in place of the saved ones."""

    threshold: Annotated[float, about(ge=LOWEST_THRESHOLD, le=HIGHEST_THRESHOLD)] | None = None
    is_automatic: bool = False
    rules: Annotated[list[str] | None, about(help="One to a line, or one to a parameter.")] = None

    def __post_init__(self) -> None:
        if self.threshold is None and not self.is_automatic:
            raise InputError(f"A threshold is from {LOWEST_THRESHOLD} to {HIGHEST_THRESHOLD}.")

    @property
    def tried(self) -> tuple[float | None, tuple[str, ...] | None]:
        rules = None if self.rules is None else rules_in("\n".join(self.rules))
        return None if self.is_automatic else self.threshold, rules


def ticked_records(data: QueryDict) -> list[RecordRef]:
    try:
        return [msgspec.json.decode(each, type=RecordRef) for each in data.getlist("record")]
    except msgspec.DecodeError:
        raise InputError("The request does not name records. Load the page again.") from None
