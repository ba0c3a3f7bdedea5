"""A stage's fingerprint has a digest of each of its inputs, those of earlier stages included.

The stage is stale exactly when it would now get another. Digests are of contents, never of row
numbers or times, so a change that is undone leaves it current.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from hashlib import sha256
from typing import Any, NamedTuple, Self

import msgspec
from django.db.models import Aggregate, DecimalField, Q
from django.utils.module_loading import import_string

from mastering.projects.models import Project

_READER_OF_DECISIONS = "labeling.clusters.queries.digests_of"


class Input(Enum):
    """Lists the inputs in the order of the pipeline.

    The names are stored, and the values say that it changed.
    """

    RECORDS = "sources or their settings have changed"
    FORMAT = "the model of an earlier release could not be refitted"
    BLOCKING = "the blocking model has changed"
    CARRIED_MODEL = "another project's model has been taken up or put aside"
    MATCHES = "the verified matches have changed"
    RULES = "the rules or the threshold have changed"
    LABELS = "labels have changed"
    APPROVALS = "approvals have changed"
    TRAINING = "the model has not learnt from the latest labels and approvals"
    KEPT_APART = "the records to keep apart have changed"
    ADOPTION = "there are ids to adopt"
    MODEL = "the model has changed"
    CLUSTERS = "the clusters have changed"
    SURVIVORSHIP = "the rules for golden records have changed"
    RELATED = "the related tables have changed"
    OVERRIDES = "overrides have changed"
    MERGE_LIST = "the merge list has changed"


@dataclass(frozen=True)
class Fingerprint:
    """Holds a digest of each input.

    As text it is short, and may serve as the version that a form was drawn from.
    """

    digests: Mapping[Input, str]

    @classmethod
    def from_stored(cls, stored: Mapping[str, str]) -> Self:
        return cls({each: stored[each.name] for each in Input if each.name in stored})

    @property
    def stored(self) -> dict[str, str]:
        return {each.name: value for each, value in self.digests.items()}

    def __or__(self, more: Mapping[Input, str]) -> "Fingerprint":
        return Fingerprint({**self.digests, **more})

    def __str__(self) -> str:
        return digest(self.stored)

    def why_not(self, wanted: "Fingerprint") -> str:
        """Names the earliest input that differs. It is empty if the two are the same."""
        return next((x.value for x in Input if self.digests.get(x) != wanted.digests.get(x)), "")


def digest(*values: object) -> str:
    return sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:16]


class RowsDigest(Aggregate):
    """Digests some fields of a set of rows, in any order. Postgres works it out, in one pass."""

    function = "sum"
    template = "sum(hashtextextended(concat_ws(chr(31), %(expressions)s), 0))"

    def __init__(self, *fields: Any, filter: Q | None = None) -> None:
        super().__init__(*fields, filter=filter, default=0, output_field=DecimalField())


class DecisionDigests(NamedTuple):
    labels: str
    """This digests all the decisions that bind the clusters."""
    matches: str
    """This digests the verified matches that train the model."""
    approvals: str
    last_label: int

    @classmethod
    def of(cls, project: Project) -> Self:
        """Digests a project's decisions.

        Labels and approvals belong to higher apps, so their reader is found by name.
        """
        found: Self = import_string(_READER_OF_DECISIONS)(project)
        return found

    @property
    def inputs(self) -> dict[Input, str]:
        return {Input.LABELS: self.labels, Input.APPROVALS: self.approvals}
