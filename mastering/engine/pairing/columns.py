"""Tells which stored column each of a file's is: surely by its name, or else perhaps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.names import SPELLINGS
from mastering.engine.core.schema import Attribute
from mastering.engine.preparing.mapping import goes_with
from mastering.engine.preparing.tagging import SAMPLED_VALUES, suggest_tag

_ENOUGH_KNOWN = 0.5


class Guess(NamedTuple):
    same_as: str
    known: float
    """The stored column has this share of the column's values too."""

    @property
    def why(self) -> str:
        if self.known >= _ENOUGH_KNOWN:
            return f"{self.known:.0%} of its values are there"
        return f"it holds the same kind of value, though {self.known:.0%} of its values are there"


def paired_by_name(given: Sequence[str], *known: Mapping[str, str]) -> dict[str, str]:
    """Pairs names one to one, the closest spelling first. `known` says what names stand for."""
    paired: dict[str, str] = {}
    for meanings in known:
        for spelling in SPELLINGS:
            free = {spelling(x): x for x in reversed(given) if x not in paired}
            for name, meaning in meanings.items():
                if spelling(name) in free and meaning not in paired.values():
                    paired[free.pop(spelling(name))] = meaning
    return paired


def guesses(given: pa.Table, stored: Mapping[Attribute, pa.Array]) -> dict[str, Guess]:
    """Pairs columns of unknown names with stored ones, one to one, by their values and tags."""
    samples = {
        Attribute(name, suggest_tag(name, column)): _distinct(column.drop_null()[:SAMPLED_VALUES])
        for name, column in zip(given.column_names, given.columns, strict=True)
    }
    wanted = pa.concat_arrays([pa.array([], pa.string()), *samples.values()])
    ranked = []
    for ours, values in stored.items() if samples else ():
        known = _distinct(values.filter(pc.is_in(pc.utf8_lower(values), wanted)))
        for theirs, sample in samples.items():
            share = pc.is_in(sample, known).true_count / max(len(sample), 1)
            is_alike = goes_with(theirs, ours)
            if is_alike or share >= _ENOUGH_KNOWN:
                weight = share + is_alike * _ENOUGH_KNOWN
                ranked.append((weight, share * len(sample), theirs.name, Guess(ours.name, share)))
    found: dict[str, Guess] = {}
    for *_, name, guess in sorted(ranked, key=lambda each: each[:2], reverse=True):
        if name not in found and all(x.same_as != guess.same_as for x in found.values()):
            found[name] = guess
    return found


def _distinct(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    return pc.unique(pc.utf8_lower(values)).cast(pa.string())
