"""Gives the engine a run's results as they stand: with edits, overrides and today's rules.

Every table of the results is then made by the same stages as for `resolve`, on the open backend.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from msgspec import structs

from mastering.blocking.store import load_leaders, stored_scores
from mastering.engine.backends.dataset import Dataset, find_records
from mastering.engine.backends.partitions import zip_with
from mastering.engine.clustering.given import given_clusters
from mastering.engine.clustering.related import Relationships
from mastering.engine.clustering.stage import Scores
from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.graded.stage import Graded
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.result import Matches, Result
from mastering.engine.rules.data import Data
from mastering.engine.settings.file import Settings
from mastering.entities.graded_store import stored_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs, outputs_to_run
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.overrides import placed_overrides
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.store import load_links
from mastering.projects.services.engine import open_backend
from mastering.sources.prepared import stored_beside, stored_records
from mastering.sources.queries.related import attached, related_tables
from mastering.sources.store import load_tables

_NO_DECISIONS = Decisions({})


def standing_result(
    run: ClusterRun, decisions: Decisions = _NO_DECISIONS, *, with_rows: bool = False
) -> Result:
    """Rebuilds a run's result. Golden values need no decisions, but confidence and merges do.

    `with_rows` is for the tables that need the sources' own rows.
    """
    project, files, clusters = run.project, run.records_as_named_now, Clusters(run)
    records = stored_records(files, open_backend())
    backend, column = records.backend, partial(stored_beside, files, records)
    originals, ids = column(files.originals), column(clusters.every_id)
    prepared = records.join(column(files.ignored), Prepared)

    def rows_of(rows: Ints | None) -> Mapping[str, SourceTable]:
        names = None if rows is None else files.names(rows)
        return load_tables(run.schema_version, names) if with_rows else {}

    tables = column(rows_of).partitions.map(lambda own: lambda: own)
    data = records.beside(zip_with(Data.of, originals.partitions, prepared.partitions, tables))

    decisions = decisions.within(find_records(records, [*decisions.records]).values)
    decisions = replace(decisions, overrides=[x.decision for x in placed_overrides(clusters)])
    outputs = structs.replace(
        current_outputs(project), matching=run.schema_version.renaming()(run.matching)
    )
    # The household column may have been chosen since the run, among newer attributes.
    household = outputs.merge_list.household
    household = household if household in files.value_columns else ""
    related = Relationships(originals, household, related_pairs(project))
    keeps_apart = outputs_to_run(project).merge_list.keep_apart and related.may_exist
    given = given_clusters(
        records,
        ids,
        Scores(stored_scores(run, records), run.threshold, leader_of=_leaders(run, records)),
        decisions,
        [backend.distribute([each]) for each in load_links(run)],
        related if keeps_apart else None,
    )
    gradings, groups = stored_gradings(run, records), Groups.of(clusters)
    return Result(
        Settings(**structs.asdict(outputs), seed=project.seed, schema=files.schema),
        decisions,
        data,
        originals,
        [attached(each, originals) for each in related_tables(project)],
        prepared,
        plan=None,
        model=None,
        learnt=None,
        matches=Matches(given, related, Graded(gradings, None) if gradings else None, None),
        ids=ids,
        group_ids=column(groups.every_id) if groups else None,
        may_be_behind=True,
    )


def leaders_in(run: ClusterRun) -> Ints | None:
    """Gives each record the first of those identical to it, if the run grouped them."""
    pair_run = run.pair_run
    if pair_run and pair_run.blocking_version.model.group_identical and pair_run.folder.exists():
        return load_leaders(pair_run)
    return None


def _leaders(run: ClusterRun, records: Dataset[Records]) -> Dataset[Ints] | None:
    leader_of = leaders_in(run)
    return None if leader_of is None else records.divided(leader_of)
