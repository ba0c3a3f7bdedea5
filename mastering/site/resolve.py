"""`samewise resolve`: the whole pipeline, from files to files, with no server and no database."""

from dataclasses import replace

import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import quoted
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress
from mastering.engine.graded.rules import Category
from mastering.engine.graded.tables import graded_pairs
from mastering.engine.graded_matching import finished, match_by_grades
from mastering.engine.identity.entity_ids import GROUP, assign_ids, highest_number_among
from mastering.engine.matching import Data, Matches, match_by_learning, match_by_rules
from mastering.engine.merge_list.agreement import pattern_report
from mastering.engine.merge_list.listing import Evidence, merge_list
from mastering.engine.merge_list.related import Related
from mastering.engine.preparing.prepare import prepare
from mastering.engine.results import Entities, ignored_table, prepared_table
from mastering.engine.review import pairs_to_review
from mastering.engine.settings import Method
from mastering.site.resolve_folder import Drafts
from mastering.site.resolve_inputs import Inputs
from mastering.site.resolve_outputs import (
    StagePrinter,
    finish,
    report_cleaning,
    report_overruled,
    report_reading,
    say,
    without_two_ids,
)


def resolve(
    inputs: Inputs, drafts: Drafts, no_golden: bool, write_prepared: bool, write_merge_list: bool
) -> None:
    report_reading(inputs.readings, drafts)
    for note in inputs.notes:
        say(note)
    originals, settings, progress = inputs.originals, inputs.settings, StagePrinter()
    prepared = prepare(originals, progress)
    report_cleaning(prepared.date_doubts, len(prepared.ignored), write_prepared)
    if write_prepared:
        drafts.write_tables("prepared.csv", [prepared_table(prepared.records)])
        drafts.write_tables("ignored-values.csv", [ignored_table(prepared)])

    data = Data(originals, prepared.records, lambda: inputs.tables)
    adopted = [data.ids_in(settings.first_ids_from)] if settings.first_ids_from else []
    minted = max(map(highest_number_among, adopted), default=0)
    matches = _match(data, inputs, progress)
    clustering, group_of = matches.clustering, matches.group_of
    ids, _ = assign_ids(clustering.cluster_of, adopted, minted)
    entities = Entities(
        originals,
        prepared,
        clustering.cluster_of,
        ids,
        settings.survivorship,
        inputs.decisions.overrides,
        None if group_of is None else assign_ids(group_of, [], 0, GROUP)[0].take(group_of),
    )
    review = _review_table(data, matches, inputs)
    tables = {"clusters.csv": entities.clusters_table(), "review.csv": review}
    if not no_golden:
        tables["golden.csv"] = without_two_ids(entities.golden_table(), inputs.readings)
    if write_merge_list:
        progress("Making the merge list", 0)
        tables |= _merge_tables(entities, matches, inputs)
    for name, table in tables.items():
        drafts.write_tables(name, [table])
    _report_grades(data, matches, inputs, drafts)

    report_overruled(clustering.overruled, originals.ref)
    finish(drafts, inputs.readings, len(originals), len(ids), len(review))


def _match(data: Data, inputs: Inputs, progress: Progress) -> Matches:
    settings, seed, decisions = inputs.settings, inputs.settings.seed, inputs.decisions
    matching = settings.matching

    def blocking() -> tuple[RecordIndex, BlockingModel]:
        index = RecordIndex(data.prepared)
        if settings.blocking:
            return index, settings.blocking
        verified = decisions.among(data.prepared).matches
        return index, pipeline.suggest_blocking(index, verified, seed, progress)

    def blocked() -> Pairs:
        return pipeline.find_pairs(*blocking(), progress).pairs

    if matching.method is Method.RULES:
        matches = match_by_rules(data, matching, decisions)
    elif matching.method is Method.GRADED:
        has_model = settings.blocking is not None
        matches = match_by_grades(data, matching, blocked, has_model, decisions, progress)
    else:
        candidates = pipeline.find_candidates(*blocking(), seed, progress)
        data = replace(data, prepared=candidates.records)
        matches = match_by_learning(data, candidates, matching, decisions, seed, progress)
    return finished(data, matches, settings.outputs, decisions, inputs.relationships, progress)


def _review_table(data: Data, matches: Matches, inputs: Inputs) -> pa.Table:
    records, rules, related = data.prepared, inputs.settings.merge_list, None
    if rules.keep_apart:
        related = Related.among(data.originals, rules.household, inputs.relationships)
    scored, cluster_of = Scored(matches.pairs, matches.scores), matches.clustering.cluster_of
    if inputs.settings.matching.method is Method.RULES:
        scored = Scored.joined([])  # equality is never in doubt
    constraints = inputs.decisions.among(records)
    review = pairs_to_review(records, scored, cluster_of, constraints, matches.threshold, related)
    return review.table(records)


def _merge_tables(entities: Entities, matches: Matches, inputs: Inputs) -> dict[str, pa.Table]:
    matching, rules = inputs.settings.matching, inputs.settings.merge_list
    records, pairs, scores = entities.prepared.records, matches.pairs, matches.scores
    report = pattern_report(records, pairs, scores)
    links = dict(zip(matching.rules, matches.rule_links, strict=True))
    grading = matches.graded.last if matches.graded and matching.method is Method.GRADED else None
    rows, suppressed = merge_list(
        entities.usable,
        records,
        entities.ids.take(entities.cluster_of),
        rules,
        Related.among(entities.originals, rules.household, inputs.relationships),
        inputs.decisions.among(records),
        Evidence(pairs, scores, matches.threshold, links, grading, report),
    )
    say(f"Records to drop: {len(rows):,}. Left off the list as related: {len(suppressed):,}.")
    return {"merge-list.csv": rows, "suppressed.csv": suppressed, "match-patterns.csv": report}


def _report_grades(data: Data, matches: Matches, inputs: Inputs, drafts: Drafts) -> None:
    matching = inputs.settings.matching
    if matches.graded is None or matching.graded is None:
        return
    drafts.write("graded-pairs.csv", graded_pairs(data.originals, matches.graded.gradings))
    gradings = {each.level.name: each for each in matches.graded.gradings}
    for level in matching.graded.levels:
        if (grading := gradings.get(level.name)) is not None:
            passes, suspects = (grading.decided(x).sum() for x in (Category.PASS, Category.SUSPECT))
            counts = f"{len(grading.pairs):,} pairs, {passes:,} pass, {suspects:,} suspect"
            say(f"Level {quoted(level.name)}: {counts}.")
        elif matching.method is Method.GRADED:
            say(f"Level {quoted(level.name)} is left out: these attributes fit no pass pattern.")
