"""The merge list of the current clusters.

It is made when first asked for, and kept in the run's folder until anything that it rests on
changes. So it follows edits, labels and settings at once.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from labeling.clusters.queries import decisions_of
from mastering.blocking.store import load_scores
from mastering.engine.backends.dataset import in_memory
from mastering.engine.clustering.related import Related
from mastering.engine.core.values import codes_of
from mastering.engine.merge_list.listing import Evidence, MergeList, merge_list
from mastering.engine.merge_list.stage import match_patterns
from mastering.engine.settings import Method, Outputs
from mastering.engine.survivorship.picking import Picker
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, check_on_values, current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.relationships import related_pairs
from mastering.entities.store import load_links
from mastering.projects.fingerprints import digest
from mastering.projects.sql import query
from mastering.sources.queries.related import with_related_totals

_STATES_KEPT = 2  # the one before, for pages and downloads that are still reading it


@dataclass(frozen=True)
class Listed:
    """A stored table. A paginator reads only the slice that it shows."""

    path: Path
    containing: str = ""
    """An entity's or a record's id."""
    where: str = "true"
    """SQL of our own."""

    def table(self) -> pa.Table:
        return pq.ParquetFile(self.path).read()

    @cached_property
    def columns(self) -> list[str]:
        names: list[str] = pq.read_schema(self.path).names
        return names

    def __len__(self) -> int:
        return int(self._query("SELECT count(*)")[0][0])

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        start = part.start or 0
        rows = self._query("", f"LIMIT {part.stop - start:d} OFFSET {start:d}")
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def reasons(self) -> list[tuple[str, int]]:
        return self._query("SELECT reason, count(*)", "GROUP BY 1 ORDER BY 2 DESC, 1")

    def _query(self, select: str, ending: str = "") -> list[Any]:
        if not self.containing:
            return query(f"{select} FROM file WHERE {self.where} {ending}", file=self.path)
        ids = ", ".join(each for each in self.columns if each.endswith("id"))
        sql = f"{select} FROM file WHERE {self.where} AND ? IN ({ids}) {ending}"
        return query(sql, [self.containing], file=self.path)


def report_of(run: ClusterRun, only_likely: bool = False) -> Listed:
    files = run.records_as_named_now
    path = run.folder / f"match-patterns-{digest(files.new_names)}.parquet"
    if not path.exists():
        records = in_memory(files.cleaned())
        _store(match_patterns(records, records.backend.distribute([load_scores(run)])), path)
    return Listed(path, where="posterior >= 0.5" if only_likely else "true")


def check_criteria(run: ClusterRun) -> None:
    """One that no record can meet would leave the choice to the next, and nobody would know."""
    rules = current_outputs(run.project).merge_list
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(merge_list=rules))


def merge_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[0], containing)


def suppressed_rows(run: ClusterRun, containing: str = "") -> Listed:
    return Listed(_stored(run)[1], containing)


def _stored(run: ClusterRun) -> list[Path]:
    key = Freshness(run).results
    paths = [run.folder / f"merging-{key}-{name}.parquet" for name in ("rows", "suppressed")]
    if not all(path.exists() for path in paths):
        tables = _made(run)[: len(paths)]
        older = sorted(run.folder.glob("merging-*"), key=_age)
        for path in older[: -(_STATES_KEPT - 1) * len(paths)]:
            path.unlink(missing_ok=True)
        for table, path in zip(tables, paths, strict=True):
            _store(table, path)
    return paths


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # another request has just removed it
        return 0


def _made(run: ClusterRun) -> MergeList:
    project, files = run.project, run.records_as_named_now
    originals, prepared = files.originals(), files.prepared()
    rules, records = current_outputs(project).merge_list, prepared.records
    check_criteria(run)
    equality_rules = run.schema_version.renaming()(run.matching).rules
    links = dict(zip(equality_rules, load_links(run), strict=True))
    grading = load_gradings(run)[-1] if run.matching.method is Method.GRADED else None
    entity_of = Clusters(run).every_id()
    return merge_list(
        Picker(with_related_totals(project, originals), prepared, codes_of(entity_of)),
        entity_of,
        rules,
        Related.among(originals, rules.household, related_pairs(project)),
        decisions_of(project).within(records).among(records),
        Evidence(*load_scores(run), run.threshold, links, grading, report_of(run).table()),
    )


def _store(table: pa.Table, path: Path) -> None:
    """Under another name first, since two requests may make it at once."""
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        pq.write_table(table, file, row_group_size=50_000)
    Path(file.name).replace(path)
