"""Describes a related table, and the totals that it adds to its source's records."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace

from mastering.engine.core.amounts import read_amounts
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import column_called, name_key
from mastering.engine.core.schema import DATE_TAGS, Attribute, Schema, Tag
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.tagging import SAMPLED_VALUES, suggest_tag

_AMOUNT = re.compile(r"\b(amount|amt|total|sum|value|revenue|paid|net|gross)\b")


class RelatedSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Describes a related table. What is left empty is suggested from it, by `settled`."""

    name: str
    source: str = ""
    column: str = ""
    """It holds the ids of the source's records."""
    sums: tuple[str, ...] | None = None
    """These columns of amounts are added up."""
    latest: tuple[str, ...] | None = None
    """The latest date of each of these columns is taken."""

    @property
    def totals(self) -> list[Attribute]:
        """Gives the count, the sums and the latest dates as attributes.

        Their tags and names say how they survive.
        """
        return [
            Attribute(f"number of {self.name}", Tag.TOTAL),
            *(Attribute(f"total {x} in {self.name}", Tag.TOTAL) for x in self.sums or ()),
            *(Attribute(f"latest {x} in {self.name}", Tag.IGNORE) for x in self.latest or ()),
        ]

    def settled(self, sample: pa.Table, id_columns: Mapping[str, str]) -> "RelatedSpec":
        """Checks it against the table's first rows. `id_columns` has each source's, or ""."""
        names = sample.column_names
        if self.name in id_columns:
            raise InputError(f"A source is called {quoted(self.name)} too. Use another name.")
        source = self.source or _likely_source(self.column, names, id_columns)
        if source not in id_columns:
            known = ", ".join(map(quoted, id_columns))
            raise InputError(f"There is no source {quoted(source)}. The sources are {known}.")
        if not id_columns[source]:
            raise InputError(
                f"The source {quoted(source)} was read with no id column, so no row can name "
                "one of its records."
            )
        column = self.column or next(iter(_naming(source, id_columns[source], names)), "")
        if not column:
            raise InputError(
                f"Say which column holds the ids of {quoted(source)}. "
                f"The columns are {', '.join(quoted(each, 30) for each in names[:12])}."
            )
        column = column_called(column, names)
        others = {x: sample[x].drop_null()[:SAMPLED_VALUES] for x in names if x != column}
        sums = (
            [x for x in others if _holds_amounts(x, others[x])] if self.sums is None else self.sums
        )
        latest = (
            [x for x in others if _holds_dates(x, others[x])]
            if self.latest is None
            else self.latest
        )
        sums, latest = (
            (*dict.fromkeys(column_called(x, names) for x in y),) for y in (sums, latest)
        )
        for name in sums:
            if name not in others or not _are_mostly_amounts(others[name]):
                raise InputError(
                    f"The column {quoted(name)} cannot be added up: it has no amounts."
                )
        for name in latest:
            if name in sums or name not in others or not _holds_dates("date", others[name]):
                raise InputError(f"The column {quoted(name)} has no dates to take the latest of.")
        return RelatedSpec(self.name, source, column, (*sums,), (*latest,))

    def nothing_attached(self) -> InputError:
        return InputError(
            f"No {quoted(self.column)} in {quoted(self.name)} is an id of {quoted(self.source)}. "
            "Name the column and the source that belong together."
        )


def with_totals(schema: Schema, tables: Sequence[RelatedSpec]) -> Schema:
    """Gives the schema that survivorship rules and the merge list's criteria see."""
    attributes = (*schema.attributes, *(each for table in tables for each in table.totals))
    return replace(schema, attributes=attributes) if tables else schema


def check_totals(schema: Schema, tables: Sequence[RelatedSpec]) -> None:
    names = [each.name for each in with_totals(schema, tables).attributes]
    if repeated := next((each for each in names if names.count(each) > 1), None):
        raise InputError(
            f"A related table's total would be called {quoted(repeated)}, as an attribute is. "
            "Give the table or the attribute another name."
        )


def _likely_source(column: str, names: Sequence[str], id_columns: Mapping[str, str]) -> str:
    names = [column] if column else names
    named = [source for source, own in id_columns.items() if _naming(source, own, names)]
    if len(likely := named or [*id_columns]) != 1:
        raise InputError(f"Say which source it belongs to: {', '.join(map(quoted, id_columns))}.")
    return likely[0]


def _naming(source: str, id_column: str, names: Sequence[str]) -> list[str]:
    """Finds the columns such as `donor_id`. One called just `id` is the table's own."""
    stems = {source, source.removesuffix("s"), re.sub("ies$", "y", source)}
    likely = {
        name_key(id_column),
        *(name_key(stem + x) for stem in stems for x in ("id", id_column)),
    }
    found = [each for each in names if name_key(each) in likely - {"id", *map(name_key, stems)}]
    return found if len(found) == 1 else []


def _holds_amounts(header: str, values: pa.ChunkedArray) -> bool:
    return bool(_AMOUNT.search(header_words(header)) and len(values)) and _are_mostly_amounts(
        values
    )


def _are_mostly_amounts(values: pa.ChunkedArray) -> bool:
    return bool(2 * pc.count(read_amounts(values.combine_chunks())).as_py() >= len(values))


def _holds_dates(header: str, values: pa.ChunkedArray) -> bool:
    return suggest_tag(header, values) in DATE_TAGS
