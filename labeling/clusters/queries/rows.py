"""Lays a cluster's records out as rows, with identical ones folded and the weakest first."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from labeling.pairs.side_by_side import Line, Span
from mastering.engine.core.records import RecordRef
from mastering.engine.core.schema import Schema
from mastering.entities.queries.golden import GoldenLine

_NOT_A_WORD = re.compile(r"\W+")
_LONGEST_CELL = 300


class Row(NamedTuple):
    records: list[RecordRef]
    """They have the same values, and the first stands for them all."""
    confidence: float | None

    @property
    def first(self) -> RecordRef:
        return self.records[0]


@dataclass(frozen=True)
class ClusterTable:
    lines: Sequence[GoldenLine]
    schema: Schema

    @cached_property
    def compared(self) -> list[GoldenLine]:
        """Gives the attributes that bear on matching, and that any of the records has."""
        names = {each.name for each in self.schema.cleaned}
        return [x for x in self.lines if x.attribute in names and any(x.written.values())]

    @cached_property
    def carried(self) -> list[GoldenLine]:
        """Gives the other attributes that any of the records has."""
        names = {each.attribute for each in self.compared}
        return [x for x in self.lines if x.attribute not in names and any(x.written.values())]

    def folds(self) -> list[list[RecordRef]]:
        """Puts together the records that differ only in letter case, punctuation or carried values.

        Equal cleaned values are not enough, since cleaning takes Ltd or GmbH off a name.
        """
        alike = defaultdict(list)
        for ref in self.lines[0].written:
            letters = (_NOT_A_WORD.sub("", x.written[ref].casefold()) for x in self.compared)
            alike[*letters, *(x.cleaned[ref] for x in self.compared)].append(ref)
        return [*alike.values()]

    def with_their_folds(self, refs: Collection[RecordRef]) -> set[RecordRef]:
        chosen = set(refs)
        return chosen.union(*(each for each in self.folds() if chosen.intersection(each)))

    def rows(self, confidence: Mapping[RecordRef, float], *, folded: bool) -> list[Row]:
        """Puts the least confident first. A tie goes to the odder values, then the smaller fold."""

        def strength(row: Row) -> tuple[float, int, int]:
            oddities = sum(row.first in line.odd for line in self.compared)
            return row.confidence or 0, -oddities, len(row.records)

        folds = self.folds() if folded else [[ref] for ref in self.lines[0].written]
        rows = [Row(x, min(confidence[ref] for ref in x) if confidence else None) for x in folds]
        rows.reverse()  # of two that are equal in all else, the later one is the one to leave
        return sorted(rows, key=strength)

    def cells(self, ref: RecordRef) -> list[list[Span]]:
        """Gives a record's values, marked where they differ from the cluster's usual ones."""
        marked = map(self._marked, self.compared, self._usual, [ref] * len(self.compared))
        return [*marked, *([Span(x.written[ref][:_LONGEST_CELL], False)] for x in self.carried)]

    @cached_property
    def _usual(self) -> list[list[RecordRef]]:
        """Gives, for each compared attribute, a record with each of its two commonest values."""
        found = []
        for line in self.compared:
            holder_of = {value: ref for ref, value in line.cleaned.items()}
            counted = Counter(filter(None, line.cleaned.values()))
            found.append([holder_of[value] for value, _ in counted.most_common(2)])
        return found

    @staticmethod
    def _marked(line: GoldenLine, usual: list[RecordRef], ref: RecordRef) -> list[Span]:
        text, cleaned = line.written[ref][:_LONGEST_CELL], line.cleaned[ref] or ""
        if ref not in line.odd:
            return [Span(text, False)]
        other = next(each for each in usual if line.cleaned[each] != cleaned)
        theirs = line.written[other][:_LONGEST_CELL]
        usual_cleaned = line.cleaned[other] or ""
        spans = Line.of(line.attribute, text, theirs, (cleaned, usual_cleaned)).left
        # Joe has no letter that Joseph lacks, but is another word. A missing word is not marked.
        has_other_words = not {*cleaned.split()} <= {*usual_cleaned.split()}
        return spans if any(x.differs for x in spans) else [Span(text, has_other_words)]
