from dataclasses import field
from enum import StrEnum
from typing import Annotated, NamedTuple

from labeling.clusters.models import Mode
from labeling.clusters.services.edits import Replacing
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.settings import HIGHEST_THRESHOLD, LOWEST_THRESHOLD
from mastering.entities.forms.matching import rules_in
from mastering.projects.shapes import JSON_TEXT, Input, Text, about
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
    """Gives a threshold, or leaves the model's own, and perhaps other equality rules."""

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


class TickedRecords(Input):
    record: list[Annotated[RecordRef, JSON_TEXT]] = field(default_factory=list)


class EditAction(StrEnum):
    SPLIT = "split"
    MOVE = "move"
    MERGE = "merge"


class SeenCluster(NamedTuple):
    entity_id: str
    fingerprint: str | None


class PageEdit(TickedRecords):
    """Describes a press of one of a cluster page's buttons.

    Each sends one of the first four fields.
    """

    action: EditAction | None = None
    weakest: Annotated[RecordRef, JSON_TEXT] | None = None
    move_to: Annotated[SeenCluster, JSON_TEXT] | None = None
    merge_with: Annotated[SeenCluster, JSON_TEXT] | None = None
    target: str = ""
    folded: bool = False
    """Tells whether each record stands for all those that are identical to it."""
    replace: str = ""
    """This is the version of the conflicts that the verifier has agreed to replace."""

    def __post_init__(self) -> None:
        if not (self.action or self.weakest or self.move_to or self.merge_with):
            raise InputError("Choose split, move or merge.")

    @property
    def leaving(self) -> list[RecordRef] | None:
        """Gives the records that leave the cluster, or None if it is merged whole."""
        if self.merge_with or self.action is EditAction.MERGE:
            return None
        return [self.weakest] if self.weakest else self.record

    @property
    def destination(self) -> SeenCluster | None:
        """Gives the cluster that they join, or None if they are split off."""
        if self.weakest or self.action is EditAction.SPLIT:
            return None
        return self.move_to or self.merge_with or SeenCluster(self.target, None)


class EditToRetrace(Input):
    """Describes a press of Undo or Redo, each of which sends the number of its edit."""

    undo: Annotated[int, about(ge=1, le=2**62)] | None = None
    redo: Annotated[int, about(ge=1, le=2**62)] | None = None
