"""The path of a record from its source to its entity id."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions, RefPair
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.graded_matching import finished, match_by_grades
from mastering.engine.identity.entity_ids import GROUP, assign_ids, highest_number_among
from mastering.engine.matching import Data, match_by_learning, match_by_rules
from mastering.engine.preparing.prepare import prepare
from mastering.engine.results import Entities
from mastering.engine.run.result import Result
from mastering.engine.run.trained import TrainedModel
from mastering.engine.settings import Method
from mastering.engine.settings_file import Settings


def run(
    records: Mapping[str, SourceTable],
    settings: Settings,
    decisions: Decisions,
    *,
    relationships: Sequence[RefPair] = (),
    model: TrainedModel | None = None,
    progress: Progress = unwatched,
) -> Result:
    """Resolves the records of some sources. With a `model`, decisions bind but teach nothing."""
    matching, seed = settings.matching, settings.seed
    if model:
        model.check(settings.schema)
    originals = Records.union(settings.schema, records)
    prepared = prepare(originals, progress)
    data, index = Data.of(originals, prepared, lambda: records), RecordIndex(prepared.records)
    adopted = [data.ids_in(settings.first_ids_from)] if settings.first_ids_from else []
    minted = max(map(highest_number_among, adopted), default=0)

    def blocking_model() -> BlockingModel:
        verified = decisions.among(originals).matches
        given = settings.blocking or (model and model.blocking)
        return given or pipeline.suggest_blocking(index, verified, seed, progress)

    candidates = trained = None
    if matching.method is Method.RULES:
        matches = match_by_rules(data, matching, decisions)
    elif matching.method is Method.GRADED:
        matches = match_by_grades(
            data,
            matching,
            lambda: pipeline.find_pairs(index, blocking_model(), progress).pairs,
            settings.blocking is not None,
            decisions,
            progress,
        )
    else:
        blocking = blocking_model()
        fitted, taught = (model.unsupervised, model.supervised) if model else (None, None)
        candidates = pipeline.find_candidates(index, blocking, seed, progress, fitted)
        data = replace(data, prepared=candidates.records)
        matches = match_by_learning(data, candidates, matching, decisions, seed, progress, taught)
        assert matches.learnt
        trained = TrainedModel(
            settings.schema, blocking, candidates.unsupervised, matches.learnt.model
        )
    matches = finished(data, matches, settings.outputs, decisions, relationships, progress)

    cluster_of, group_of = matches.clustering.cluster_of, matches.group_of
    entities = Entities(
        originals,
        prepared,
        cluster_of,
        assign_ids(cluster_of, adopted, minted)[0],
        settings.survivorship,
        decisions.overrides,
        None if group_of is None else assign_ids(group_of, [], 0, GROUP)[0].take(group_of),
    )
    return Result(settings, decisions, relationships, entities, matches, trained, candidates)
