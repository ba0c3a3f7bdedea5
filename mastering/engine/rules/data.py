"""Holds what rules can name: a record's columns as written, and its cleaned attributes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset, in_memory
from mastering.engine.core.encoding import OnDemand
from mastering.engine.core.records import Records, SourceTable, column_values
from mastering.engine.core.values import first
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.rules.names import Operand
from mastering.engine.rules.values import good_attribute_values, good_column_values


@dataclass(frozen=True)
class Data:
    originals: Records
    prepared: Records
    tables: Callable[[], Mapping[str, SourceTable]]
    """This is called only if a rule names a column that its attribute does not give back."""
    ignored: Callable[[], pa.Table]
    """This gives the bad values, as `Prepared` has them."""

    @classmethod
    def of(
        cls, originals: Records, prepared: Prepared, tables: Callable[[], Mapping[str, SourceTable]]
    ) -> Self:
        return cls(originals, prepared.records, tables, lambda: prepared.ignored)

    @cached_property
    def usable(self) -> Records:
        """Gives the originals less the bad values, which satisfy no rule."""
        originals, cleaned, ignored = self.originals, self.prepared, cache(self.ignored)

        def without_bad(name: str) -> pa.ListArray:
            bad = Prepared(cleaned, ignored().filter(pc.field("attribute") == name))
            return bad.usable(replace(originals, values={name: originals.values[name]})).values[
                name
            ]

        return replace(originals, values=OnDemand(originals.values, without_bad))

    def in_memory(self) -> "Dataset[Data]":
        return in_memory(self.prepared).map(lambda _: self)

    def values_of(self, operand: Operand) -> pa.ListArray:
        if operand.is_column:
            return good_column_values(self.usable, operand.name, self.tables)
        if operand.name in self.prepared.values:
            return self.prepared.values[operand.name]
        return good_attribute_values(self.usable, operand.name)

    def ids_in(self, column: str) -> pa.Array:
        """Gives each record's id in another system, or null."""
        return first(column_values(self.originals, column, self.tables))
