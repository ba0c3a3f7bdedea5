"""`samewise resolve` within a memory limit, or on Spark. It writes what `resolve.py` would."""

import signal
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress
from mastering.engine.core.records import Records
from mastering.engine.matching import Data
from mastering.engine.plan import Plan
from mastering.engine.preparing.prepare import Prepared
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import Reading
from mastering.engine.results import ignored_table, prepared_table
from mastering.engine.review import LOWEST_REVIEW_SCORE
from mastering.engine.rules.names import checked_conditions
from mastering.engine.settings import Method
from mastering.engine.settings_file import Settings
from mastering.engine.spread import engines, results
from mastering.engine.spread.blocking import find_pairs
from mastering.engine.spread.clustering import Clusters
from mastering.engine.spread.equality import ValuesOf, equal_records
from mastering.engine.spread.identity import Numbering
from mastering.engine.spread.matching import match_parts, match_parts_by_rules
from mastering.engine.spread.on_disk import LEAST_MEMORY
from mastering.engine.spread.parts import Parts, Workers
from mastering.engine.spread.preparing import counted, prepare_parts
from mastering.engine.spread.review import review_tables
from mastering.engine.spread.scoring import compare_parts, fit_unsupervised
from mastering.engine.spread.sources import (
    SpreadSource,
    Tables,
    originals_of,
    spread_source,
    tables_of,
)
from mastering.engine.spread.spread_records import Some, SpreadRecords
from mastering.engine.spread.suggesting import suggest_blocking
from mastering.site import resolve_outputs as outputs
from mastering.site.resolve_folder import Drafts, drafts_in, naming_a_full_disk
from mastering.site.resolve_inputs import Given, read_decided, read_sources


class Where(NamedTuple):
    spark_master: str
    """Empty for this machine's disk."""
    memory_limit: int | None
    folder: Path


def resolve_in_parts(
    files: Sequence[Path],
    given: Given,
    where: Where,
    out: Path,
    no_golden: bool,
    write_prepared: bool,
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the parts are deleted
    master, memory, within = where
    if memory is not None and memory < LEAST_MEMORY:
        raise InputError("The memory limit must be at least 1 GB.")
    if master:
        engine = engines.on_spark(master, within, out / "spark.log", memory)
    else:
        engine = engines.on_disk(memory or LEAST_MEMORY, within)
    full_disk = naming_a_full_disk(within, "choose another --work-dir")
    with drafts_in(out) as drafts, full_disk, engine as workers:
        _resolve(workers, files, given, drafts, no_golden, write_prepared)


def _resolve(
    workers: Workers,
    files: Sequence[Path],
    given: Given,
    drafts: Drafts,
    no_golden: bool,
    write_prepared: bool,
) -> None:
    readings, settings, tables = _read(workers, files, given)
    outputs.report_reading(readings, drafts)
    originals, progress = originals_of(workers, settings.schema, tables), outputs.StagePrinter()
    decisions, _, notes = read_decided(given, settings, lambda refs: originals.named(refs).records)
    for note in notes:
        outputs.say(note)

    progress("Cleaning values", 0)
    prepared, habits = prepare_parts(originals)
    outputs.report_cleaning(habits.doubts, prepared.total(lambda x: len(x.ignored)), write_prepared)
    if write_prepared:
        values = prepared.map(lambda each: prepared_table(each.records))
        drafts.write_tables("prepared.csv", values.stream())
        drafts.write_tables("ignored-values.csv", prepared.map(ignored_table).stream())
    records = originals.with_records(prepared.map(lambda each: each.records))

    def values_of(both: tuple[Some, Prepared], own: Tables) -> ValuesOf:
        return cache(Data.of(both[0].records, both[1], lambda: own).values_of)

    rules = checked_conditions(settings.matching.rules, settings.schema)
    links = workers.spread([Pairs.union([])])
    if rules:
        fields = originals.parts.beside(prepared).join(tables, values_of)
        links = equal_records(fields, records.homes, [x for rule in rules for x in rule])
    clusters, scored, threshold = _clusters(records, links, settings, decisions, progress)

    progress("Writing", 0)
    numbering = Numbering(clusters.first_of, records.homes)
    drafts.write_tables("clusters.csv", results.clusters_tables(originals, numbering).stream())
    review = review_tables(records, scored, clusters.first_of, decisions, threshold)
    drafts.write_tables("review.csv", review.stream())
    if not no_golden:
        usable = originals.with_records(prepared.join(originals.parts, _usable))
        golden = results.golden_tables(
            usable, records, numbering, settings.survivorship, decisions.overrides
        )
        named = (outputs.without_two_ids(x, readings) for x in golden.stream() if x is not None)
        drafts.write_tables("golden.csv", named)
    lost = records.refs_at([row for each in clusters.overruled for row in each[:2]])
    outputs.report_overruled(clusters.overruled, lost.__getitem__)
    outputs.finish(drafts, readings, len(records), numbering.count, review.total(len))


def _usable(prepared: Prepared, originals: Some) -> Records:
    return prepared.usable(originals.records)


def _read(
    workers: Workers, files: Sequence[Path], given: Given
) -> tuple[dict[str, Reading], Settings, Parts[Tables]]:
    sources: dict[str, SpreadSource] = {}

    def read(name: str, path: Path, options: ReadOptions) -> Reading:
        sources[name] = spread_source(workers, path, options)
        return sources[name].reading

    readings, settings = read_sources(files, given, read, at_once=1)
    for feature, is_used in {
        "Graded rules": settings.matching.uses_grades,
        "Groups of identical records": settings.blocking and settings.blocking.group_identical,
        "Related records that are kept apart": settings.merge_list.keep_apart,
        "Ids from another system": settings.first_ids_from,
    }.items():
        if is_used:
            raise only_in_memory(feature)
    return readings, settings, tables_of(settings.schema, sources)


def only_in_memory(feature: str) -> InputError:
    return InputError(
        f"{feature} need all the records in memory: leave out --memory-limit and Spark."
    )


def _clusters(
    records: SpreadRecords,
    links: Parts[Pairs],
    settings: Settings,
    decisions: Decisions,
    progress: Progress,
) -> tuple[Clusters, Parts[Scored], float]:
    """Also gives all the scored pairs, and the threshold."""
    if settings.matching.method is Method.RULES:
        progress("Clustering", 0)
        unscored = records.workers.spread([Scored.joined([])])
        return match_parts_by_rules(records, links, decisions), unscored, LOWEST_REVIEW_SCORE
    cleaned, seed = counted(records), settings.seed
    outputs.report_plan(Plan.of(cleaned.census))
    decided = records.named([*decisions.records])
    verified = decisions.among(decided.records).matches.through(decided.rows)
    model = settings.blocking or suggest_blocking(cleaned, verified, seed, progress)
    progress("Finding pairs", 0)
    pairs = find_pairs(cleaned, model).map(lambda each: Pairs(each.keys))
    progress("Comparing records", 0)
    compared = compare_parts(cleaned, pairs)
    progress("Learning", 0)
    unsupervised, threshold = fit_unsupervised(compared, seed), settings.matching.threshold
    matched = match_parts(compared, unsupervised, links, decisions, threshold, seed, progress)
    return matched.clusters, matched.scored.followed_by(matched.clusters.added), matched.threshold
