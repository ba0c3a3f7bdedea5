"""`samewise resolve`: the whole pipeline, from files to files, with no server and no database."""

from mastering.engine.core.errors import quoted
from mastering.engine.graded.rules import Category
from mastering.engine.graded.tables import graded_pairs
from mastering.engine.run import run
from mastering.engine.run.result import Result
from mastering.engine.settings import Method
from mastering.site.resolve_folder import Drafts
from mastering.site.resolve_inputs import Inputs
from mastering.site.resolve_outputs import (
    StagePrinter,
    finish,
    report_cleaning,
    report_overruled,
    report_plan,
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
    result = run(
        inputs.tables,
        inputs.settings,
        inputs.decisions,
        relationships=inputs.relationships,
        progress=StagePrinter(),
    )
    prepared, to_review = result.entities.prepared, [*result.review()]
    report_plan(result.plan)
    report_cleaning(prepared.date_doubts, len(prepared.ignored), write_prepared)
    drafts.write_tables("clusters.csv", result.clusters())
    drafts.write_tables("review.csv", to_review)
    if not no_golden:
        golden = (without_two_ids(each, inputs.readings) for each in result.golden())
        drafts.write_tables("golden.csv", golden)
    if write_prepared:
        drafts.write_tables("prepared.csv", result.prepared_values())
        drafts.write_tables("ignored-values.csv", result.ignored_values())
    if write_merge_list:
        drafts.write_tables("merge-list.csv", result.merge_list())
        drafts.write_tables("suppressed.csv", result.suppressed())
        drafts.write_tables("match-patterns.csv", result.match_patterns())
        dropped, spared = (sum(map(len, x)) for x in (result.merge_list(), result.suppressed()))
        say(f"Records to drop: {dropped:,}. Left off the list as related: {spared:,}.")
    _report_grades(result, drafts)
    report_overruled(result.matches.clustering.overruled, prepared.records.ref)
    counts = result.record_count, result.entity_count, sum(map(len, to_review))
    finish(drafts, inputs.readings, *counts)


def _report_grades(result: Result, drafts: Drafts) -> None:
    matching, matches = result.settings.matching, result.matches
    if matches.graded is None or matching.graded is None:
        return
    drafts.write(
        "graded-pairs.csv", graded_pairs(result.entities.originals, matches.graded.gradings)
    )
    gradings = {each.level.name: each for each in matches.graded.gradings}
    for level in matching.graded.levels:
        if (grading := gradings.get(level.name)) is not None:
            passes, suspects = (grading.decided(x).sum() for x in (Category.PASS, Category.SUSPECT))
            counts = f"{len(grading.pairs):,} pairs, {passes:,} pass, {suspects:,} suspect"
            say(f"Level {quoted(level.name)}: {counts}.")
        elif matching.method is Method.GRADED:
            say(f"Level {quoted(level.name)} is left out: these attributes fit no pass pattern.")
