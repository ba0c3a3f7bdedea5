"""Reads a refresh's file under its source's column names, and tells what it would change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Mask
from mastering.engine.core.errors import EmptyFileError, InputError, quoted
from mastering.engine.core.names import names_like
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Attribute, Schema, Tag
from mastering.engine.pairing.columns import Guess, guesses, paired_by_name
from mastering.engine.pairing.rows import ids_by_content
from mastering.engine.pairing.set_aside import named_by_set_aside, stood_for
from mastering.engine.pairing.upserts import overlaid
from mastering.engine.preparing.mapping import with_columns
from mastering.engine.reading.differences import (
    Differences,
    differences,
    rows_with,
    stacked,
    with_only,
)
from mastering.engine.reading.findings import Findings, SetAside
from mastering.engine.reading.options import RaggedRows, ReadOptions, RepeatedIds
from mastering.engine.reading.sources import Reading, read_rows, reading_of
from mastering.engine.reading.table import TextTable
from mastering.sources.models import Source
from mastering.sources.services.rows import Patch
from mastering.sources.store import load_table
from mastering.upkeep.models import Mode
from mastering.upkeep.tombstones import are_erased, without_erased_parties

Answers = Mapping[str, str | None]
"""Each of a file's columns has the source's column that it is, or None if it is new."""


class ArrivingFile:
    def __init__(
        self, path: Path, source: Source, schema: Schema, answers: Answers, progress: Progress
    ) -> None:
        self.source, self.schema = source, schema
        options = msgspec.convert(source.chosen_options, ReadOptions)
        self._findings = Findings(options, lines_by_keys={})
        # Where the import would have refused a row, a refresh asks.
        self._findings.settle(ragged_rows=RaggedRows.SET_ASIDE)
        if options.repeated_ids is RepeatedIds.REFUSE:
            self._findings.settle(repeated_ids=RepeatedIds.SET_ASIDE)
        self.id_column = source.options.id_column
        ours = [*filter(None, [self.id_column]), *source.columns]
        try:
            self._table = read_rows(path, self._findings, progress)
        except EmptyFileError:
            nothing = pa.schema(dict.fromkeys(ours, pa.string())).empty_table()
            self._table = TextTable(nothing, ours, np.empty(0, np.int64))
        theirs = self._table.values.column_names
        self.known = paired_by_name(theirs, {name: name for name in ours}, source.other_names)
        self.unknown = [name for name in theirs if name not in self.known]
        self.absent = [name for name in ours if name not in self.known.values()]
        self._answers = checked_answers(answers, self.unknown, self.absent)

    @property
    def unit(self) -> str:
        return self._findings.unit

    @property
    def is_empty(self) -> bool:
        return not len(self._table.values)

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        """Guesses at the unknown columns that nobody has spoken of.

        They wait for a person's word.
        """
        theirs = [name for name in self.unknown if name not in self._answers]
        ours = [name for name in self.absent if name not in self._answers.values()]
        if not (theirs and ours):
            return {}
        table, feeds = load_table(self.source), _feeds(self.schema, self.source)
        stored = {
            Attribute(name, self.schema.tag_of(feeds[name])): table.values[name]
            for name in ours
            if name != self.id_column
        }
        ids = (
            {Attribute(self.id_column, Tag.IDENTIFIER): table.ids} if self.id_column in ours else {}
        )
        return guesses(self._table.values.select(theirs), ids | stored)

    @cached_property
    def renamed(self) -> dict[str, str]:
        guessed = {name: guess.same_as for name, guess in self.guesses.items()}
        return {name: ours for name, ours in (guessed | self._answers).items() if ours}

    @property
    def lacking(self) -> list[str]:
        return [name for name in self.absent if name not in self.renamed.values()]

    @cached_property
    def reading(self) -> Reading:
        if self.id_column in self.lacking:
            raise InputError(f"Say which column is the id column, {quoted(self.id_column)}.")
        ours, table = self.known | self.renamed, self._table
        values = table.values.rename_columns([ours.get(x, x) for x in table.values.column_names])
        table = TextTable(values, [ours.get(name, name) for name in table.header], table.lines)
        self._findings.settle(id_column=self.id_column)
        return reading_of(table, self._findings)

    @property
    def refused_rows(self) -> list[SetAside]:
        """Gives the rows set aside that the source's own options would refuse."""
        options, ragged = self.source.options, {row.line for row in self._findings.ragged}
        return [
            row
            for row in self.reading.set_aside
            if (options.ragged_rows if row.line in ragged else options.repeated_ids) == "refuse"
        ]

    @property
    def left_out(self) -> dict[str, Mask]:
        """Marks the rows that do not speak of a column, as lines of JSON may not."""
        reading, lines = self.reading, self._table.lines
        lines = lines[~np.isin(lines, [row.line for row in reading.set_aside])]
        silent: dict[str, list[int]] = {}
        for places, own in (self._findings.lines_by_keys or {}).items():
            for place in set(range(len(reading.header))).difference(places):
                silent.setdefault(reading.header[place], []).extend(own)
        masks = {name: np.isin(lines, own) for name, own in silent.items()}
        return {name: mask for name, mask in masks.items() if mask.any()}


def checked_answers(answers: Answers, theirs: list[str], ours: list[str]) -> dict[str, str | None]:
    """Checks the answers, and gives them in the spelling of the columns in question."""

    def one_of(name: str, names: list[str], whose: str) -> str:
        for found in names_like(name, names):
            return found
        listed = ", ".join(map(quoted, names)) or "none"
        raise InputError(f"{quoted(name)} is not among the columns that {whose}: {listed}.")

    checked: dict[str, str | None] = {}
    for name, answer in answers.items():
        same = one_of(answer, ours, "the file lacks") if answer else None
        if same and same in checked.values():
            raise InputError(f"Only one column can be the same as {quoted(same)}.")
        checked[one_of(name, theirs, "are new in the file")] = same
    return checked


def _feeds(schema: Schema, source: Source) -> dict[str, str]:
    (spec,) = (each for each in schema.sources if each.name == source.name)
    return {column: name for name, feed in spec.feeds.items() for column in feed.columns}


@dataclass(frozen=True)
class Change:
    file: ArrivingFile
    mode: Mode

    @property
    def source(self) -> Source:
        return self.file.source

    @cached_property
    def columns(self) -> list[str]:
        given = self.file.reading.table.values.column_names
        staying = [x for x in self.source.columns if x in given or self.mode is Mode.UPSERT]
        return [*dict.fromkeys([*staying, *given])]

    @cached_property
    def schema(self) -> Schema:
        if self.columns == self.source.columns:
            return self.file.schema
        values = with_only(self.file.reading.table, self.columns).values
        return with_columns(self.file.schema, self.source.name, values)

    @cached_property
    def _stored(self) -> SourceTable:
        """Loads the stored rows. An upsert by id needs only the records that it names."""
        is_partial = self.mode is Mode.UPSERT and self.file.id_column
        return load_table(
            self.source, self.file.reading.table.ids.to_pylist() if is_partial else None
        )

    @cached_property
    def _old(self) -> SourceTable:
        return with_only(self._stored, self.columns)

    @cached_property
    def _given(self) -> SourceTable:
        """Gives the file's rows, each with its id and every column."""
        source = self.source
        table = without_erased_parties(source, self.schema, self.file.reading.table)
        if not self.file.id_column:
            edited = (self.schema, source.name) if self.mode is Mode.REPLACE else None
            ids = ids_by_content(self._stored, table.values, source.last_number, edited)
            table = replace(table, ids=ids)
        if self.mode is Mode.UPSERT:
            return overlaid(self._old, table, self.file.left_out)
        return with_only(table, self.columns)

    @cached_property
    def kept(self) -> pa.Array:
        """Gives the ids of the records that stay, since a row of theirs was set aside."""
        reading, old, kept = self.file.reading, self._old, self._old.ids[:0]
        if reading.set_aside and self.mode is Mode.REPLACE:
            kept = stood_for(reading, rows_with(old, self._given.ids, invert=True))
        if reading.options.repeated_ids is RepeatedIds.COMBINE:
            named = pa.array([x for own in named_by_set_aside(reading) for x in own], pa.string())
            kept = pa.concat_arrays([kept, rows_with(old, named).ids])
        return kept.unique()

    @cached_property
    def _with_kept(self) -> SourceTable:
        if not len(self.kept):
            return self._given
        others = rows_with(self._given, self.kept, invert=True)
        return stacked(others, rows_with(self._old, self.kept))

    @cached_property
    def _differences_with_erased(self) -> Differences:
        return differences(self._old, self._with_kept)

    @cached_property
    def new(self) -> SourceTable:
        table, (added, changed, _) = self._with_kept, self._differences_with_erased
        suspects = rows_with(table, pa.concat_arrays([added, changed]))
        return rows_with(table, suspects.ids.filter(are_erased(self.source, suspects)), invert=True)

    @property
    def erased_count(self) -> int:
        return len(self._with_kept) - len(self.new)

    @cached_property
    def differences(self) -> Differences:
        found = (
            differences(self._old, self.new) if self.erased_count else self._differences_with_erased
        )
        return found if self.mode is Mode.REPLACE else found._replace(missing=found.missing[:0])

    @cached_property
    def patch(self) -> Patch:
        added, changed, missing = self.differences
        return Patch(
            rows_with(self._old, pa.concat_arrays([changed, missing])),
            rows_with(self.new, pa.concat_arrays([changed, added])),
        )
