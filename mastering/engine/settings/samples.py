"""Tries settings on the first records of each source, for the faults that only values show."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.errors import quoted
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import AMOUNT_TAGS, Schema, Tag
from mastering.engine.core.yaml_files import SettingError
from mastering.engine.preparing.bad_values import Reason
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.reading.parties import with_party_tables
from mastering.engine.settings import Outputs
from mastering.engine.survivorship.ordering import KINDS, kind_of, kind_of_tag
from mastering.engine.survivorship.picking import Picker
from mastering.engine.survivorship.rules import Action, Pick, Test
from mastering.engine.survivorship.totals import add_up

SAMPLED_ROWS = 1_000
"""This many rows of each source are tried."""

_ORDERED = (Test.GREATER, Test.AT_LEAST, Test.LESS, Test.AT_MOST)
_FEWEST_TO_DOUBT_A_TAG = 3


@dataclass(frozen=True)
class Sample:
    schema: Schema
    tables: Callable[[], Mapping[str, SourceTable]]
    """This is called only if a setting needs the tables."""

    @classmethod
    def of(cls, schema: Schema, sources: Mapping[str, pa.Table]) -> Self:
        def first_rows(values: pa.Table) -> SourceTable:
            ids = pa.array(map(str, range(len(values))[:SAMPLED_ROWS]), pa.string())
            return SourceTable(ids, values.slice(0, SAMPLED_ROWS))

        return cls(
            schema, lambda: with_party_tables(schema, {x: first_rows(sources[x]) for x in sources})
        )

    def check(self, outputs: Outputs) -> None:
        """Tries settings on the sample. They must have passed their own check."""
        for path, subject, fault in self._faults(outputs):
            if fault:
                raise SettingError(f"{subject} {fault}.", path)

    def is_unreadable(self, attribute: str) -> bool:
        """Tells whether its tag makes nothing of any of its values."""
        ignored = self._prepared.ignored.filter(
            (pc.field("attribute") == attribute) & (pc.field("reason") == Reason.UNREADABLE.value)
        )
        return len(ignored) >= _FEWEST_TO_DOUBT_A_TAG and not self._filled(attribute)

    def _faults(self, outputs: Outputs) -> Iterator[tuple[str, str, str]]:
        for place, pick in enumerate(outputs.survivorship.base_rules):
            path = f"survivorship.base_rules[{place}]"
            yield path, f"Base rule {place + 1}", self._pick_fault(pick)
        for place, rule in enumerate(outputs.survivorship.column_rules):
            path, subject = f"survivorship.column_rules[{place}]", f"Column rule {place + 1}"
            if rule.pick:
                yield path, subject, self._pick_fault(rule.pick)
            elif rule.action is Action.SUM:
                yield from ((path, subject, self._sum_fault(name)) for name in rule.attributes)
        for place, criterion in enumerate(outputs.merge_list.criteria):
            path = f"merge_list.criteria[{place}]"
            yield path, f"Criterion {place + 1}", self._pick_fault(criterion.pick)

    def _pick_fault(self, pick: Pick) -> str:
        """Says what is wrong with a test's value.

        Dates and numbers that no tag announces would be compared with a text by its letters.
        """
        if (
            pick.test not in _ORDERED
            or self._is_a_total(pick.attribute)
            or kind_of_tag(self.schema.tag_of(pick.attribute))
        ):
            return ""
        name, given = pick.attribute, kind_of(pick.value)
        if given:
            is_hopeless = self._filled(name) and not self._count(name, given)
            return f"{pick.comparing}, but its values are not {given}s" if is_hopeless else ""
        usual = next((x for x in KINDS if 2 * self._count(name, x) > self._filled(name)), None)
        return f"{pick.comparing}, which is not {KINDS[usual]}" if usual else ""

    def _sum_fault(self, name: str) -> str:
        if self._is_a_total(name):
            return ""
        totals = add_up(self._picker, name)
        is_mostly_read = 2 * totals.sums.is_valid().true_count >= self._filled(name)
        if self.schema.tag_of(name) in AMOUNT_TAGS and is_mostly_read:
            return ""
        return f"sums {quoted(name)}, whose values are not amounts"

    def _is_a_total(self, name: str) -> bool:
        """Tells whether a name is a related table's total, which is in no source."""
        return name not in (each.name for each in self.schema.attributes)

    def _filled(self, name: str) -> int:
        return int(np.count_nonzero(self._picker.offers[name].is_sound))

    def _count(self, name: str, kind: Tag) -> int:
        numbers = self._picker.ordering(name).numbers(kind)
        return int(np.count_nonzero(~np.isnan(numbers)))

    @cached_property
    def _originals(self) -> Records:
        return Records.union(self.schema, self.tables())

    @cached_property
    def _prepared(self) -> Prepared:
        return prepare(self._originals)

    @cached_property
    def _picker(self) -> Picker:
        """Makes a picker for which each record is a cluster by itself."""
        return Picker(self._originals, self._prepared, np.arange(len(self._originals)))
