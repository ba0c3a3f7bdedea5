"""Compares and scores pairs in parts. Models are fitted on the driver, from a sample.

That takes lean comparisons. Others weigh a token or a pair against all the rest, so their tasks
each hold all the records.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.comparing.census import Census
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import (
    Feature,
    Similarities,
    compare,
    features_for,
    weighs_tokens,
)
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import Records
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.sampling import (
    Sample,
    alike_pairs,
    are_drawn,
    random_pairs,
    share_to_draw,
)
from mastering.engine.matching import with_linked_pairs
from mastering.engine.spread.one_to_one import shared_out
from mastering.engine.spread.parts import Letters, Parts, by_lot
from mastering.engine.spread.preparing import Cleaned
from mastering.engine.spread.spread_records import Some

_MEMORY_A_SIMILARITY = 10
_NOT_LEAN = "Records that are few, or have free text or few attributes, are compared by tokens"
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Compared:
    cleaned: Cleaned
    features: Sequence[Feature]
    parts: Parts[Similarities]
    """All the pairs of one left record are in the part that `by_lot` gives it."""

    @classmethod
    def of(
        cls, cleaned: Cleaned, features: Sequence[Feature], pieces: Parts[Similarities]
    ) -> "Compared":
        """From pieces that hold the pairs anyhow."""

        def letters(place: int, own: Similarities) -> Letters[Similarities]:
            places = [(place, _NO_ROWS), *by_lot(own.pairs.left, count)]
            return ((to, own.take(at)) for to, at in places)

        count = pieces.count
        parts = pieces.numbered(letters).delivered(count).map(Similarities.joined)
        return cls(cleaned, features, parts.kept())

    @property
    def by_tokens(self) -> bool:
        return weighs_tokens(self.features)

    def with_everything(self) -> Parts[tuple[RecordIndex, Similarities]]:
        """In one part."""
        records, pairs = self.cleaned.records, self.parts.total(lambda each: len(each.pairs))
        records.workers.for_the_whole(_whole_memory(self.cleaned, pairs, self.features), _NOT_LEAN)
        together = self.parts.map(lambda each: [(0, each)]).delivered(1).map(Similarities.joined)
        return records.copies(1).join(together, lambda x, pairs: (RecordIndex(x), pairs))

    def taught_by(self, decisions: Decisions) -> tuple["Compared", Ints]:
        """With the labelled pairs, which blocking may have missed; and the rows that teach."""
        decided = self.cleaned.records.named([*decisions.records])
        constraints = decisions.among(decided.records)
        labelled = constraints.labelled.through(decided.rows)
        taught = self._including(labelled) if len(labelled) else self
        return taught, decided.rows[constraints.teaching_rows]

    def _including(self, few: Pairs) -> "Compared":
        more = _compare_few(self.cleaned, few, self.features)
        places = dict(by_lot(few.left, self.parts.count))

        def add(place: int, own: Similarities) -> Similarities:
            return own | more.take(places[place]) if place in places else own

        return replace(self, parts=self.parts.numbered(add).kept())

    def sample(self, seed: int, wanted: Ints) -> Sample:
        count, share = self.parts.count, share_to_draw(self.parts.total(lambda x: len(x.pairs)))

        def by_right_record(own: Similarities) -> Letters[Pairs]:
            alike = alike_pairs(own)
            return ((place, Pairs(alike.keys[at])) for place, at in by_lot(alike.right, count))

        def draw(own: Similarities, alike: list[Pairs]) -> Similarities:
            is_drawn = are_drawn(own.pairs, Pairs.union(alike), share, seed, wanted)
            return own.take(np.flatnonzero(is_drawn))

        alike = self.parts.map(by_right_record).delivered(count)
        drawn = Similarities.joined(self.parts.join(alike, draw).collect())
        some = self.cleaned.records.without_counts().gather(drawn.pairs.rows(wanted))
        drawn = replace(drawn, pairs=drawn.pairs.among(some.rows))
        return Sample(some.rows, some.index(self.cleaned.census), drawn, 1 / share)


def compare_parts(cleaned: Cleaned, pairs: Parts[Pairs]) -> Compared:
    records, census = cleaned.records, cleaned.census
    features = features_for(records.none.index(census))
    if weighs_tokens(features):
        memory = _whole_memory(cleaned, pairs.total(len), features)
        tasks = records.workers.for_the_whole(memory, _NOT_LEAN)
        letters = pairs.map(
            lambda own: ((n, Pairs(own.keys[at])) for n, at in by_lot(own.left, tasks))
        )
        shares = letters.delivered(tasks).map(Pairs.union)
        parts = records.copies(tasks).join(shares, lambda x, own: compare(RecordIndex(x), own))
    else:
        fetched = records.fetch(pairs.map(Pairs.rows))
        parts = fetched.join(pairs, lambda some, own: _compare(some, census, own, features))
    return Compared(cleaned, features, parts.kept())


def _compare(some: Some, census: Census, pairs: Pairs, features: Sequence[Feature]) -> Similarities:
    return replace(
        compare(some.index(census), pairs.among(some.rows), features=features), pairs=pairs
    )


def _compare_few(cleaned: Cleaned, pairs: Pairs, features: Sequence[Feature]) -> Similarities:
    return _compare(cleaned.records.gather(pairs.rows()), cleaned.census, pairs, features)


def _whole_memory(cleaned: Cleaned, pairs: int, features: Sequence[Feature]) -> int:
    return cleaned.records.whole_memory + _MEMORY_A_SIMILARITY * pairs * len(features)


def fit_unsupervised(compared: Compared, seed: int) -> UnsupervisedModel:
    if compared.by_tokens:
        return (
            compared.with_everything()
            .map(lambda x: pipeline.unsupervised_of(*x, seed))
            .collect()[0]
        )
    cleaned = compared.cleaned
    pairs = random_pairs(cleaned.records.schema, cleaned.census.source_sizes, seed)
    random = _compare_few(cleaned, pairs, compared.features)
    return pipeline.unsupervised_from(compared.sample(seed, _NO_ROWS), random)


def unsupervised_scores(compared: Compared, unsupervised: UnsupervisedModel) -> Parts[Scored]:
    if not compared.by_tokens:
        return _scores(compared, unsupervised, Model())
    whole = compared.with_everything().map(lambda both: Candidates(*both, unsupervised))
    return whole.map(lambda each: Scored(each.pairs, each.unsupervised_scores))


def train_and_score(
    compared: Compared,
    unsupervised: UnsupervisedModel,
    decisions: Decisions,
    threshold: float | None,
    seed: int,
) -> tuple[Model, Parts[Scored]]:
    """By tokens, pairs between linked records are scored too. Lean ones wait for clustering."""
    if compared.by_tokens:

        def everything(both: tuple[RecordIndex, Similarities]) -> tuple[Model, Scored]:
            candidates = Candidates(*both, unsupervised)
            learnt = pipeline.resolve(candidates, decisions, seed)
            scored = learnt.pairs, learnt.scores, threshold or learnt.model.threshold
            return learnt.model, with_linked_pairs(candidates, learnt.model, *scored, seed)

        done = compared.with_everything().map(everything).kept()
        return done.map(lambda each: each[0]).collect()[0], done.map(lambda each: each[1])

    (compared, wanted), model = compared.taught_by(decisions), Model()
    if len(wanted):
        sample = compared.sample(seed, wanted)
        few = sample.index.records
        model = pipeline.model_from(sample, unsupervised, decisions.within(few).among(few), seed)
    return model, _scores(compared, unsupervised, model)


def _scores(compared: Compared, unsupervised: UnsupervisedModel, model: Model) -> Parts[Scored]:
    schema, census = compared.cleaned.records.schema, compared.cleaned.census

    def log_odds(own: Similarities) -> Scored:
        """Of the records, the model needs only their sources."""
        rows = own.pairs.rows()
        source_of = np.searchsorted(np.cumsum(census.source_sizes), rows, "right")
        index = RecordIndex(Records(schema, source_of, pa.nulls(len(rows)), {}), census)
        candidates = Candidates(index, replace(own, pairs=own.pairs.among(rows)), unsupervised)
        return Scored(own.pairs, model.log_odds(candidates))

    return shared_out(compared.parts.map(log_odds), schema, census).kept()
