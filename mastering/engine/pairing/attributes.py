"""Works out which attribute each column holds, for records that are only looked up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.names import name_key, names_like
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import (
    CARRIED_TAGS,
    ID_TAGS,
    KEY_TAGS,
    Attribute,
    Feed,
    Schema,
    SourceSpec,
    Tag,
)
from mastering.engine.core.values import first, joined
from mastering.engine.pairing.columns import guesses
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.names import clean_full_name, name_parts
from mastering.engine.preparing.tagging import suggest_tag

_PARTS = (Tag.GIVEN_NAME, Tag.SURNAME)
# Numbers of different kinds overlap by chance, and a key decides a match by itself.
_NEVER_GUESSED = (*ID_TAGS, Tag.NUMBER, *CARRIED_TAGS, *KEY_TAGS)
_IN_PARTS = (Tag.FULL_NAME, Tag.ADDRESS, Tag.COORDINATES)


class Placed(NamedTuple):
    attribute: str | None
    """It is one of `choices`, or None for a column that is left out."""
    why: str = ""
    """Says why the attribute was guessed, if it was."""


def choices(schema: Schema) -> dict[str, Attribute]:
    """Gives the attributes, and the other way to give a name: whole, or in parts."""
    tags = {each.tag for each in schema.attributes}
    others = [x for x in _PARTS if Tag.FULL_NAME in tags] + [Tag.FULL_NAME] * (tags >= {*_PARTS})
    found = {str(tag): Attribute(str(tag), tag) for tag in others if tag not in tags}
    return {x.name: x for x in (*found.values(), *schema.attributes)}


@dataclass(frozen=True)
class Placing:
    schema: Schema
    values: pa.Table
    columns: dict[str, Placed]

    @classmethod
    def by_name(
        cls,
        schema: Schema,
        values: pa.Table,
        other_names: Mapping[str, str] = {},
        said: Mapping[str, str | None] = {},
    ) -> "Placing":
        """Places columns as a person said, or by the name of a column, an attribute or a tag."""
        offered, names = choices(schema), values.column_names
        feeds = (each for x in _by_likeness(schema, names) for each in x.feeds.items())
        fed = {column: name for name, feed in [*feeds][::-1] for column in feed.columns}
        meanings = {str(each.tag): each.name for each in schema.compared[::-1]}
        meanings |= {name: fed[column] for name, column in other_names.items() if column in fed}
        meanings |= {name: name for name in offered} | fed
        columns = {
            name: Placed(meanings[alike[0]])
            for name in names
            if (alike := names_like(name, meanings))
        }
        for name, attribute in said.items():
            if not (alike := names_like(name, names)):
                raise InputError(f"The file has no column {quoted(name)}.")
            if attribute and attribute not in offered:
                raise InputError(
                    f"The column {quoted(name)} cannot hold {quoted(attribute)}. "
                    f"The attributes are {', '.join(map(quoted, offered))}."
                )
            columns[alike[0]] = Placed(attribute or None)
        return cls(schema, values, columns)

    def with_guesses(self, known: Records) -> "Placing":
        """Places the other columns by their values, and as an upload's are mapped."""
        columns, offered = dict(self.columns), choices(self.schema)
        unknown = self.values.drop_columns([*columns])
        if not unknown.num_columns:
            return self
        taken = {offered[x.attribute] for x in columns.values() if x.attribute}
        has_name = any(each.tag in (Tag.FULL_NAME, *_PARTS) for each in taken)
        stored = {
            each: self._values_of(each, known)
            for each in (self.schema.attributes if has_name else offered.values())
            if each not in taken and each.tag not in _NEVER_GUESSED
        }
        tags = {name: suggest_tag(name, unknown[name]) for name in unknown.column_names}
        unknown = unknown.drop_columns([name for name in tags if tags[name] in CARRIED_TAGS])
        for name, guess in guesses(unknown, stored).items():
            columns[name] = Placed(guess.same_as, guess.why)
        for name in unknown.column_names:
            if tags[name] in (Tag.EMAIL, Tag.PHONE) and (ours := self.schema.tagged(tags[name])):
                columns.setdefault(name, Placed(ours[0], "it holds the same kind of value"))
        return Placing(self.schema, self.values, columns)

    @property
    def unused(self) -> list[str]:
        return [x for x in self.values.column_names if not self.of(x).attribute]

    def of(self, column: str) -> Placed:
        return self.columns.get(column, Placed(None))

    @property
    def source(self) -> int:
        """Gives the place of the source that the columns resemble most."""
        held = [each.attribute for each in self.columns.values() if each.attribute]
        return self.schema.sources.index(
            _by_likeness(self.schema, self.values.column_names, held)[0]
        )

    def records(self, ids: pa.Array) -> Records:
        """Gives the rows as records, in a source of their own."""
        held: dict[str, list[str]] = {}
        for name in self.values.column_names:
            if attribute := self.of(name).attribute:
                held.setdefault(attribute, []).append(name)
        if not held:
            names = ", ".join(quoted(each.name) for each in self.schema.attributes)
            raise InputError(f"None of the columns is the project's. Its attributes are {names}.")
        feeds = {name: self._feed(name, columns) for name, columns in held.items()}
        values = self.values
        for attribute, made in self._names_made(held).items():
            values = values.append_column(f"\0{attribute}", made)
            feeds.setdefault(attribute, Feed((f"\0{attribute}",)))
        alone = replace(self.schema, sources=(SourceSpec("", feeds),))
        return Records.union(alone, {"": SourceTable(ids, values)})

    def _feed(self, attribute: str, columns: list[str]) -> Feed:
        """Makes a feed whose parts are joined in the order that a source has them in."""
        for source in _by_likeness(self.schema, columns):
            feed = source.feeds.get(attribute, Feed(()))
            if ordered := [x for each in feed.columns for x in names_like(each, columns)]:
                return replace(feed, columns=(*dict.fromkeys([*ordered, *columns]),))
        return Feed(tuple(columns), choices(self.schema)[attribute].tag in _IN_PARTS)

    def _names_made(self, held: dict[str, list[str]]) -> dict[str, pa.Array]:
        """Splits or joins names, where the attributes hold them the other way than the columns."""
        schema = self.schema
        given = {
            tag: joined([self.values[name].combine_chunks() for name in held[tag]], " ")
            for tag in (*_PARTS, Tag.FULL_NAME)
            if tag in held and all(each.name != tag for each in schema.attributes)
        }
        if Tag.FULL_NAME in given:
            lookups = Lookups(schema.lookups)
            parts = name_parts(clean_full_name(given[Tag.FULL_NAME], lookups), lookups)
            return {schema.tagged(tag)[0]: parts[tag] for tag in _PARTS}
        return {schema.tagged(Tag.FULL_NAME)[0]: joined([*given.values()], " ")} if given else {}

    def _values_of(self, attribute: Attribute, known: Records) -> pa.Array:
        if attribute in self.schema.attributes:
            return known.values[attribute.name].flatten()
        if attribute.tag is Tag.FULL_NAME:
            parts = [first(known.values[self.schema.tagged(tag)[0]]) for tag in _PARTS]
            return pa.chunked_array([joined(parts, " "), joined(parts[::-1], ", ")])
        return pa.array([], pa.string())


def _by_likeness(schema: Schema, columns: list[str], held: Sequence[str] = ()) -> list[SourceSpec]:
    keys = {*map(name_key, columns)}

    def likeness(source: SourceSpec) -> tuple[int, int]:
        theirs = (column for feed in source.feeds.values() for column in feed.columns)
        return sum(name_key(each) in keys for each in theirs), len(source.feeds.keys() & held)

    return sorted(schema.sources, key=likeness, reverse=True)
