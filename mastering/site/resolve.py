"""`samewise resolve`: the whole pipeline, from files to files, with no server and no database."""

import sys
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import quoted
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress
from mastering.engine.graded.rules import Category
from mastering.engine.graded.tables import graded_pairs
from mastering.engine.graded_matching import finished, match_by_grades
from mastering.engine.identity.entity_ids import GROUP, assign_ids, highest_number_among
from mastering.engine.matching import Data, Matches, match_by_learning, match_by_rules
from mastering.engine.merge_list.agreement import pattern_report
from mastering.engine.merge_list.listing import Evidence, merge_list
from mastering.engine.merge_list.related import Related
from mastering.engine.preparing.prepare import Prepared, prepare
from mastering.engine.reading.sources import Reading, set_aside_rows
from mastering.engine.results import Entities, ignored_table, prepared_table
from mastering.engine.settings import Method
from mastering.engine.writing import Rows, csv_pieces
from mastering.site.resolve_inputs import Inputs


def resolve(
    inputs: Inputs, out: Path, no_golden: bool, write_prepared: bool, write_merge_list: bool
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    _report(inputs.readings, out / "set-aside.csv")
    for note in inputs.notes:
        _say(note)
    originals, settings, progress = inputs.originals, inputs.settings, _StagePrinter()
    prepared = prepare(originals, progress)
    _report_cleaning(prepared, out, write_prepared)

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
    tables = {"clusters.csv": entities.clusters_table()}
    if not no_golden:
        tables["golden.csv"] = entities.golden_table()
    if write_merge_list:
        progress("Making the merge list", 0)
        tables |= _merge_tables(entities, matches, inputs)
    for name, table in tables.items():
        _write_table(table, out / name)
    _report_grades(data, matches, inputs, out / "graded-pairs.csv")

    for lost in clustering.overruled:
        names = " and ".join(
            quoted(" ".join(originals.ref(row))) for row in (lost.left, lost.right)
        )
        _say(f"The {lost.decision} of {names} lost to {lost.by}.")
    _say(f"Records: {len(originals):,}. Entities: {len(ids):,}. Written to {out}")


def _match(data: Data, inputs: Inputs, progress: Progress) -> Matches:
    settings, seed, decisions = inputs.settings, inputs.settings.seed, inputs.decisions
    matching = settings.matching

    def blocking() -> tuple[RecordIndex, BlockingModel]:
        index = RecordIndex(data.prepared)
        if settings.blocking:
            return index, settings.blocking
        return index, pipeline.suggest_blocking(index, Pairs.union([]), seed, progress)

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
    _say(f"Records to drop: {len(rows):,}. Left off the list as related: {len(suppressed):,}.")
    return {"merge-list.csv": rows, "suppressed.csv": suppressed, "match-patterns.csv": report}


def _report_grades(data: Data, matches: Matches, inputs: Inputs, path: Path) -> None:
    matching = inputs.settings.matching
    if matches.graded is None or matching.graded is None:
        path.unlink(missing_ok=True)
        return
    _write(graded_pairs(data.originals, matches.graded.gradings), path)
    gradings = {each.level.name: each for each in matches.graded.gradings}
    for level in matching.graded.levels:
        if (grading := gradings.get(level.name)) is not None:
            passes, suspects = (grading.decided(x).sum() for x in (Category.PASS, Category.SUSPECT))
            counts = f"{len(grading.pairs):,} pairs, {passes:,} pass, {suspects:,} suspect"
            _say(f"Level {quoted(level.name)}: {counts}.")
        elif matching.method is Method.GRADED:
            _say(f"Level {quoted(level.name)} is left out: these attributes fit no pass pattern.")


def _report_cleaning(prepared: Prepared, out: Path, write_prepared: bool) -> None:
    for doubt in prepared.date_doubts:
        _say(f"{doubt} See --date-order.")
    if len(prepared.ignored):
        where = "ignored-values.csv" if write_prepared else "--prepared"
        _say(f"Bad values that count as missing: {len(prepared.ignored):,}. See {where}.")
    if write_prepared:
        _write_table(prepared_table(prepared.records), out / "prepared.csv")
        _write_table(ignored_table(prepared), out / "ignored-values.csv")


def _report(readings: dict[str, Reading], path: Path) -> None:
    """Say what was skipped or decided, and write the rows that were set aside to `path`."""
    for name, reading in readings.items():
        for note in reading.notes:
            _say(f"{name}: {note}")
    sources = [name for name, reading in readings.items() for _ in reading.set_aside]
    if not sources:
        path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        return
    headers = {tuple(reading.header) for reading in readings.values() if reading.set_aside}
    header, rows = set_aside_rows(
        [row for reading in readings.values() for row in reading.set_aside],
        headers.pop() if len(headers) == 1 else (),
    )
    named = ([source, *row] for source, row in zip(sources, rows, strict=True))
    _write(Rows.of_lists(["source", *header], named), path)
    _say(f"Rows set aside: {len(rows):,}. Written to {path}")


def _write_table(table: pa.Table, path: Path) -> None:
    _write(Rows.of_table(table), path)


def _write(rows: Rows, path: Path) -> None:
    """Under another name first, so that a failed run leaves no half-written file."""
    draft = path.with_suffix(".partial")
    with draft.open("wb") as file:
        file.writelines(csv_pieces(rows))
    draft.replace(path)


def _say(line: str) -> None:
    print(line, file=sys.stderr)


class _StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            _say(f"{stage}…")
