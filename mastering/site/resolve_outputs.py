"""What `samewise resolve` says, on any engine."""

import sys
from collections.abc import Sequence

import pyarrow as pa

from mastering.engine.clustering.cluster import Overruled
from mastering.engine.core.errors import quoted
from mastering.engine.core.writing import Rows
from mastering.engine.plan import Plan
from mastering.engine.preparing.habits import DateDoubt
from mastering.engine.reading.sources import Reading, set_aside_rows
from mastering.site.resolve_folder import EARLIER, Drafts

_IN_THE_FILE = "{} (in the file)"


def report_plan(plan: Plan | None) -> None:
    for stage, choice, reason in plan.choices if plan else ():
        say(f"Plan: {stage.lower()} {choice}. {reason}")


def report_cleaning(doubts: Sequence[DateDoubt], ignored: int, write_prepared: bool) -> None:
    for doubt in doubts:
        say(f"{doubt} See --date-order.")
    if ignored:
        where = "ignored-values.csv" if write_prepared else "--prepared"
        say(f"Bad values that count as missing: {ignored:,}. See {where}.")


def report_overruled(overruled: Sequence[Overruled]) -> None:
    for lost in overruled:
        names = " and ".join(quoted(" ".join(ref)) for ref in (lost.left, lost.right))
        say(f"The {lost.decision} of {names} lost to {lost.by}.")


def finish(
    drafts: Drafts, readings: dict[str, Reading], records: int, entities: int, to_review: int
) -> None:
    if left_over := drafts.deliver():
        say(f"Moved an earlier run's {', '.join(left_over)} to {drafts.out / EARLIER}")
    if entities == records:
        say("No duplicates were found: each record is an entity of its own.")
    if to_review:
        say(f"Pairs to review: {to_review:,}. They might match, but stay apart. See review.csv.")
    else:
        say("Pairs to review: 0.")
    for name, column in _unused_ids(readings).items():
        say(
            f"{name}: \"id\" in the results is the row's number, NOT the file's own "
            f"{quoted(column)}. To join on that, run again with --id-column {column}."
        )
    say(f"Records: {records:,}. Entities: {entities:,}. Written to {drafts.out}")


def without_two_ids(table: pa.Table, readings: dict[str, Reading]) -> pa.Table:
    """Renames a file's own `id` where rows are numbered, so that nobody joins one to the other."""
    own = set(_unused_ids(readings).values())
    return table.rename_columns({x: _IN_THE_FILE.format(x) for x in own & {*table.column_names}})


def _unused_ids(readings: dict[str, Reading]) -> dict[str, str]:
    return {
        name: column
        for name, reading in readings.items()
        for column in reading.table.values.column_names
        if column.casefold() == "id" and not reading.options.id_column
    }


def report_reading(readings: dict[str, Reading], drafts: Drafts) -> None:
    """Say what was skipped or decided, and write the rows that were set aside."""
    for name, reading in readings.items():
        for note in reading.notes:
            say(f"{name}: {note}")
    sources = [name for name, reading in readings.items() for _ in reading.set_aside]
    if not sources:
        return
    headers = {tuple(reading.header) for reading in readings.values() if reading.set_aside}
    header, rows = set_aside_rows(
        [row for reading in readings.values() for row in reading.set_aside],
        headers.pop() if len(headers) == 1 else (),
    )
    named = ([source, *row] for source, row in zip(sources, rows, strict=True))
    drafts.write("set-aside.csv", Rows.of_lists(["source", *header], named))
    say(f"Rows set aside: {len(rows):,}. See set-aside.csv.")


def say(line: str) -> None:
    print(line, file=sys.stderr)


class StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            say(f"{stage}…")
