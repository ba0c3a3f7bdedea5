"""Makes the run that `runs.py` would, on a project's workers. The job holds a piece at a time."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache, partial, reduce
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import pyarrow as pa

from mastering.blocking.in_parts import spread_pairs
from mastering.blocking.models import PairRun
from mastering.blocking.store import load_unsupervised, write_pairs
from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, part_of
from mastering.engine.identity.entity_ids import highest_number_among
from mastering.engine.matching import Data
from mastering.engine.refreshing.reclustering import are_bound
from mastering.engine.rules.names import Field, checked_conditions
from mastering.engine.settings import Method
from mastering.engine.spread.blocking import listed
from mastering.engine.spread.components import ALONE, roots
from mastering.engine.spread.equality import ValuesOf, equal_records
from mastering.engine.spread.identity import Numbering, assign_ids_in_parts, ids_in
from mastering.engine.spread.matching import match_parts
from mastering.engine.spread.parts import Parts, Workers, by_ranges
from mastering.engine.spread.reporting import report_in_parts
from mastering.engine.spread.spread_records import SpreadRecords
from mastering.engine.spread.summaries import summaries_in_parts
from mastering.entities import store
from mastering.entities.models import ClusterRun, Series
from mastering.entities.queries import current_outputs
from mastering.entities.queries.changes import published_clusters
from mastering.entities.queries.claims import claim_tables, holdings_to_heed
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.ledger import last_minted
from mastering.entities.services.ledger import note_changes, note_minting
from mastering.entities.services.runs import adopts_ids, new_run, required_pairs, save_row
from mastering.projects.fingerprints import DecisionDigests
from mastering.projects.models import Project
from mastering.sources.prepared import row_pieces, spread_cleaned
from mastering.sources.store import load_tables
from mastering.sources.table_files import write_plainly

_ROWS_A_PIECE = 1_000_000


def clusters_on_workers(project: Project) -> bool:
    """Graded rules, and records that are kept apart, need all the records at hand."""
    outputs = current_outputs(project)
    is_plain = not (outputs.matching.uses_grades or outputs.merge_list.keep_apart)
    return bool(project.spark_master) and outputs.matching.method is Method.LEARNER and is_plain


def cluster_run_in_parts(
    project: Project,
    decisions: Decisions,
    digests: DecisionDigests,
    workers: Workers,
    progress: Progress,
) -> ClusterRun:
    run = new_run(project, current_outputs(project), digests)
    previous = ClusterRun.current(project)
    pair_run = run.pair_run = required_pairs(project)
    progress("Loading records", 0)
    cleaned, unsupervised = spread_cleaned(pair_run.records, workers), load_unsupervised(pair_run)
    records, (found, compared) = cleaned.records, spread_pairs(pair_run, cleaned)
    decisions = decisions.within(records.named([*decisions.records]).records)
    by_rule = _links_by_rule(run.matching.rules, pair_run, records)
    links = reduce(lambda x, y: x.followed_by(y), by_rule, workers.spread([Pairs.union([])]))

    chosen, working = run.matching.threshold, part_of(progress, 0.1, 0.5)
    matched = match_parts(compared, unsupervised, links, decisions, chosen, project.seed, working)
    checking = part_of(progress, 0.5, 0.7)
    report = report_in_parts(compared, unsupervised, decisions, matched, project.seed, checking)
    first_of, added, overruled = matched.clusters
    numbering, scored = Numbering(first_of, records.homes), matched.scored.followed_by(added)
    run.model_spec, run.report_spec = msgspec.to_builtins([matched.model, report])
    run.schema_version, run.label_count = pair_run.schema_version, len(decisions.verdicts)
    run.inputs |= pair_run.fingerprint.stored
    run.threshold, run.record_count, run.cluster_count = (
        matched.threshold,
        len(records),
        numbering.count,
    )
    refs = records.refs_at([row for each in overruled for row in each[:2]])
    save_row(run, previous, overruled, refs.__getitem__)

    progress("Assigning entity ids", 0.7)
    ids = _give_ids(run, previous, records, first_of)
    progress("Checking the clusters", 0.8)
    summaries, norms = summaries_in_parts(records, scored, first_of, ids, run.threshold)
    progress("Storing the clusters", 0.9)
    store.start_folder(run, pair_run.records, norms)
    members = ids.beside(numbering.of_records()).beside(_are_bound(records, links, decisions))
    store.write_members(run, (store.Members(x, n - 1, bound) for (x, n), bound in members.stream()))
    store.write_summaries(run, summaries.stream())
    write_pairs(run.folder, listed(scored, found).stream())
    in_order = (by_ranges(each, lambda own: own.keys).map(Pairs.union) for each in by_rule)
    store.write_links(run, (each.stream() for each in in_order))
    _note_changes(run, previous, workers)
    return run


def _links_by_rule(
    rules: tuple[str, ...], run: PairRun, records: SpreadRecords
) -> list[Parts[Pairs]]:
    by_rule = checked_conditions(rules, records.schema)
    fields = {x for rule in by_rule for condition in rule for names in condition for x in names}
    if not fields:
        return []
    values = _values(fields, run, records.workers)
    return [equal_records(values, records.homes, conditions) for conditions in by_rule]


def _values(fields: Collection[Field], run: PairRun, workers: Workers) -> Parts[ValuesOf]:
    pieces = _pieces_of_data(run, workers)
    return workers.spread({x: data.values_of(x) for x in fields}.__getitem__ for data in pieces)


def _pieces_of_data(run: PairRun, workers: Workers) -> Iterator[Data]:
    for rows in row_pieces(run.records, workers):
        prepared = run.records.prepared(rows)
        tables = cache(partial(load_tables, run.schema_version, prepared.records))
        yield Data.of(run.records.originals(rows), prepared, tables)


def _give_ids(
    run: ClusterRun, previous: ClusterRun | None, records: SpreadRecords, first_of: Parts[Ints]
) -> Parts[pa.Array]:
    """As `ids_of_clusters` does; but for each record."""
    project, workers = run.project, records.workers
    current, retired = claim_tables(holdings_to_heed(run, Series.ENTITY), Series.ENTITY)
    tables = [(_pieces(current), pa.string()), (_pieces(retired), pa.list_(pa.string()))]
    tables.append((_clusters_in_pieces(previous, workers), pa.string()))
    claims = [ids_in(records, workers.spread(pieces), kind) for pieces, kind in tables]
    minted = last_minted(project)
    if adopts_ids(run, previous):
        assert run.pair_run
        pieces = _pieces_of_data(run.pair_run, workers)
        adopted = workers.spread(data.ids_in(run.ids_adopted_from) for data in pieces)
        claims.insert(0, adopted)
        minted = max(minted, *adopted.map(highest_number_among).collect())
    ids, minted = assign_ids_in_parts(records.homes, first_of, claims, minted)
    note_minting(project, Series.ENTITY, minted, run.cause)
    return ids


def _note_changes(run: ClusterRun, previous: ClusterRun | None, workers: Workers) -> None:
    run.project.scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=run.project.scratch) as folder:
        earlier, later = Path(folder, "earlier.parquet"), Path(folder, "later.parquet")
        write_plainly(_clusters_in_pieces(previous, workers), earlier)
        write_plainly(_clusters_in_pieces(run, workers), later)
        note_changes(run.project, Series.ENTITY, earlier, later, run.cause)


def _clusters_in_pieces(run: ClusterRun | None, workers: Workers) -> Iterable[pa.Table]:
    if run is None:
        return [published_clusters(None)]
    return map(Clusters(run).table, row_pieces(run.records, workers))


def _pieces(table: pa.Table) -> Iterable[pa.Table]:
    """At least one."""
    return (table.slice(n, _ROWS_A_PIECE) for n in range(0, len(table) + 1, _ROWS_A_PIECE))


def _are_bound(records: SpreadRecords, links: Parts[Pairs], decisions: Decisions) -> Parts[Mask]:
    return records.parts.join(
        roots(links, records.homes),
        lambda some, root_of: are_bound(some.records, [], decisions) | (root_of != ALONE),
    )
