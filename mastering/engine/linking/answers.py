"""Holds a person's answers.

They name a row by its values, so they hold for any file that repeats it.
"""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import hashes, mixed
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.core.values import owners

Values = dict[str, tuple[str, ...]]
"""These are a row's values as written, by each paired attribute of the list."""


class Answer(Struct, frozen=True):
    values: Values
    match_id: str | None
    """It is none for "None of these"."""
    rejected: tuple[str, ...] = ()
    """"None of these" refused the candidates with these ids. With none, it refuses them all."""

    @classmethod
    def none_of(cls, values: Values, candidate_ids: Iterable[str]) -> Self:
        return cls(values, None, tuple(candidate_ids))

    def verdict_on(self, candidate_id: str) -> int:
        """Gives 1 for the match, -1 for a candidate that is not, and 0 for one that is open."""
        if self.match_id is not None:
            return 1 if candidate_id == self.match_id else -1
        return -1 if candidate_id in self.rejected or not self.rejected else 0


def values_at(records: Records, row: int) -> Values:
    paired = records.schema.sources[0].feeds
    return {name: tuple(records.values[name][row].as_py()) for name in paired}


def value_keys(records: Records, attributes: Iterable[str]) -> Ints:
    """Gives rows one number if they have the same values, but for letter case and spacing."""
    keys = np.zeros(len(records), np.int64)
    for name in attributes:
        values, salt = records.values[name], hashes(pa.array([name]))
        texts = pc.binary_join(pc.utf8_split_whitespace(pc.utf8_upper(values.flatten())), " ")
        np.add.at(keys, owners(values), mixed(hashes(texts) + salt))
    return keys


def answered_records(answers: Sequence[Answer], schema: Schema) -> Records:
    """Makes a record of each answer's values."""
    values = {
        x.name: pa.array([each.values.get(x.name, ()) for each in answers], pa.list_(pa.string()))
        for x in schema.attributes
    }
    ids = pa.array(np.arange(len(answers))).cast(pa.string())
    return Records(schema, np.zeros(len(answers), np.int64), ids, values)


def answer_of(records: Records, answers: Sequence[Answer]) -> Ints:
    """Gives each record the last answer all of whose values it has, or -1."""
    found, answered = np.full(len(records), -1), answered_records(answers, records.schema)
    by_attributes: dict[frozenset[str], list[int]] = {}
    for number, each in enumerate(answers):
        by_attributes.setdefault(frozenset(each.values), []).insert(0, number)
    for attributes, numbers in by_attributes.items():
        if attributes <= records.values.keys():
            theirs = pa.array(value_keys(answered, attributes)[numbers])
            places = pc.index_in(value_keys(records, attributes), theirs).fill_null(-1).to_numpy()
            found = np.maximum(found, np.array([*numbers, -1])[places])
    return found
