"""What `samewise resolve` says and writes, on any engine."""

import errno
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pyarrow as pa

from mastering.engine.clustering.cluster import Overruled
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.preparing.habits import DateDoubt
from mastering.engine.reading.sources import Reading, set_aside_rows
from mastering.engine.writing import Rows, csv_pieces


def report_cleaning(doubts: Sequence[DateDoubt], ignored: int, write_prepared: bool) -> None:
    for doubt in doubts:
        say(f"{doubt} See --date-order.")
    if ignored:
        where = "ignored-values.csv" if write_prepared else "--prepared"
        say(f"Bad values that count as missing: {ignored:,}. See {where}.")


def report_overruled(overruled: Sequence[Overruled], ref: Callable[[int], RecordRef]) -> None:
    for lost in overruled:
        names = " and ".join(quoted(" ".join(ref(row))) for row in (lost.left, lost.right))
        say(f"The {lost.decision} of {names} lost to {lost.by}.")


def report_end(records: int, entities: int, to_review: int, out: Path) -> None:
    if entities == records:
        say("No duplicates were found: each record is an entity of its own.")
    if to_review:
        say(f"Pairs to review: {to_review:,}. They might match, but stay apart. See review.csv.")
    else:
        say("Pairs to review: 0.")
    say(f"Records: {records:,}. Entities: {entities:,}. Written to {out}")


def report_reading(readings: dict[str, Reading], path: Path) -> None:
    """Say what was skipped or decided, and write the rows that were set aside to `path`."""
    for name, reading in readings.items():
        for note in reading.notes:
            say(f"{name}: {note}")
    sources = [name for name, reading in readings.items() for _ in reading.set_aside]
    if not sources:
        path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        return
    headers = {tuple(reading.header) for reading in readings.values() if reading.set_aside}
    header, rows = set_aside_rows(
        [row for reading in readings.values() for row in reading.set_aside],
        headers.pop() if len(headers) == 1 else (),
    )
    named = ([source, *row] for source, row in zip(sources, rows, strict=True))
    write(Rows.of_lists(["source", *header], named), path)
    say(f"Rows set aside: {len(rows):,}. Written to {path}")


def write_tables(tables: Iterable[pa.Table], path: Path) -> None:
    """One after another, under the first one's header."""
    parts = map(Rows.of_table, tables)
    first = next(parts)
    write(Rows(first.header, (x for part in chain([first], parts) for x in part.batches)), path)


def write(rows: Rows, path: Path) -> None:
    """Under another name first, so that a failed run leaves no half-written file."""
    draft = path.with_suffix(".partial")
    try:
        with naming_a_full_disk(path.parent), draft.open("wb") as file:
            file.writelines(csv_pieces(rows))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming_a_full_disk(folder: Path, advice: str = "choose another --out") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"The disk of {folder} is full. Make room, or {advice}.") from error


def say(line: str) -> None:
    print(line, file=sys.stderr)


class StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            say(f"{stage}…")
