"""Holds what `resolve` gives. Each table is made when it is first asked for."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import pyarrow as pa

from mastering.engine import result as engine
from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import RecordRef
from mastering.engine.deliverables.report import report_page
from mastering.engine.deliverables.workbook import write_results
from mastering.engine.mailing_list.stage import MAILING_COLUMNS
from mastering.engine.preparing.stage import cleaning_notes
from mastering.engine.reading.table import column_names
from mastering.engine.reading.values import as_text
from mastering.engine.survivorship.entities import beside
from mastering.engine.survivorship.flags import FLAG_RULES
from mastering.site.resolve_inputs import Inputs
from mastering.site.resolve_notes import (
    as_keyword,
    date_notes,
    id_notes,
    overruled_notes,
    reading_notes,
    rows_set_aside,
    warning_notes,
    without_two_ids,
)
from samewise._column_types import ColumnTypes
from samewise._display import Summary
from samewise._errors import Error, raising_error
from samewise._explanation import Contribution, Explanation
from samewise._learning import import_learning
from samewise._model import Model
from samewise._tables import FilePath, Table, in_kind


class Result:
    """Holds the outcome of a run.

    Its tables are of the kind that `resolve` was given, with the columns of the files.
    """

    def __init__(
        self, run: engine.Result, inputs: Inputs, types: ColumnTypes, kind: nw.Implementation
    ) -> None:
        self._run, self._inputs, self._types, self._kind = run, inputs, types, kind

    @cached_property
    def clusters(self) -> Table:
        """Lists every record once: `source`, `id`, `entity_id`, and how sure that is."""
        return self._naming_records(self._run.clusters())

    @cached_property
    @raising_error()
    def golden(self) -> Table:
        """Lists every entity once: `entity_id`, the attributes, and its lowest confidence."""
        table = self._types.with_attributes(pa.concat_tables(self._run.golden()))
        return in_kind(without_two_ids(table, self._inputs.readings), self._kind)

    @cached_property
    @raising_error()
    def lineage(self) -> Table:
        """Gives the record and rule behind each golden value, and the values that it beat."""
        return self._naming_records(self._run.lineage())

    @cached_property
    @raising_error()
    def warnings(self) -> Table:
        """Lists the golden values that a minority holds, and totals that leave out an amount."""
        return in_kind(pa.concat_tables(self._run.warnings()), self._kind)

    @cached_property
    @raising_error()
    def mailing_list(self) -> Table:
        """Lists every household or company group: its addressee, address, totals and flags."""
        table = pa.concat_tables(self._run.mailing_list())
        flags = self._run.settings.schema.tagged(*FLAG_RULES)
        for name in (x for x in table.column_names[len(MAILING_COLUMNS) :] if x not in flags):
            table = self._types.with_attribute(table, name, name)
        return in_kind(table, self._kind)

    @cached_property
    def review(self) -> Table:
        """Lists the likely matches left apart, the likeliest first, each with its `score`."""
        return self._naming_records(self._run.review())

    @cached_property
    def pairs(self) -> Table:
        """Lists every pair that was scored, with its `score`."""
        return self._naming_records(self._run.scored_pairs())

    @cached_property
    @raising_error()
    def merge_list(self) -> Table:
        """Says which record to keep, and which to drop."""
        return self._naming_records(self._run.merge_list())

    @cached_property
    @raising_error()
    def evidence(self) -> Table:
        """Tells why each merged record is in its entity, with both linked records' values."""
        return self._naming_records(self._run.evidence())

    @cached_property
    def sources(self) -> dict[str, Table]:
        """Gives each source by name: its own columns, then `entity_id` and how sure it is."""
        return {
            each.source: self._own_rows(self._run.source_with_ids(each), each.source)
            for each in self._inputs.headings
        }

    @cached_property
    @raising_error()
    def related_tables(self) -> dict[str, Table]:
        """Gives each table by name, with its survivors' ids, the old ids and `entity_id`."""
        tables = {}
        for each in self._run.attached:
            name, column = each.table.name, each.table.column
            rekeyed = each.rekeyed(self._run.load_back.survivors).stream()
            tables[name] = self._own_rows(rekeyed, name, {f"old_{column}": column})
        return tables

    @cached_property
    def unknown_ids(self) -> dict[str, Table]:
        """Gives each related table's rows that belong to no record."""
        attached = ((each.table.name, each) for each in self._run.attached)
        return {name: self._own_rows(each.unknown().stream(), name) for name, each in attached}

    @cached_property
    @raising_error()
    def load_back(self) -> dict[str, dict[str, Table]]:
        """Gives each source's load-back files as exact text, as in `["crm"]["update"]`."""
        tables: dict[str, dict[str, Table]] = {}
        for source, part, pieces in self._run.load_back.files(self._inputs.headings):
            tables.setdefault(source, {})[part] = in_kind(pieces.only(), self._kind)
        return tables

    @cached_property
    def set_aside(self) -> Table:
        """Lists the rows that `ragged_rows` or `repeated_ids` left out, with the reasons."""
        header, rows = rows_set_aside(self._inputs.readings)
        columns = [
            pa.array([row[at] if at < len(row) else None for row in rows], pa.string())
            for at in range(len(header))
        ]
        return in_kind(pa.table(columns, column_names(header)), self._kind)

    @cached_property
    def notes(self) -> list[str]:
        """Says what was skipped, guessed or overruled on the way."""
        readings, (doubts, ignored) = self._inputs.readings, cleaning_notes(self._run.prepared)
        set_aside = sum(len(each.set_aside) for each in readings.values())
        return [
            *reading_notes(readings),
            *[f"Rows set aside: {set_aside:,}. See `set_aside`."] * bool(set_aside),
            *self._inputs.notes,
            *(
                f"{x} See `unknown_ids`."
                for each in self._run.attached
                if (x := each.unknown_note())
            ),
            *date_notes(doubts, as_keyword),
            *[f"Bad values that count as missing: {ignored:,}."] * bool(ignored),
            *warning_notes(self._run.warnings(), "`warnings`"),
            *overruled_notes(self._run.matches.clusters.overruled),
            *id_notes(readings, as_keyword),
        ]

    @property
    def model(self) -> Model:
        if self._run.model is None:
            raise Error("Rules made these clusters, so there is no model.")
        return Model(self._run.model)

    @raising_error()
    def save_workbook(self, path: FilePath) -> None:
        """Writes an XLSX file: a summary, the clean list, the duplicates and what is doubtful."""
        run, account = self._run, self._inputs.account_of(self._run)
        with Path(path).open("wb") as file:
            write_results(run.outcome, account, run.golden(), file)

    @raising_error()
    def save_report(self, path: FilePath) -> None:
        """Writes one printable HTML page that gives an account of the run."""
        Path(path).write_bytes(report_page(self._run.outcome, self._inputs.account_of(self._run)))

    @raising_error()
    def questions(self, count: int = 10) -> Table:
        """Gives the pairs whose labels would teach the most, with both records' values as text.

        Add a column `verdict`, and pass the table as `labels=`.
        """
        if not isinstance(count, int) or count < 1:
            raise InputError("The count of questions must be a whole number, from 1.")
        import_learning()
        pairs = self._run.questions(count)
        records = self._run.originals.whole()
        left, right = (records.rows_of([pair[side] for pair in pairs]) for side in (0, 1))
        names = dict(zip(PAIR_COLUMNS, records.names_of(left, right), strict=True))
        return self._naming_records(iter([beside(names, records.side_by_side(left, right))]))

    @raising_error()
    def explain(self, left: Any, right: Any) -> Explanation:
        """Explains any two records' score. Each is `(source, id)`, or an id of the only source."""
        pair = RefPair.of(self._ref(left), self._ref(right))
        found, entity_ids = self._run.explain(pair), self._run.ids.whole()
        rows = self._run.originals.whole().rows_of(pair)
        terms = tuple(Contribution(x.name, x.phrase, x.log_odds) for x in found.contributions)
        same_entity = len(entity_ids.take(rows).unique()) == 1
        return Explanation(found.score, same_entity, found.in_blocking, terms)

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()

    def _summary(self) -> Summary:
        run, schema = self._run, self._run.settings.schema
        rows = [
            ("Sources", ", ".join(each.name for each in schema.sources)),
            ("Compared", ", ".join(f"{x.name} ({x.tag.label})" for x in schema.compared)),
            ("Duplicates", f"{run.record_count - run.entity_count:,}"),
            ("Pairs to review", f"{len(self.review):,}"),
            ("Labels", f"{len(run.decisions.verdicts):,}"),
        ]
        if run.model:
            rows.append(("Threshold", f"{run.model.supervised.threshold:g}"))
        title = f"Records: {run.record_count:,}. Entities: {run.entity_count:,}."
        return Summary(title, rows, self.notes)

    def _naming_records(self, pieces: Iterator[pa.Table]) -> Table:
        return in_kind(self._types.with_ids(pa.concat_tables(pieces)), self._kind)

    def _own_rows(
        self, pieces: Iterator[pa.Table], name: str, also: Mapping[str, str] = {}
    ) -> Table:
        return in_kind(
            self._types.with_own_columns(pa.concat_tables(pieces), name, also), self._kind
        )

    def _ref(self, record: Any) -> RecordRef:
        sources = [*self._inputs.records]
        if not isinstance(record, tuple | list) and len(sources) == 1:
            record = sources[0], record
        if not isinstance(record, tuple | list) or len(record) != 2:
            raise InputError(f"Name a record as (source, id), such as ({sources[0]!r}, 7).")
        try:
            text = as_text(pa.array([record[1]]))[0].as_py() or ""
        except (pa.ArrowException, OverflowError):
            text = str(record[1])
        ref = RecordRef(str(record[0]), text.strip())
        if self._run.originals.whole().rows_of([ref])[0] < 0:
            raise InputError(f"There is no record {quoted(ref.id)} in {quoted(ref.source)}.")
        return ref
