"""Settles whether 03/04/2020 is in March or in April, for the columns that do not show it."""

from msgspec import Struct

from mastering.engine.core.errors import quoted
from mastering.engine.core.records import Records
from mastering.engine.core.schema import DATE_TAGS, DateOrder
from mastering.engine.preparing.dates import DateColumn


class DateDoubt(Struct, frozen=True):
    source: str
    attribute: str
    example: str

    def __str__(self) -> str:
        return (
            f"The dates in {quoted(self.attribute)} of {quoted(self.source)} are ambiguous: "
            f"{quoted(self.example)} may have the day or the month first, and no date there "
            "shows which. They are read as month first."
        )


def settle_date_orders(records: Records) -> tuple[list[DateOrder], list[DateDoubt]]:
    """For each source: the order that a person gave, or else the one that its other dates show."""
    orders, doubts = [], []
    for source, rows in zip(records.schema.sources, records.source_rows, strict=True):
        columns = {
            name: DateColumn(records.values[name][rows].flatten().unique())
            for name in records.schema.tagged(*DATE_TAGS)
        }
        shown = {column.order for column in columns.values()} - {None}
        order = source.date_order or (shown.pop() if len(shown) == 1 else None)
        orders.append(order or DateOrder.MONTH_FIRST)
        doubts += [
            DateDoubt(source.name, name, column.ambiguous_example)
            for name, column in columns.items()
            if not order and not column.order and column.ambiguous_example
        ]
    return orders, doubts
