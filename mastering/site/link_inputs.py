"""Reads and checks all that `samewise link` or `samewise.link` is given, and runs the job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from mastering.engine.core.errors import InputError, about, quoted
from mastering.engine.core.names import names_like
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.schema import DateOrder
from mastering.engine.linking.answers import Answer
from mastering.engine.linking.columns import list_schema, pair_columns, searched_attributes
from mastering.engine.linking.links import Links, Status
from mastering.engine.linking.question_files import answers_in, answers_of_labels
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.stage import check_precision, link
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.countries import checked_country
from mastering.engine.reading.files import Origin, read_table, source_name
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.labels import LABEL_COLUMNS, read_labels
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import Reading, read_rows, reading_of, refuse_ragged
from mastering.site.resolve_notes import Naming, called, date_notes, naming_options


class LinkOptions(NamedTuple):
    naming: Naming
    reading: ReadOptions
    date_order: DateOrder | None
    country: str
    columns: Mapping[str, str | None]
    labels: Sequence[Origin]
    precision: float


@dataclass(frozen=True)
class LinkInputs:
    options: LinkOptions
    file: Reading
    """Its table has every row and column, since its ids need not be filled or distinct."""
    listed: Reading
    paired: Placing
    answers: list[Answer]

    def run(self, progress: Progress) -> Links:
        searched = searched_attributes(self.paired)
        reference = ReferenceList.of(self.listed.table, self.paired.schema, searched, progress)
        return link(self.paired, reference, self.answers, self.options.precision, None, progress)

    def notes(self, links: Links) -> list[str]:
        """Says what was paired, what the ids are, and how many rows have each status."""
        naming, counts = self.options.naming, links.counts()
        notes = [
            f"Paired {quoted(name)} with the list's {quoted(x.attribute)}{x.why and f' ({x.why})'}."
            for name in self.paired.values.column_names
            if (x := self.paired.of(name)).attribute is not None
        ]
        if unused := ", ".join(map(quoted, self.paired.unused)):
            notes.append(f"Not compared: {unused}. See {naming('column')}.")
        if not self.listed.options.id_column:
            notes.append(f"match_id is the row's number in the list. See {naming('id_column')}.")
        if lost := links.lost_answers:
            notes.append(
                f"Answers that were left out, as the list has no such id: {len(lost):,}. "
                f"The first is {quoted(str(lost[0].match_id))}."
            )
        if self.answers:
            notes.append(f"Rows settled by answers: {links.is_answered[links.group_of].sum():,}.")
        return [
            *notes,
            *date_notes(links.date_doubts, naming),
            f"Rows: {len(links.group_of):,}. Matched: {counts[Status.MATCH]:,}. "
            f"To review: {counts[Status.REVIEW]:,}. Unmatched: {counts[Status.NONE]:,}.",
        ]


def read_link_inputs(file: Origin, to: Origin, options: LinkOptions) -> LinkInputs:
    naming, id_column = options.naming, options.reading.id_column
    with about(naming("precision")):
        check_precision(options.precision)
    with about(naming("country")):
        country = checked_country(options.country)
    own, listed = _read(file, "The rows", options, ""), _read(to, "The list", options, id_column)
    rows = own.table.values
    own_ids = names_like(id_column, rows.column_names)[:1] if id_column else []
    if id_column and not (own_ids or listed.options.id_column):
        raise InputError(f"Neither the file nor the list has a column {quoted(id_column)}.")

    schema = list_schema(listed.table.values, country, options.date_order)
    said = {**dict.fromkeys(own_ids), **options.columns}
    paired = pair_columns(rows, listed.table.values, schema, said)
    if len(paired.unused) == rows.num_columns:
        known = ", ".join(quoted(each.name) for each in schema.cleaned)
        raise InputError(
            f"No column of the file is like one of the list's, which are {known}. "
            f"Pair them with {naming('column')}."
        )

    ids = rows[own_ids[0]].combine_chunks() if own_ids else own.table.ids
    list_name = source_name(to.name) if isinstance(to, Path) else "list"
    answers = []
    for origin in options.labels:
        with about(called(origin, naming("labels"))):
            answers += _answers(origin, paired, ids, list_name)
    return LinkInputs(options, own, listed, paired, answers)


def read_plain_table(origin: Origin) -> pa.Table:
    findings = Findings(ReadOptions())
    table = read_table(origin, findings)
    refuse_ragged(findings)
    return table.values


def _read(origin: Origin, name: str, options: LinkOptions, id_column: str) -> Reading:
    """Reads a file, whose rows are numbered unless they have the id column."""
    findings = Findings(options.reading)
    findings.settle(id_column="")
    with about(called(origin, name)), naming_options(options.naming):
        table = read_rows(origin, findings, unwatched)
        if id_column and names_like(id_column, table.values.column_names):
            findings.settle(id_column=id_column)
        return reading_of(table, findings)


def _answers(origin: Origin, paired: Placing, ids: pa.Array, list_name: str) -> list[Answer]:
    table = read_plain_table(origin)
    if all(names_like(each, table.column_names) for each in LABEL_COLUMNS):
        return answers_of_labels(read_labels(origin).verdicts, paired, ids, list_name)
    return answers_in(table, paired)
