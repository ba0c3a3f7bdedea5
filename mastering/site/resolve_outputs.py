"""Writes what `samewise resolve` says, on any engine."""

import sys
from collections.abc import Sequence

from mastering.engine.core.writing import Rows
from mastering.engine.plan import Plan
from mastering.engine.preparing.formats import DateDoubt
from mastering.engine.reading.sources import Reading
from mastering.site.resolve_folder import EARLIER, Drafts
from mastering.site.resolve_notes import (
    as_flag,
    date_notes,
    id_notes,
    reading_notes,
    rows_set_aside,
)


def report_plan(plan: Plan | None) -> None:
    for stage, choice, reason in plan.choices if plan else ():
        say(f"Plan: {stage.lower()} {choice}. {reason}")


def report_cleaning(doubts: Sequence[DateDoubt], ignored: int, write_prepared: bool) -> None:
    say(*date_notes(doubts, as_flag))
    if ignored:
        where = "ignored-values.csv" if write_prepared else "--prepared"
        say(f"Bad values that count as missing: {ignored:,}. See {where}.")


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
    say(*id_notes(readings, as_flag))
    say(f"Records: {records:,}. Entities: {entities:,}. Written to {drafts.out}")


def report_reading(readings: dict[str, Reading], drafts: Drafts) -> None:
    """Says what was skipped or decided, and writes the rows that were set aside."""
    say(*reading_notes(readings))
    header, rows = rows_set_aside(readings)
    if rows:
        drafts.write("set-aside.csv", Rows.of_lists(header, rows))
        say(f"Rows set aside: {len(rows):,}. See set-aside.csv.")


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


class StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            say(f"{stage}…")
