"""Matches records that have just arrived against known entities, as a run would.

The arrivals are put among the known records, and cleaned, blocked and scored with them. Each goes
in as a record of the source that its columns resemble, and again as one of another source, since
a source that never repeats itself would otherwise hide the very duplicates that are looked for.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from mastering.engine import pipeline
from mastering.engine.blocking.model import MAX_PAIR_BUDGET, BlockingModel
from mastering.engine.blocking.stage import Blocked, find_pairs
from mastering.engine.clustering.groups import Veto
from mastering.engine.clustering.keys import key_links
from mastering.engine.clustering.related import Related
from mastering.engine.clustering.vetoes import vetoes_between
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import compare, weighs_tokens
from mastering.engine.comparing.stage import Indexed
from mastering.engine.core.arrays import Floats, Ints, Mask, renumber
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.records import RecordRef, Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import codes_of, offsets_of, owners
from mastering.engine.incremental.directory import MOST_HOLDERS, ByAttribute, Directory, identifiers
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.explanations import explain
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.rules.equality import links_by_rule
from mastering.engine.settings import Matching, Method, Outputs

MOST_MATCHES = 10
MOST_NEAR_MISSES = 5

_LEAST_NEAR = 0.05


@dataclass(frozen=True)
class Known:
    originals: Records
    entity_of: Ints
    settings: Matching
    model: TrainedModel | None
    """It is None where rules made the entities. Its threshold is the one that their run used."""
    prepared: Callable[[], Prepared]
    graded_blocking: BlockingModel | None = None
    """Graded rules took this blocking model's pairs beside those of their window keys."""

    @cached_property
    def directory(self) -> Directory | None:
        """Gives the directory, or None if only all the records can tell what matches."""
        model = self.model
        if self.settings.method is Method.GRADED:
            return None
        if model and (weighs_tokens(model.unsupervised.features) or not model.blocking.is_by_keys):
            return None
        clauses = model.blocking.clauses if model else ()
        return Directory(self.originals, self.prepared(), clauses, self.settings.rules)

    def with_their_entities(self, rows: Ints) -> Ints:
        """Adds the records on which it depends whether a veto bars these records' entities."""
        is_wanted = np.zeros(len(self.entity_of), bool)
        is_wanted[self.entity_of[rows]] = True
        return np.flatnonzero(is_wanted[self.entity_of] | self._joins_keys)

    @cached_property
    def _joins_keys(self) -> Mask:
        """Tells which records have two values of a separation key, which then count as one."""
        has_several = np.zeros(len(self.entity_of), bool)
        for name in self.originals.schema.tagged(Tag.SEPARATION_KEY):
            has_several |= np.diff(offsets_of(self.originals.values[name])) > 1
        return has_several


class Match(NamedTuple):
    arrival: int
    entity: int
    score: float
    pair: Pairs
    """This is the best pair, by rows among the known and the arriving records together."""
    rule: str = ""


class NearMiss(NamedTuple):
    entity: int
    score: float | None
    """It is None where rules made the entities."""
    record: RecordRef
    same: list[str]
    """The record has these identifiers, such as an email, in common with the arrival."""


class Arrivals:
    def __init__(self, known: Known, placing: Placing, household: str = "") -> None:
        """Records that share a value of the attribute `household` are related, and never match."""
        self._known, self._household = known, household
        schema, source = known.originals.schema, placing.source
        numbers = pa.array([f"\0{number}" for number in range(len(placing.values))], pa.string())
        arriving = placing.records(numbers)
        # A second party's source would give the arrivals its kind.
        others = [n for n, each in enumerate(schema.sources) if n != source and not each.of]
        places = [source, *others[:1]]
        entity_of = known.entity_of
        if directory := known.directory:
            own = directory.prepared(arriving, source)
            arriving, cleaned = own.usable(arriving), own.records
            rows = known.with_their_entities(directory.rows_near(arriving, cleaned))
            near, near_cleaned = directory.records_at(rows)
            usable, order = _together(near, arriving, places)
            prepared, entity_of = _together(near_cleaned, cleaned, places)[0], entity_of[rows]
        else:
            originals, order = _together(known.originals, arriving, places)
            whole = prepare(originals)
            usable, prepared = whole.usable(originals), whole.records
        self._source, self._data = source, ByAttribute.of_usable(usable, prepared)
        count = len(entity_of)
        self._entity_of = np.append(entity_of, -1)[order.clip(max=count)]
        self._arrival_of = np.where(order < count, -1, (order - count) % len(arriving))

    def matches(self) -> list[Match]:
        """Lists the matches by arrival, and each arrival's best first."""
        best: dict[tuple[int, int], Match] = {}
        for each in sorted(
            self._without_vetoed([*self._by_rules(), *self._by_score()]), key=lambda x: -x.score
        ):
            best.setdefault(each[:2], each)
        by_arrival: dict[int, list[Match]] = {}
        for each in best.values():
            by_arrival.setdefault(each.arrival, []).append(each)
        return [each for key in sorted(by_arrival) for each in by_arrival[key][:MOST_MATCHES]]

    def near_misses(self, matches: Sequence[Match]) -> list[NearMiss]:
        """Lists the other entities that come close, or that share an identifier, the best first."""
        sharing, (pairs, scores) = self._sharing, self._scored
        near = np.flatnonzero((scores >= _LEAST_NEAR) | (sharing.find(pairs) >= 0))
        found = [*self._listed(pairs.take(near), scores[near])]
        found += self._listed(sharing, np.zeros(len(sharing)))
        best: dict[int, Match] = {}
        for each in sorted(found, key=lambda x: (sharing.find(x.pair)[0] < 0, -x.score)):
            best.setdefault(each.entity, each)
        for each in matches:
            best.pop(each.entity, None)
        is_scored = self._known.model is not None
        return [
            NearMiss(x.entity, x.score if is_scored else None, self.record_of(x), self._same(x))
            for x in islice(best.values(), MOST_NEAR_MISSES)
        ]

    def _same(self, match: Match) -> list[str]:
        records, rows = self._data.prepared, match.pair.rows()
        both = ((name, records.values[name].take(rows)) for name in identifiers(records.schema))
        return [name for name, (one, other) in both if {*one.as_py()} & {*other.as_py()}]

    def record_of(self, match: Match) -> RecordRef:
        left, right = int(match.pair.left[0]), int(match.pair.right[0])
        return self._data.prepared.ref(left if self._entity_of[left] >= 0 else right)

    def reasons(self, match: Match) -> list[tuple[str, str, float | None]]:
        """Gives each reason's subject, its phrase and, for the model, its log-odds."""
        if match.rule or not self._known.model:
            return [("Rule", match.rule, None)]
        records = self._data.prepared
        pair = RefPair.of(records.ref(match.pair.left[0]), records.ref(match.pair.right[0]))
        told = explain(self._candidates, self._known.model.supervised, pair).contributions
        return [(each.name, each.phrase, round(each.log_odds, 2)) for each in told]

    def _without_vetoed(self, found: list[Match]) -> list[Match]:
        """Applies every veto of a run but a source's limit, since an arrival joins no source."""
        if not found:
            return found
        records = self._data.prepared
        pairs = Pairs(np.concatenate([each.pair.keys for each in found]))
        cluster_of = renumber(
            np.where(self._entity_of < 0, -1 - np.arange(len(records)), self._entity_of)
        )
        related = Related.among(self._data.originals, self._household, [])
        vetoes = vetoes_between(records, pairs, cluster_of, Decisions({}).among(records), related)
        barred = [applies for each, applies in vetoes.items() if each.veto is not Veto.SOURCE]
        return [*compress(found, ~np.any(barred, axis=0))]

    def _by_rules(self) -> Iterator[Match]:
        data, settings = self._data, self._known.settings
        by_rule = (each.only() for each in links_by_rule(data.in_memory(), settings.rules))
        links = dict(zip(settings.rules, by_rule, strict=True))
        for name in data.prepared.schema.tagged(Tag.FOREIGN_KEY):
            links[f"the foreign key {name}"] = key_links(data.prepared.values[name])
        sets = {rule: each.components(len(data.prepared)) for rule, each in links.items()}
        if settings.method is Method.GRADED:
            records, blocking = Indexed.of(RecordIndex(data.prepared)), self._known.graded_blocking
            blocked = self._blocked(records, blocking).pairs if blocking else None
            graded = pipeline.match(
                records.records, data.in_memory(), Outputs(settings), Decisions({}), blocked=blocked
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
        if trained := self._known.model:
            pairs, scores = self._scored
            passing = scores > trained.supervised.threshold
            yield from self._listed(Pairs(pairs.keys[passing]), scores[passing])

    @cached_property
    def _scored(self) -> Scored:
        """Gives the model's scores for the pairs of an arrival and a known record."""
        if not (trained := self._known.model) or not len(pairs := self._candidates.pairs):
            return Scored.none()
        scored = Scored(pairs, trained.supervised.score(self._candidates))
        return scored.take(np.flatnonzero(pairs.touch(self._arrival_of >= 0)))

    @cached_property
    def _sharing(self) -> Pairs:
        """Gives the pairs of an arrival and a known record that have an identifier in common.

        Blocking may need more values than someone who looks a record up has to hand.
        """
        records, found = self._data.prepared, [Pairs.union([])]
        for name in identifiers(records.schema):
            values = records.values[name]
            held = pa.table({"value": values.flatten(), "row": owners(values)})
            is_new = self._arrival_of[owners(values)] >= 0
            new, old = held.filter(is_new), held.filter(~is_new)
            old = old.filter(pc.is_in(old["value"], new["value"].combine_chunks()))
            codes = codes_of(old["value"].combine_chunks())
            old = old.filter(np.bincount(codes)[codes] <= MOST_HOLDERS)
            if len(old):
                both = new.join(old, "value", join_type="inner", right_suffix="_known")
                found.append(Pairs.of(both["row"].to_numpy(), both["row_known"].to_numpy()))
        return Pairs.union(found)

    def _listed(self, pairs: Pairs, scores: Floats, rule: str = "") -> Iterator[Match]:
        arrivals, entities = (
            np.maximum(each[pairs.left], each[pairs.right]).tolist()
            for each in (self._arrival_of, self._entity_of)
        )
        for at, score in enumerate(scores.tolist()):
            yield Match(arrivals[at], entities[at], score, Pairs(pairs.keys[at : at + 1]), rule)

    def _blocked(self, records: Indexed, blocking: BlockingModel) -> Blocked:
        blocking = structs.replace(blocking, group_identical=False, pair_budget=MAX_PAIR_BUDGET)
        return find_pairs(records, blocking, only_from=np.flatnonzero(self._arrival_of >= 0))

    @cached_property
    def _candidates(self) -> Candidates:
        """Gives the pairs of an arrival and a known record, and their competitors."""
        model, directory = self._known.model, self._known.directory
        assert model
        index = (directory.index_of if directory else RecordIndex)(self._data.prepared)
        sharing, is_new = self._sharing, self._arrival_of >= 0
        sharing = Pairs(sharing.keys[index.records.may_pair(sharing.left, sharing.right)])
        found = self._blocked(Indexed.of(index), model.blocking).pairs.only() | sharing
        # One record of an arrival's pair is of its likeliest source, so each pair is made once.
        is_wanted = found.touch(index.records.source_of == self._source) | ~found.touch(is_new)
        # Arrivals share the entity -1, and records of one entity do not compete with each other.
        pairs = Pairs(found.keys[is_wanted & ~found.share(self._entity_of)])
        similarities = compare(index, pairs, model.unsupervised.features)
        return Candidates(index, similarities, model.unsupervised.for_arrivals())


def _together(records: Records, arriving: Records, sources: list[int]) -> tuple[Records, Ints]:
    """Adds a copy of the arrivals to each of some sources, and tells where each row came from."""
    values = {name: arriving.values[name].cast(each.type) for name, each in records.values.items()}
    copies = (
        replace(arriving, source_of=np.full(len(arriving), x), values=values) for x in sources
    )
    together = Records.concat([records, *copies])
    order = np.argsort(together.source_of, kind="stable")
    return together.take(order), order
