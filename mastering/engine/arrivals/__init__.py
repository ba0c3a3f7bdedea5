"""Matches records that have just arrived against known entities, as a run would.

The arrivals are put among the known records, and cleaned, blocked and scored with them. Each goes
in as a record of the source that its columns resemble, and again as one of another source, since
a source that never repeats itself would otherwise hide the very duplicates that are looked for.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from msgspec import structs

from mastering.engine import pipeline
from mastering.engine.arrivals.directory import ByAttribute, Directory
from mastering.engine.backends.dataset import in_memory
from mastering.engine.blocking.blocker import Blocker, Finds
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.clustering.groups import Veto
from mastering.engine.clustering.keys import key_links
from mastering.engine.clustering.vetoes import vetoes_between
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import compare, weighs_tokens
from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs, split_keys
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import offsets_of
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.explanations import explain
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.rules.equality import links_by_rule
from mastering.engine.settings import Matching, Method, Outputs

MOST_MATCHES = 10


class Learnt(NamedTuple):
    blocking: BlockingModel
    unsupervised: UnsupervisedModel
    model: Model
    threshold: float


@dataclass(frozen=True)
class Known:
    originals: Records
    entity_of: Ints
    settings: Matching
    learnt: Learnt | None
    prepared: Callable[[], Prepared]

    @cached_property
    def directory(self) -> Directory | None:
        """None if only all the records together can tell what an arrival matches."""
        learnt = self.learnt
        if self.settings.method is Method.GRADED:
            return None
        if learnt and (
            weighs_tokens(learnt.unsupervised.features) or not learnt.blocking.is_by_keys
        ):
            return None
        clauses = learnt.blocking.clauses if learnt else ()
        return Directory(self.originals, self.prepared(), clauses, self.settings.rules)

    def with_what_separates(self, rows: Ints) -> Ints:
        """Adds the records on which it depends whether a separation key bars these entities."""
        if not self.originals.schema.tagged(Tag.SEPARATION_KEY):
            return rows
        return np.flatnonzero(np.isin(self.entity_of, self.entity_of[rows]) | self._joins_keys)

    @cached_property
    def _joins_keys(self) -> Mask:
        """A record with two values of a separation key makes them count as one."""
        keys = map(self.originals.values.get, self.originals.schema.tagged(Tag.SEPARATION_KEY))
        has_several: Mask = np.any([np.diff(offsets_of(each)) > 1 for each in keys], axis=0)
        return has_several


class Match(NamedTuple):
    arrival: int
    entity: int
    score: float
    pair: Pairs
    """The best, by rows among the known and the arriving together."""
    rule: str = ""


class Arrivals:
    def __init__(self, known: Known, placing: Placing) -> None:
        self._known, schema, home = known, known.originals.schema, placing.home
        numbers = pa.array([f"\0{number}" for number in range(len(placing.values))], pa.string())
        arriving = placing.records(numbers)
        places = [home, *[n for n in range(len(schema.sources)) if n != home][:1]]
        entity_of = known.entity_of
        if directory := known.directory:
            own = directory.prepared(arriving, home)
            arriving, cleaned = own.usable(arriving), own.records
            rows = known.with_what_separates(directory.rows_near(arriving, cleaned))
            near, near_cleaned = directory.records_at(rows)
            usable, order = _together(near, arriving, places)
            prepared, entity_of = _together(near_cleaned, cleaned, places)[0], entity_of[rows]
        else:
            originals, order = _together(known.originals, arriving, places)
            whole = prepare(originals)
            usable, prepared = whole.usable(originals), whole.records
        self._home, self._data = home, ByAttribute.of_usable(usable, prepared)
        count = len(entity_of)
        self._entity_of = np.append(entity_of, -1)[order.clip(max=count)]
        self._arrival_of = np.where(order < count, -1, (order - count) % len(arriving))

    def matches(self) -> list[Match]:
        """By arrival, and then the best first."""
        best: dict[tuple[int, int], Match] = {}
        for each in sorted(
            self._unseparated([*self._by_rules(), *self._by_score()]), key=lambda x: -x.score
        ):
            best.setdefault(each[:2], each)
        by_arrival: dict[int, list[Match]] = {}
        for each in best.values():
            by_arrival.setdefault(each.arrival, []).append(each)
        return [each for key in sorted(by_arrival) for each in by_arrival[key][:MOST_MATCHES]]

    def record_of(self, match: Match) -> RecordRef:
        left, right = int(match.pair.left[0]), int(match.pair.right[0])
        return self._data.prepared.ref(left if self._entity_of[left] >= 0 else right)

    def reasons(self, match: Match) -> list[tuple[str, str, float | None]]:
        """Each is what it is about, a phrase, and for the model its log-odds."""
        if match.rule or not self._known.learnt:
            return [("Rule", match.rule, None)]
        records = self._data.prepared
        pair = RefPair.of(records.ref(match.pair.left[0]), records.ref(match.pair.right[0]))
        told = explain(self._candidates, self._known.learnt.model, pair).contributions
        return [(each.name, each.phrase, round(each.log_odds, 2)) for each in told]

    def _unseparated(self, found: list[Match]) -> list[Match]:
        """An arrival is of no source and nobody has judged it, so only a key can veto its match."""
        records = self._data.prepared
        if not (found and records.schema.tagged(Tag.SEPARATION_KEY)):
            return found
        pairs = Pairs(np.concatenate([each.pair.keys for each in found]))
        cluster_of = renumber(
            np.where(self._entity_of < 0, -1 - np.arange(len(records)), self._entity_of)
        )
        vetoes = vetoes_between(records, pairs, cluster_of, Decisions({}).among(records))
        by_keys = [applies for each, applies in vetoes.items() if each.veto is Veto.SEPARATION]
        return [*compress(found, ~np.any(by_keys, axis=0))]

    def _by_rules(self) -> Iterator[Match]:
        data, settings = self._data, self._known.settings
        by_rule = (each.only() for each in links_by_rule(data.in_memory(), settings.rules))
        links = dict(zip(settings.rules, by_rule, strict=True))
        for name in data.prepared.schema.tagged(Tag.FOREIGN_KEY):
            links[f"the foreign key {name}"] = key_links(data.prepared.values[name])
        sets = {rule: each.components(len(data.prepared)) for rule, each in links.items()}
        if settings.method is Method.GRADED:
            graded = pipeline.match(
                in_memory(data.prepared), data.in_memory(), Outputs(settings), Decisions({})
            )
            sets["the graded rules"] = graded.clusters.first_of.partitions.only()
        for rule, set_of in sets.items():
            known = np.flatnonzero(self._entity_of >= 0)
            known = known[np.argsort(set_of[known], kind="stable")]
            in_order = set_of[known]
            for row in np.flatnonzero(self._arrival_of >= 0).tolist():
                others = known[slice(*np.searchsorted(in_order, [set_of[row], set_of[row] + 1]))]
                others = others[np.unique(self._entity_of[others], return_index=True)[1]]
                pairs = Pairs.of(np.full(len(others), row), others)
                yield from self._listed(pairs, np.ones(len(pairs)), rule)

    def _by_score(self) -> Iterator[Match]:
        if (learnt := self._known.learnt) and len(self._candidates.pairs):
            pairs, scores = self._candidates.pairs, learnt.model.score(self._candidates)
            is_new = self._arrival_of >= 0
            passing = (scores > learnt.threshold) & (is_new[pairs.left] | is_new[pairs.right])
            yield from self._listed(Pairs(pairs.keys[passing]), scores[passing])

    def _listed(self, pairs: Pairs, scores: Floats, rule: str = "") -> Iterator[Match]:
        arrivals, entities = (
            np.maximum(each[pairs.left], each[pairs.right]).tolist()
            for each in (self._arrival_of, self._entity_of)
        )
        for at, score in enumerate(scores.tolist()):
            yield Match(arrivals[at], entities[at], score, Pairs(pairs.keys[at : at + 1]), rule)

    @cached_property
    def _candidates(self) -> Candidates:
        assert self._known.learnt
        model, unsupervised, *_ = self._known.learnt
        directory = self._known.directory
        index = (directory.index_of if directory else RecordIndex)(self._data.prepared)
        blocker = Blocker(index, structs.replace(model, group_identical=False))
        is_new, is_home = self._arrival_of >= 0, index.records.source_of == self._home

        def search(rows: Ints) -> tuple[Ints, Ints]:
            finds = blocker.finds_from(rows, range(len(model.clauses)))
            return split_keys(Finds.concat([each for each, _ in finds]).keys)

        ours, theirs = search(np.flatnonzero(is_new))
        kept = ~is_new[theirs] & (is_home[ours] | is_home[theirs])
        pairs = Pairs.of(ours[kept], theirs[kept])
        # The model judges a pair against its competitors. A record's own entity is none.
        ours, theirs = search(np.unique(theirs[kept]))
        kept = ~is_new[theirs] & (self._entity_of[ours] != self._entity_of[theirs])
        pairs |= Pairs.of(ours[kept], theirs[kept])
        return Candidates(
            index, compare(index, pairs, features=unsupervised.features), unsupervised
        )


def _together(records: Records, arriving: Records, sources: list[int]) -> tuple[Records, Ints]:
    """With a copy of the arriving in each of some sources; and where each row came from."""
    parts = [records, *[arriving] * len(sources)]
    source_of = np.concatenate([records.source_of, np.repeat(sources, len(arriving))])
    ids = pa.concat_arrays([each.ids for each in parts])
    values = {
        name: pa.concat_arrays([each.values[name].cast(column.type) for each in parts])
        for name, column in records.values.items()
    }
    order = np.argsort(source_of, kind="stable")
    return Records(records.schema, source_of, ids, values).take(order), order
