"""Suggests a blocking model for records in parts."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mastering.engine import pipeline
from mastering.engine.blocking.hashed_keys import Entries, HashedKeys, WholeKey
from mastering.engine.blocking.model import BlockingModel, KeyTerm
from mastering.engine.blocking.suggest import model_by_keys
from mastering.engine.blocking.survey import Crowding
from mastering.engine.blocking.terms import Terms
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.spread.parts import Letters, by_lot
from mastering.engine.spread.preparing import Cleaned
from mastering.engine.spread.spread_records import SpreadRecords


def suggest_blocking(
    cleaned: Cleaned, matches: Pairs, seed: int, progress: Progress
) -> BlockingModel:
    records, census = cleaned.records.without_counts(), cleaned.census
    if not census.is_large:
        indexes = records.copies(1).map(RecordIndex)
        return indexes.map(lambda x: pipeline.suggest_blocking(x, matches, seed)).collect()[0]
    learnt = pipeline.learnt_rules(
        matches, len(records), lambda rows: RecordIndex(records.gather(rows).records), seed
    )
    survey = partial(_SurveyOfParts, records)
    return model_by_keys(survey, records.schema, census, learnt, seed, progress)


class _SurveyOfParts:
    def __init__(self, records: SpreadRecords, terms: list[KeyTerm]) -> None:
        self._records = records
        indexes = records.parts.map(lambda some: RecordIndex(some.records))
        self._keys = indexes.map(lambda index: HashedKeys.of_texts(index, terms)).kept()

    def crowding(self, keys: Sequence[WholeKey]) -> list[Crowding]:
        count = self._keys.count

        def by_hash(hashed: HashedKeys) -> Letters[list[Ints]]:
            own = [hashed.of(key).keys for key in keys]
            split = [{place: each[at] for place, at in by_lot(each, count)} for each in own]
            nothing = np.empty(0, np.int64)
            return ((n, [each.get(n, nothing) for each in split]) for n in range(count))

        def crowding(letters: list[list[Ints]]) -> list[Crowding]:
            sizes = (
                np.unique(np.concatenate(x), return_counts=True)[1]
                for x in zip(*letters, strict=True)
            )
            return [Crowding(int(each.sum()), int(each @ (each - 1)) // 2) for each in sizes]

        found = self._keys.map(by_hash).delivered(count).map(crowding).collect()
        return [Crowding(*each) for each in np.sum(found, axis=0).tolist()]

    def neighbours(
        self, keys: Sequence[WholeKey], rows: Ints, most: int
    ) -> list[tuple[Entries, Entries] | None]:
        """The holders are counted first, so that those of a wide key never leave their parts."""
        terms = {term for key in keys for term in key}
        sampled = HashedKeys.of_texts(RecordIndex(self._records.gather(rows).records), terms)
        own = {key: sampled.of(key) for key in keys}
        counts = self._keys.map(lambda x: [len(x.holders(key, own[key].keys).rows) for key in keys])
        totals = np.sum(counts.collect(), axis=0)
        narrow = [key for key, total in zip(keys, totals, strict=True) if total <= most]
        edges = self._records.homes.edges

        def holders(place: int, hashed: HashedKeys) -> list[Entries]:
            found = (hashed.holders(key, own[key].keys) for key in narrow)
            return [Entries(each.rows + edges[place], each.keys) for each in found]

        by_key = dict(
            zip(narrow, zip(*self._keys.numbered(holders).collect(), strict=True), strict=True)
        )
        return [
            (Entries(rows[own[key].rows], own[key].keys), Entries.joined(by_key[key]))
            if key in by_key
            else None
            for key in keys
        ]

    def about(self, pairs: Pairs) -> tuple[Terms, Pairs]:
        some = self._records.gather(pairs.rows())
        return Terms(RecordIndex(some.records)), pairs.among(some.rows)
