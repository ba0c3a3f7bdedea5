"""Decides when a refresh stops to ask.

A confirmation covers only the doubts that its halt showed.
"""

from collections.abc import Iterator

import msgspec
import pyarrow.compute as pc

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.reading.findings import counted, listed
from mastering.jobs.runner import HaltError
from mastering.sources.services.schema import orphaned_by
from mastering.upkeep.incoming import ArrivingFile, Change
from mastering.upkeep.models import HALTED, ColumnQuestion, Mode, NewColumn, Refresh

MOST_VANISHING = 0.1
EMPTY_FILE = "The file is empty."
_FEW_VALUES = 10


def halt_if_held_up(refresh: Refresh) -> None:
    if refresh.is_held_up:
        raise HaltError(
            f"{HALTED} An earlier file of the watched folder has halted. "
            "This one follows once that is confirmed or discarded."
        )


def halt_if_in_doubt(refresh: Refresh, change: Change, confirmed: str) -> None:
    """Halts a refresh that looks wrong.

    `confirmed` is the message of the halt that a manager has confirmed, if any.
    """
    file = change.file
    doubts = [*_about_header(refresh, file)]
    try:
        doubts += _about_rows(refresh, change)
        doubts += orphaned_by(change.source.project, change.schema)
    except InputError as fault:
        if file.id_column not in file.absent or not file.unknown:
            raise
        # Another column may be the id column.
        raise _halt(refresh, file, [*doubts, str(fault)]) from fault
    if file.guesses or any(each not in confirmed for each in doubts):
        raise _halt(refresh, file, doubts)


def _about_header(refresh: Refresh, file: ArrivingFile) -> Iterator[str]:
    upserts = Refresh.objects.filter(source=refresh.source, lacking__contains=file.absent)
    is_usual = refresh.mode == Mode.UPSERT and file.id_column and upserts.exists()
    if file.unknown or (file.absent and not is_usual):
        lists = {"Gone": file.absent, "New": file.unknown}
        sentences = (f"{x}: {_named(sorted(lists[x]))}." for x in lists if lists[x])
        yield f"The header has changed. {' '.join(sentences)}"


def _about_rows(refresh: Refresh, change: Change) -> Iterator[str]:
    file, (added, _, missing) = change.file, change.differences
    records = change.source.record_count
    if rows := file.refused_rows:
        where = listed(file.unit, [row.line for row in rows])
        yield (
            f"{counted(len(rows), 'row')} would be set aside: {where}. "
            f"{file.unit.capitalize()} {rows[0].line} {rows[0].reason}."
        )
    if emptied := _emptied(change):
        yield f"The file has no values in {_named(emptied)}, and the source's would be blanked."
    if file.is_empty:
        if not refresh.is_in_turn:
            yield EMPTY_FILE
    elif len(missing) > MOST_VANISHING * records:
        yield (
            f"{len(missing):,} of the source's {records:,} records ({len(missing) / records:.0%}) "
            f"would vanish, which is more than {MOST_VANISHING:.0%}."
        )
    elif change.mode is Mode.UPSERT and file.lacking and len(added) and not file.id_column:
        yield (
            f"The source has no id column, so no record can be updated: {len(added):,} would be "
            f"added, with no {_named(file.lacking)}."
        )


def _emptied(change: Change) -> list[str]:
    """Names the columns that have lost their values, as a faulty export leaves them."""
    given, before = change.file.reading.table.values, change.patch.leaving.values
    most = max(_FEW_VALUES, MOST_VANISHING * change.source.record_count)
    return [
        name
        for name in given.column_names
        if given[name].null_count == len(given) > 0 and pc.count(before[name]).as_py() > most
    ]


def _halt(refresh: Refresh, file: ArrivingFile, doubts: list[str]) -> HaltError:
    columns = [
        NewColumn(x, file.renamed.get(x), file.guesses[x].why if x in file.guesses else "")
        for x in file.unknown
    ]
    outcome = [
        f"{quoted(x.name)} would be taken for {quoted(x.same_as)}{x.why and f': {x.why}'}."
        for x in columns
        if x.same_as
    ]
    if file.lacking and refresh.mode == Mode.UPSERT:
        outcome.append("The columns that the file lacks would keep their values.")
    elif file.lacking and file.id_column not in file.lacking:
        outcome.append(f"The source would lose {_named(file.lacking)} for good.")
    message = " ".join([HALTED, *doubts, *outcome, "If that is right, a manager can confirm it."])
    question = ColumnQuestion(columns, file.absent, file.id_column)
    return HaltError(message, msgspec.to_builtins(question) if columns and file.absent else None)


def _named(names: list[str]) -> str:
    return ", ".join(map(quoted, names))
