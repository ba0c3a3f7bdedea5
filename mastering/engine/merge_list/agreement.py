"""Finds match patterns: where two records agree, partly agree, disagree or lack a value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.core.encoding import for_numbering
from mastering.engine.core.pairs import Scored
from mastering.engine.core.records import Records
from mastering.engine.core.schema import DATE_TAGS, ID_TAGS, Attribute, Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import codes_of, combined_codes
from mastering.engine.graded.routines import Routine, Scorer
from mastering.engine.preparing.lookups import Lookups

AGREEMENTS = ("agree", "partial", "disagree", "missing")
REPORT = pa.schema({"pattern": pa.string(), "pairs": pa.int64(), "posterior": pa.float64()})
"""A column for each attribute follows, with one of `AGREEMENTS`."""

_LEAST_PARTIAL = 70
# Strangers share most of these: an area code, a domain, a prefix.
_LEAST_PARTIAL_OF = dict.fromkeys((Tag.PHONE, Tag.EMAIL, Tag.URL, *ID_TAGS), 90)
_ROUTINES = {
    Tag.GIVEN_NAME: Routine.GIVENNAME,
    Tag.SURNAME: Routine.SURNAME,
    Tag.COMPANY: Routine.BUSNAME,
    Tag.POSTAL_CODE: Routine.POSTCODE,
    **dict.fromkeys(DATE_TAGS, Routine.DATE),
}


class Agreements:
    """Holds the patterns of some pairs.

    `kinds` has a row for each distinct pattern, and `kind_of` each pair's.
    """

    def __init__(self, prepared: Records, left: Ints, right: Ints) -> None:
        lookups, attributes = Lookups(prepared.schema.lookups), prepared.schema.compared

        def agreement(attribute: Attribute) -> Ints:
            routine = _ROUTINES.get(attribute.tag, Routine.SPELLING)
            scorer = Scorer(routine, for_numbering(prepared.values, attribute.name), lookups)
            scores = scorer.scores(left, right)
            least = _LEAST_PARTIAL_OF.get(attribute.tag, _LEAST_PARTIAL)
            places = (scores < 100).astype(np.int8) + (scores < least)
            return np.where(scorer.is_blank[left] | scorer.is_blank[right], np.int8(3), places)

        columns = [*in_threads(agreement, attributes)]
        self.names = [each.name for each in attributes]
        self.kind_of = combined_codes([np.zeros(len(left), np.int8), *columns])
        self.firsts = firsts = np.unique(self.kind_of, return_index=True)[1]
        self.kinds = np.array([each[firsts] for each in columns]).T.reshape(-1, len(columns) or 1)
        self.texts = pa.array(map(self._in_words, self.kinds.tolist()), pa.string())

    def _in_words(self, kind: list[int]) -> str:
        having: dict[str, list[str]] = {word: [] for word in AGREEMENTS}
        for name, place in zip(self.names, kind, strict=True):
            having[AGREEMENTS[place]].append(name)
        return "; ".join(f"{word}: {', '.join(names)}" for word, names in having.items() if names)


class PatternCounts(NamedTuple):
    """Counts the patterns of some pairs."""

    table: pa.Table
    """It has the columns of the report, but the sum of the scores for the posterior."""
    first_keys: Ints
    """This is the first pair that has each pattern."""


def tally_patterns(prepared: Records, scored: Scored, keys: Ints) -> PatternCounts:
    """Counts the patterns. `keys` name the pairs among all the records."""
    found = Agreements(prepared, scored.pairs.left, scored.pairs.right)
    totals = np.bincount(found.kind_of), np.bincount(found.kind_of, scored.scores)
    table = pa.table([found.texts, *totals], schema=REPORT)
    for name, places in zip(found.names, found.kinds.T, strict=False):
        while name in table.column_names:
            name = f"{name} (2)"
        table = table.append_column(name, pa.array(AGREEMENTS).take(places.astype(int)))
    return PatternCounts(table, keys[found.firsts])


def pattern_report(tallies: Sequence[PatternCounts]) -> pa.Table:
    """Lists the patterns, the commonest first.

    A pattern's posterior is the mean probability of the pairs with it.
    """
    tables, first_keys = zip(*tallies, strict=True)
    table = pa.concat_tables(tables).take(np.argsort(np.concatenate(first_keys)))
    kind_of = codes_of(table["pattern"].combine_chunks())
    counts, sums = (np.bincount(kind_of, table[name].to_numpy()) for name in REPORT.names[1:])
    table = table.take(np.unique(kind_of, return_index=True)[1])
    table = table.set_column(1, "pairs", pa.array(counts, pa.int64()))
    table = table.set_column(2, "posterior", pa.array(np.round(sums / counts, 4), pa.float64()))
    return table.take(np.argsort(-counts, kind="stable"))
