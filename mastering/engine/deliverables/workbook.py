"""Writes the main download: a summary, the clean list, the duplicates and what is doubtful."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.workbooks import CELL_CHARACTERS, Sheet, over_sheets, write_book
from mastering.engine.deliverables.account import Account
from mastering.engine.deliverables.outcome import (
    SURE,
    Outcome,
    Ranking,
    doubtful_first,
    least_sure_first,
    records_table,
)
from mastering.engine.deliverables.report import percent
from mastering.engine.survivorship.entities import beside

_MERGED, _APART = "Merged, but may differ", "Kept apart, but may match"
_CUT = "… (cut to fit this cell)"
_COLUMNS = {
    "entity_id": "The records of one person, company or thing share this id.",
    "cluster_size": "How many records have that id.",
    "confidence": "How likely the record is to belong there, from 0 to 1. In the clean list, "
    "that of the entity's least sure record.",
    "cluster_approved": "Whether a person has approved just these records as one entity.",
    "chance_same": "In Still doubtful, how likely the records of a case are to be the same.",
}


class _Part(NamedTuple):
    """Holds one table of the workbook, which takes several sheets if it is long."""

    title: str
    about: str
    tables: Iterator[pa.Table]
    written: int
    """This many rows are written."""
    total: int
    """The whole table has this many rows."""
    is_grouped: bool = True


def write_results(
    outcome: Outcome,
    account: Account,
    golden: Iterator[pa.Table],
    file: IO[bytes],
    most_rows: int | None = None,
) -> bool:
    """Writes at most `most_rows` of each table, and tells whether that was all of them."""
    most_rows = most_rows or account.records + 2 * account.left_apart
    merged = account.groups + account.duplicates
    parts = [
        _Part(
            "Clean list",
            "One row for each person, company or thing, with its best values.",
            golden,
            min(account.entities, most_rows),
            account.entities,
            is_grouped=False,
        ),
        _Part(
            "Duplicates side by side",
            "The records of each group, one under another. The least sure groups come first.",
            *_groups(outcome, least_sure_first, most_rows),
            merged,
        ),
        _doubtful(outcome, account, most_rows),
    ]
    sheets = [sheet for part in parts for sheet in _sheets(part)]
    write_book(sheets, file, partial(_draw_summary, account, parts))
    return all(part.written == part.total for part in parts)


def _groups(outcome: Outcome, ranking: Ranking, most_rows: int) -> tuple[Iterator[pa.Table], int]:
    """Gives the records of the first whole clusters in a ranking, and counts them."""
    ranks = outcome.ranks(ranking, most_rows + 1)
    if len(ranks) > most_rows:
        ranks = ranks[ranks < ranks[-1]]
    last = ranks.max(initial=-1)

    def keyed(records: Records, standings: pa.Table) -> tuple[Ints, pa.Table]:
        own = ranking(standings)
        at = np.flatnonzero(own <= last)
        order = np.argsort(own[at], kind="stable")
        return own[at][order], records_table(records.take(at), standings.take(at)).take(order)

    tables = outcome.originals.join(outcome.standings, keyed).partitions
    return tables_in_order(tables).stream(), len(ranks)


def _doubtful(outcome: Outcome, account: Account, most_rows: int) -> _Part:
    """Lists the doubtful groups, since a wrong merge costs the most, and then the pairs."""
    groups = pa.concat_tables(_groups(outcome, doubtful_first, most_rows)[0])
    keys, scores = outcome.review.first((most_rows - len(groups)) // 2)
    pairs = outcome.table_at(np.column_stack(split_keys(keys)).ravel())
    group_of = groups["entity_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    weakest = np.ones(group_of.max(initial=-1) + 1)
    np.minimum.at(weakest, group_of, groups["confidence"].to_numpy())
    cases = {
        "case": 1 + np.append(group_of, len(weakest) + np.arange(len(pairs)) // 2),
        "doubt": pa.array([_MERGED] * len(groups) + [_APART] * len(pairs), pa.string()),
        "chance_same": np.append(weakest[group_of], np.repeat(scores, 2)),
    }
    records = pa.concat_tables([groups, pairs]).drop_columns("cluster_approved")
    table = beside(cases, dict(zip(records.column_names, records.columns, strict=True)))
    about = f"Groups with a record under {SURE:.0%} confidence, then pairs that might match."
    total = account.in_doubtful_groups + 2 * account.left_apart
    return _Part("Still doubtful", about, iter([table]), len(table), total)


def _sheets(part: _Part) -> Iterator[Sheet]:
    """Gives the sheets of a table. One that is cut short says so in its title."""
    title = part.title if part.written == part.total else f"{part.title} (part)"
    return over_sheets(title, map(_cut_to_cells, part.tables), part.written, part.is_grouped)


def _cut_to_cells(table: pa.Table) -> pa.Table:
    def cut(values: pa.ChunkedArray) -> pa.ChunkedArray:
        if not pa.types.is_string(values.type):
            return values
        if (pc.max(pc.binary_length(values)).as_py() or 0) <= CELL_CHARACTERS:
            return values
        start = pc.utf8_slice_codeunits(values, 0, CELL_CHARACTERS - len(_CUT))
        is_long = pc.greater(pc.utf8_length(values), CELL_CHARACTERS)
        return pc.if_else(is_long, pc.binary_join_element_wise(start, _CUT, ""), values)

    return pa.table([*map(cut, table.columns)], table.column_names)


def _draw_summary(account: Account, parts: Sequence[_Part], book: Any) -> None:
    sheet, background = book.add_worksheet("Summary"), account.background
    heading = book.add_format({"bold": True, "bottom": 1})
    label = book.add_format({"valign": "top", "text_wrap": True})
    value = book.add_format({"valign": "top", "align": "left", "text_wrap": True, "num_format": 3})
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 48, label)
    sheet.set_column(1, 1, 80, value)
    sheet.fit_to_pages(1, 0)
    title = book.add_format({"bold": True, "size": 16})
    sheet.write_string(0, 0, f"Duplicates in {background.title}", title)
    row = 2
    for name, lines in _sections(account, parts).items():
        sheet.write_row(row, 0, [name, ""], heading)
        for row, (what, figure) in enumerate(lines, row + 1):  # noqa: B020
            sheet.write_string(row, 0, what)
            (sheet.write_string if isinstance(figure, str) else sheet.write_number)(row, 1, figure)
        row += 2


def _sections(account: Account, parts: Sequence[_Part]) -> dict[str, Iterable[tuple[str, Any]]]:
    background, share = account.background, percent(account.share_approved)
    dates = {"Matched on": background.made_on, "Out of date, because": background.why_stale}
    return {
        "Results": [
            *((name, text) for name, text in dates.items() if text),
            ("Records read", account.records),
            ("Duplicates found", account.duplicates),
            ("Rows in the clean list", account.entities),
            ("Groups of duplicates", account.groups),
            ("Groups that a person approved", f"{account.approved:,} ({share})"),
            (f"Groups under {SURE:.0%} sure", account.doubtful),
            ("Pairs that might match, but were kept apart", account.left_apart),
            *_accuracy(account),
        ],
        "Records read from each source": chain.from_iterable(
            [(x.name, x.records), *[(f"{x.name}: rows not used", x.set_aside)] * bool(x.set_aside)]
            for x in account.sources
        ),
        "The sheets": [(part.title, part.about + _where_the_rest_is(part)) for part in parts],
        "The columns that Samewise added": _COLUMNS.items(),
    }


def _accuracy(account: Account) -> Iterator[tuple[str, str]]:
    if (audit := account.background.accuracy) is None:
        return
    of = "a blind audit" if audit.is_of_this_run else "a blind audit of earlier results"
    figures = {"Merged pairs that are right": audit.precision, "True matches merged": audit.recall}
    for name, figure in figures.items():
        if figure:
            yield name, "{} (95% interval {} to {}), by {}".format(*map(percent, figure), of)


def _where_the_rest_is(part: _Part) -> str:
    if part.written == part.total:
        return ""
    return (
        f" It has only the first {part.written:,} of {part.total:,} rows. "
        "The CSV files beside this workbook have all the results."
    )
