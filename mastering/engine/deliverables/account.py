"""Works out the figures that give an account of a run.

The report and the workbook's summary show them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.deliverables.outcome import SURE, Outcome, is_doubtful, is_merged
from mastering.engine.learning.report import Importance
from mastering.engine.settings import Matching, Method

_SIZES = {"2": 2, "3": 3, "4": 4, "5 to 9": 5, "10 or more": 10}
_CONFIDENCES = {"Under 70%": 0, "70% to 90%": 0.7, "90% to 99%": SURE, "99% or more": 0.99}
"""Each range of the chart has a label, and the confidence at which it starts."""


class Accuracy(NamedTuple):
    """Holds what a blind audit found.

    A figure is its estimate, and the two ends of its interval.
    """

    pairs: int
    precision: tuple[float, float, float]
    recall: tuple[float, float, float] | None
    is_of_this_run: bool


@dataclass(frozen=True)
class Background:
    """Holds what is known of a run beside its records and clusters."""

    title: str
    matching: Matching
    importances: Sequence[Importance]
    """There are none where rules made the clusters."""
    labels: int
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """Tells how many rows of each source could not be used."""
    accuracy: Accuracy | None = None
    made_on: str = ""
    why_stale: str = ""


class SourceLine(NamedTuple):
    name: str
    records: int
    merged: int
    """This many records share an entity with another."""
    set_aside: int


class ColumnLine(NamedTuple):
    name: str
    kind: str
    share: float
    """This is the column's share of all that the columns do to the scores."""


class _Tally(NamedTuple):
    """Holds counts that add up over the partitions. Groups are the clusters of several records."""

    merged_by_source: Ints
    groups_by_size: Ints
    groups_by_confidence: Ints
    approved: int
    doubtful: int
    in_doubtful_groups: int

    @classmethod
    def of(cls, rows: Ints, records: Records, standings: pa.Table) -> Self:
        merged, sources = is_merged(standings), len(records.schema.sources)
        groups = standings.filter(merged & (standings["first"].to_numpy() == rows))
        return cls(
            np.bincount(records.source_of[merged], minlength=sources),
            np.histogram(groups["cluster_size"], [*_SIZES.values(), np.inf])[0],
            np.histogram(groups["weakest"], [*_CONFIDENCES.values(), np.inf])[0],
            int(np.sum(groups["cluster_approved"].to_numpy())),
            int(is_doubtful(groups).sum()),
            int(is_doubtful(standings).sum()),
        )


@dataclass(frozen=True)
class Account:
    background: Background
    sources: list[SourceLine]
    columns: list[ColumnLine]
    by_size: dict[str, int]
    by_confidence: dict[str, int]
    """Counts the groups in each range. A group is as sure as its least confident record."""
    approved: int
    doubtful: int
    in_doubtful_groups: int
    """This many records are in the doubtful groups."""
    left_apart: int

    @classmethod
    def of(cls, outcome: Outcome, background: Background) -> Self:
        originals, layout = outcome.originals, outcome.originals.layout
        both = originals.join(outcome.standings, lambda *own: own)
        tallies = both.map_with_rows(lambda rows, own: _Tally.of(rows, *own)).partitions.collect()
        tally = _Tally._make(map(sum, zip(*tallies, strict=True)))
        counts = zip(layout.source_sizes, tally.merged_by_source.tolist(), strict=True)
        return cls(
            background,
            [
                SourceLine(source.name, *own, background.set_aside.get(source.name, 0))
                for source, own in zip(originals.schema.sources, counts, strict=True)
            ],
            _columns(originals.schema, background.importances),
            dict(zip(_SIZES, tally.groups_by_size.tolist(), strict=True)),
            dict(zip(_CONFIDENCES, tally.groups_by_confidence.tolist(), strict=True)),
            tally.approved,
            tally.doubtful,
            tally.in_doubtful_groups,
            len(outcome.review.keys),
        )

    @property
    def records(self) -> int:
        return sum(each.records for each in self.sources)

    @property
    def groups(self) -> int:
        return sum(self.by_size.values())

    @property
    def duplicates(self) -> int:
        """Counts the records that the clean list does without: all of each group but one."""
        return sum(each.merged for each in self.sources) - self.groups

    @property
    def entities(self) -> int:
        return self.records - self.duplicates

    @property
    def share_approved(self) -> float:
        return self.approved / max(self.groups, 1)

    @property
    def method(self) -> str:
        """Says in a sentence how the records were matched."""
        return {
            Method.LEARNER: "A statistical model scored each pair of records that might match.",
            Method.RULES: "Records were merged where a rule found them equal.",
            Method.GRADED: "Records were merged where they passed the graded rules.",
        }[self.background.matching.method]


def _columns(schema: Schema, importances: Sequence[Importance]) -> list[ColumnLine]:
    def line(name: str | None, share: float) -> ColumnLine:
        if name is None:
            return ColumnLine("All columns together", "Shared words", share)
        return ColumnLine(", ".join([name, *schema.pools.get(name, ())]), tags[name].label, share)

    tags = {each.name: each.tag for each in schema.attributes}
    used = (x for x in importances if x.share and (x.attribute is None or x.attribute in tags))
    return [line(each.attribute, each.share) for each in used]
