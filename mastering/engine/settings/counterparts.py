"""Finds which of a project's files and columns stand for those that some settings name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.errors import quoted
from mastering.engine.core.names import name_key
from mastering.engine.core.schema import Schema, SourceSpec
from mastering.engine.pairing.columns import paired_by_name
from mastering.engine.preparing.mapping import with_columns


class Answers(NamedTuple):
    """Holds what a person said. None says that nothing replaces a source or a column."""

    sources: Mapping[str, str | None] = {}
    """This maps a source of the settings to the project's source that replaces it."""
    columns: Mapping[str, Mapping[str, str | None]] = {}
    """For each source of the project, this maps a column of the settings to its own."""


class Question(NamedTuple):
    source: str
    """This source of the project lacks a column. It is empty where a whole source is missing."""
    missing: str
    choices: list[str]
    choice: str | None
    """This is the answer if there is one, or else a guess."""
    is_answered: bool

    @property
    def text(self) -> str:
        if self.source:
            return f"This file has no {quoted(self.missing)}. Which column replaces it?"
        return f"This project has no {quoted(self.missing)}. Which file replaces it?"

    def __str__(self) -> str:
        choices = ", ".join([*map(quoted, self.choices), "none"])
        return f"{self.source}{': ' * bool(self.source)}{self.text} The choices are {choices}."


@dataclass(frozen=True)
class Counterparts:
    """Pairs the names that are spelt alike, and has a question and a guess for each other."""

    schema: Schema
    """This is the schema of the settings."""
    tables: Mapping[str, pa.Table]
    """These are the project's sources, or their first rows."""
    answers: Answers = field(default_factory=Answers)

    @property
    def questions(self) -> list[Question]:
        return [*self._source_questions, *self._column_questions]

    @cached_property
    def sources(self) -> dict[str, str]:
        """Gives the project's name for each paired source of the settings, and for its parties."""
        chosen = {x.missing: x.choice for x in self._source_questions if x.choice}
        names = {name: name for name in self._files if name in self.tables} | chosen
        parties = (each for each in self.schema.parties if each.of in names)
        return names | {x.name: SourceSpec.name_of_party(names[x.of], x.role) for x in parties}

    @cached_property
    def columns(self) -> dict[str, dict[str, str]]:
        """Gives, for each source of the project, its own name for each column of the settings."""
        names = {self.sources[old]: self._alike(old) for old in self._files if old in self.sources}
        for each in self._column_questions:
            if each.choice:
                names[each.source][each.missing] = each.choice
        return names

    @cached_property
    def _files(self) -> dict[str, SourceSpec]:
        return {each.name: each for each in self.schema.sources if not each.of}

    @cached_property
    def _source_questions(self) -> list[Question]:
        spare = sorted(self.tables.keys() - self._files.keys())
        missing = [name for name in self._files if name not in self.tables and spare]

        def shared_columns(pair: tuple[str, str]) -> int:
            old, new = self._files[pair[0]].columns, self.tables[pair[1]].column_names
            return len({*map(name_key, old)} & {*map(name_key, new)})

        guesses: dict[str, str] = {}
        for old, new in sorted(((x, y) for x in missing for y in spare), key=shared_columns)[::-1]:
            if old not in guesses and new not in guesses.values():
                guesses[old] = new
        return [*_asked("", missing, spare, guesses, self.answers.sources)]

    @cached_property
    def _column_questions(self) -> list[Question]:
        questions: list[Question] = []
        for old, new in ((x, self.sources[x]) for x in self._files if x in self.sources):
            alike = self._alike(old)
            missing = [each for each in self._files[old].columns if each not in alike]
            spare = [x for x in self.tables[new].column_names if x not in alike.values()]
            guesses = self._guesses(old, missing, spare) if missing else {}
            questions += _asked(new, missing, spare, guesses, self.answers.columns.get(new, {}))
        return questions

    def _alike(self, old: str) -> dict[str, str]:
        known, table = self._files[old].columns, self.tables[self.sources[old]]
        paired = paired_by_name(table.column_names, {each: each for each in known})
        return {column: given for given, column in paired.items()}

    def _guesses(self, old: str, missing: list[str], spare: list[str]) -> dict[str, str]:
        """Takes the attributes that the spare columns would get if they were uploaded now."""
        spec, values = self._files[old], self.tables[self.sources[old]].select(spare)
        open_feeds = {x: y.columns[0] for x, y in spec.feeds.items() if y.columns[0] in missing}
        attributes = tuple(each for each in self.schema.attributes if each.name in open_feeds)
        (mapped,) = with_columns(
            Schema(attributes, (replace(spec, feeds={}),)), old, values
        ).sources
        guesses = {open_feeds[x]: y.columns[0] for x, y in mapped.feeds.items() if x in open_feeds}
        left = (
            [x for x in missing if x not in guesses],
            [x for x in spare if x not in guesses.values()],
        )
        return guesses | (
            dict(zip(*left, strict=True)) if len(left[0]) == len(left[1]) == 1 else {}
        )


def _asked(
    source: str,
    missing: list[str],
    spare: list[str],
    guesses: Mapping[str, str],
    said: Mapping[str, str | None],
) -> Iterator[Question]:
    """Asks about each missing name. An answer counts if it is a choice that no other has taken."""
    given = [said[name] for name in missing if name in said]
    for name in missing:
        answer = said.get(name, "")
        if answer is None or (answer in spare and given.count(answer) == 1):
            yield Question(source, name, spare, answer, is_answered=True)
        else:
            guess = None if guesses.get(name) in given else guesses.get(name)
            yield Question(source, name, spare, guess, is_answered=False)
