"""Follows the path of a record from its source to its entity id.

`run` takes it all the way. The web app's jobs take the same steps, and store what lies between.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.backends.dataset import Dataset, constraints_on
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend, Partitions, zip_with
from mastering.engine.backends.shuffles import coalesced
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.stage import Blocked, find_pairs
from mastering.engine.blocking.suggest import LearntRule, model_by_keys, model_by_neighbours
from mastering.engine.clustering.company_groups import company_groups
from mastering.engine.clustering.related import Relationships
from mastering.engine.clustering.stage import Scores, cluster_records
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.stage import Indexed, compare_pairs, index_records
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.stage import find_groups, grade_records
from mastering.engine.graded.values import Values
from mastering.engine.graded.windows import usable_keys
from mastering.engine.identity.entity_ids import GROUP, highest_number_among
from mastering.engine.identity.stage import identify
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.sampling import Sampler
from mastering.engine.learning.stage import CandidatePairs, fit_unsupervised, score_by_model
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.plan import Plan
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.stage import prepare_records
from mastering.engine.reading.parties import with_party_rows
from mastering.engine.reading.stage import SourceRows, records_of, tables_of
from mastering.engine.related_tables.rows import RelatedRows
from mastering.engine.related_tables.spec import with_totals
from mastering.engine.related_tables.stage import attach
from mastering.engine.result import Matches, Result
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import links_by_rule, score_by_rules
from mastering.engine.settings import Matching, Method, Outputs
from mastering.engine.settings.file import Settings

_RECORDS_FOR_RULES = 20_000


def run(
    records: Mapping[str, SourceRows],
    settings: Settings,
    decisions: Decisions,
    backend: Backend = IN_MEMORY,
    *,
    relationships: Sequence[RefPair] = (),
    related: Sequence[RelatedRows] = (),
    model: TrainedModel | None = None,
    progress: Progress = unwatched,
) -> Result:
    """Resolves the records of some sources. With a `model`, decisions bind but teach nothing."""
    schema, matching, seed = settings.schema, settings.matching, settings.seed
    if model:
        model.check(schema)
    summed = with_totals(schema, [each.table for each in related])
    listing = settings.merge_list.beside_totals(settings.survivorship, summed)
    settings = replace(settings, merge_list=listing)

    # Read: one table of all the sources' records.
    tables = tables_of(backend, schema, with_party_rows(schema, records))
    originals = records_of(backend, schema, tables)
    decided, constraints = constraints_on(originals, decisions)
    attached = attach(related, originals)  # Gifts or orders are never matched.

    # Prepare: cleaned values beside the written ones.
    prepared = prepare_records(originals, progress)
    cleaned = prepared.map(lambda own: own.records)
    by_source = tables.map(lambda own: lambda: own)
    data = cleaned.beside(zip_with(Data.of, originals.partitions, prepared.partitions, by_source))
    adopted, minted = adopted_ids(data, settings.first_ids_from)

    plan = blocked = learnt = trained = None
    if needs_blocking(matching, schema, has_model=settings.blocking is not None):
        # Plan: all that depends on the size and shape of the data.
        indexed = index_records(cleaned)
        plan = model.unsupervised.plan if model else Plan.of(indexed.statistics)

        # Block: the pairs that are worth comparing.
        blocking = settings.blocking or (model.blocking if model else None)
        verified = constraints.matches.through(decided)
        blocking = blocking or suggest_blocking(indexed, plan, verified, seed, progress)
        blocked = find_pairs(indexed, blocking, progress)

        # Compare, and score by the model.
        if matching.method is Method.LEARNER:
            fitted, taught = (model.unsupervised, model.supervised) if model else (None, None)
            candidates = weigh_pairs(indexed, blocked, plan, seed, progress, fitted)
            learnt = score_by_model(
                candidates, decisions, matching.threshold, seed, progress, taught
            )
            as_applied = replace(learnt.model, threshold=learnt.scores.threshold)
            trained = TrainedModel(schema, blocking, candidates.unsupervised, as_applied)

    # Score by rules, and cluster.
    scores, pairs = learnt.scores if learnt else None, blocked.pairs if blocked else None
    matches = match(
        cleaned, data, settings.outputs, decisions, relationships, scores, pairs, progress
    )

    # Identify. The result makes golden records and the other tables when they are asked for.
    ids, _ = identify(matches.clusters.first_of, adopted, minted)
    group_ids = identify(matches.group_of, letter=GROUP)[0] if matches.group_of else None
    return Result(
        settings,
        decisions,
        data,
        originals,
        attached,
        prepared,
        plan,
        trained,
        learnt,
        matches,
        ids,
        group_ids,
    )


def adopted_ids(data: Dataset[Data], column: str) -> tuple[list[Dataset[pa.Array]], int]:
    """Gives the ids from another system as a claim, if any, and the number that ours must pass."""
    if not column:
        return [], 0
    ids = data.map(lambda own: own.ids_in(column)).persist()
    return [ids], max(ids.partitions.map(highest_number_among).collect())


def needs_blocking(matching: Matching, schema: Schema, *, has_model: bool) -> bool:
    """Tells whether a run needs a blocking model.

    Graded rules use a blocking model if there is one, or if none of their window keys fits.
    """
    if matching.method is Method.GRADED and matching.graded:
        return has_model or not usable_keys(matching.graded, schema)
    return matching.method is Method.LEARNER


def suggest_blocking(
    records: Indexed, plan: Plan, matches: Pairs, seed: int, progress: Progress = unwatched
) -> BlockingModel:
    """Suggests clauses from the data, and adds those that dedupe learns from verified matches."""
    learnt: Sequence[LearntRule] = []
    if len(matches):
        # dedupe takes a second to import, which a run with no labels can save.
        from mastering.engine.learning.dedupe_adapter import learn_rules

        size, random = len(records), np.random.default_rng(seed)
        rows = matches.rows(random.choice(size, min(size, _RECORDS_FOR_RULES), replace=False))
        learnt = learn_rules(RecordIndex(records.records.gather(rows)), matches.among(rows), seed)
    if plan.blocks_by_keys:
        return model_by_keys(records, plan, learnt, seed, progress)
    return coalesced(records.partitions).map(lambda own: model_by_neighbours(own, learnt)).only()


def weigh_pairs(
    records: Indexed,
    blocked: Blocked,
    plan: Plan,
    seed: int,
    progress: Progress = unwatched,
    fitted: UnsupervisedModel | None = None,
) -> CandidatePairs:
    """Compares the pairs, and fits the model that needs no labels unless it is given one."""
    features = fitted.features if fitted else records.features(plan)
    compared = compare_pairs(records, blocked.pairs, features, part_of(progress, 0, 0.6))
    sampler = Sampler(compared)
    fitted = fitted or fit_unsupervised(sampler, plan, seed, part_of(progress, 0.6, 1))
    return CandidatePairs(sampler, fitted, blocked.leader_of)


def match(
    cleaned: Dataset[Records],
    data: Dataset[Data],
    outputs: Outputs,
    decisions: Decisions,
    relationships: Sequence[RefPair] = (),
    scores: Scores | None = None,
    blocked: Partitions[Pairs] | None = None,
    progress: Progress = unwatched,
) -> Matches:
    """Clusters by the model's `scores` or else by rules, and finds households or companies."""
    matching, graded = outputs.matching, None
    links = links_by_rule(data, matching.rules)
    if matching.method is Method.GRADED:
        rules, values = _for_grading(data, matching)
        graded = grade_records(values, rules, blocked, part_of(progress, 0, 0.6))
        scores = graded.scores()
    progress("Clustering", 0.6)
    originals = data.map(lambda own: own.originals)
    related = Relationships(originals, outputs.merge_list.household, relationships)
    kept_apart = related if outputs.merge_list.keep_apart and related.may_exist else None
    clusters = cluster_records(
        cleaned, scores or score_by_rules(data, links), decisions, links, kept_apart
    )
    if matching.groups and not graded:
        rules, values = _for_grading(data, matching)
        known = clusters.scored.map(lambda x: x.pairs)
        graded = find_groups(values, rules, known, part_of(progress, 0.8, 1))
    group_of = graded.groups_around(clusters.first_of) if graded else None
    company = listed_company(cleaned.schema) if matching.method is Method.LEARNER else None
    if company and not graded:
        group_of = company_groups(cleaned, company, clusters.first_of)
    return Matches(clusters, related, graded, group_of)


def _for_grading(data: Dataset[Data], matching: Matching) -> tuple[GradedRules, Dataset[Values]]:
    assert matching.graded
    matching.check(data.schema)  # an attribute may have gone since the rules were saved
    return matching.graded, data.map(lambda own: Values(own.usable, own.prepared))
