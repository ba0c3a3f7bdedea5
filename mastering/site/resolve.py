"""Runs `samewise resolve`: the whole pipeline, from files to files, with no server or database."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mastering.engine.backends.disk import on_disk
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.backends.partitions import Backend
from mastering.engine.backends.spark import on_spark
from mastering.engine.core.allocator import give_back_freed_memory
from mastering.engine.core.errors import quoted
from mastering.engine.deliverables.account import Account
from mastering.engine.deliverables.report import report_page
from mastering.engine.deliverables.workbook import write_results
from mastering.engine.graded.grading import Grading
from mastering.engine.graded.rules import Category
from mastering.engine.load_back.stage import README, check_headings, readme
from mastering.engine.preparing.stage import cleaning_notes
from mastering.engine.result import Result
from mastering.engine.settings import Method
from mastering.site.resolve_folder import (
    LOAD_BACK,
    UNKNOWN_IDS,
    WITH_IDS,
    Drafts,
    naming_a_full_disk,
)
from mastering.site.resolve_inputs import Inputs
from mastering.site.resolve_notes import overruled_notes, warning_notes, without_two_ids
from mastering.site.resolve_outputs import (
    StagePrinter,
    finish,
    report_cleaning,
    report_plan,
    report_reading,
    say,
)
from mastering.site.resolve_settings import check_has_model

USUAL_WORKBOOK_ROWS = 100_000
"""The workbook usually has this many rows of each table.

More would slow a large run, for a file that Excel takes minutes to open.
"""


class Wanted(NamedTuple):
    """Holds the options that choose which files are written."""

    no_golden: bool
    whole_workbook: bool
    lineage: bool
    prepared: bool
    merge_list: bool
    evidence: bool
    load_back: bool


@contextmanager
def backend_for(
    spark_master: str, memory: int | None, within: Path, out: Path
) -> Iterator[Backend]:
    if spark_master:
        opening = on_spark(spark_master, within, out / "spark.log", memory)
    elif memory is not None:
        opening = on_disk(memory, within)
    else:
        yield IN_MEMORY
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the partitions are deleted
    with naming_a_full_disk(within, "choose another --work-dir"), opening as backend:
        yield backend


def resolve(
    inputs: Inputs,
    backend: Backend,
    drafts: Drafts,
    wanted: Wanted,
    save_model: Path | None,
) -> None:
    if save_model:
        check_has_model(inputs.settings.matching, "--save-model")
    loads_back = wanted.load_back or bool(inputs.related)
    if loads_back:
        check_headings(inputs.headings)
    report_reading(inputs.readings, drafts)
    say(*inputs.notes)
    progress = StagePrinter()
    result = inputs.run(backend, progress)
    report_plan(result.plan)
    report_cleaning(*cleaning_notes(result.prepared), wanted.prepared)

    progress("Writing", 0)
    give_back_freed_memory()  # The peak comes now. After each stage, it would cost a tenth in time.
    drafts.write_tables("clusters.csv", result.clusters())
    to_review = drafts.write_tables("review.csv", result.review())
    account = inputs.account_of(result)
    drafts.write_bytes("report.html", [report_page(result.outcome, account)])
    if not wanted.no_golden:
        _write_golden(result, inputs, drafts)
        _write_workbook(result, account, drafts, wanted.whole_workbook)
        for heading in inputs.headings:
            drafts.write_tables(WITH_IDS.format(heading.source), result.source_with_ids(heading))
    if wanted.lineage:
        drafts.write_tables("lineage.csv", result.lineage())
    if wanted.prepared:
        drafts.write_tables("prepared.csv", result.prepared_values())
        drafts.write_tables("ignored-values.csv", result.ignored_values())
    if wanted.merge_list:
        progress("Making the merge list", 0)
        dropped = drafts.write_tables("merge-list.csv", result.merge_list())
        spared = drafts.write_tables("suppressed.csv", result.suppressed())
        drafts.write_tables("match-patterns.csv", result.match_patterns())
        say(f"Records to drop: {dropped:,}. Left off the list as related: {spared:,}.")
    if wanted.evidence:
        progress("Gathering the evidence", 0)
        drafts.write_tables("evidence.csv", result.evidence())
    if loads_back:
        progress("Making the load-back files", 0)
        _write_load_back(result, inputs, drafts)
    _report_grades(result, drafts)
    say(*overruled_notes(result.matches.clusters.overruled))
    if save_model and result.model:
        save_model.write_bytes(result.model.to_json())
        say(f"Saved the model as {save_model}")
    finish(drafts, inputs.readings, result.record_count, result.entity_count, to_review)


def _write_golden(result: Result, inputs: Inputs, drafts: Drafts) -> None:
    golden = (without_two_ids(each, inputs.readings) for each in result.golden())
    drafts.write_tables("golden.csv", golden)
    if notes := warning_notes(result.warnings(), "warnings.csv"):
        drafts.write_tables("warnings.csv", result.warnings())
        say(*notes)
    if result.has_mailing_list:
        groups = drafts.write_tables("mailing-list.csv", result.mailing_list())
        say(f"Households or groups in mailing-list.csv: {groups:,}.")


def _write_workbook(result: Result, account: Account, drafts: Drafts, is_whole: bool) -> None:
    most_rows = None if is_whole else USUAL_WORKBOOK_ROWS
    with drafts.opened("results.xlsx") as file:
        if not write_results(result.outcome, account, result.golden(), file, most_rows):
            say(
                f"results.xlsx has only the first {most_rows:,} rows of its long sheets. The CSV "
                "files have them all, and so does the workbook with --whole-workbook."
            )


def _write_load_back(result: Result, inputs: Inputs, drafts: Drafts) -> None:
    for each in result.attached:
        name, rekeyed = each.table.name, each.rekeyed(result.load_back.survivors)
        drafts.write_tables(WITH_IDS.format(name), rekeyed.stream())
        if note := each.unknown_note():
            drafts.write_tables(UNKNOWN_IDS.format(name), each.unknown().stream())
            say(f"{note} See {UNKNOWN_IDS.format(name)}.")
    drafts.write_bytes(LOAD_BACK.format(README), [readme()])
    for file in result.load_back.files(inputs.headings):
        name = LOAD_BACK.format(file.name)
        say(f"Rows in {name}: {drafts.write_tables(name, file.tables.stream()):,}.")
    for heading in (each for each in inputs.headings if not each.id_column):
        say(f"{heading.source}: It has no id column, and so no load-back files.")


def _report_grades(result: Result, drafts: Drafts) -> None:
    matching, graded = result.settings.matching, result.matches.graded
    if graded is None or matching.graded is None:
        return
    drafts.write_tables("graded-pairs.csv", result.graded_pairs())
    gradings = {level.name: each for level, each in graded.gradings.items()}
    for name in (level.name for level in matching.graded.levels):
        if name in gradings:
            pairs, passes, suspects = np.sum(gradings[name].map(_outcomes).collect(), axis=0)
            say(f"Level {quoted(name)}: {pairs:,} pairs, {passes:,} pass, {suspects:,} suspect.")
        elif matching.method is Method.GRADED:
            say(f"Level {quoted(name)} is left out: these attributes fit no pass pattern.")


def _outcomes(grading: Grading) -> list[int]:
    decided = (grading.decided(each).sum() for each in (Category.PASS, Category.SUSPECT))
    return [len(grading.pairs), *decided]
