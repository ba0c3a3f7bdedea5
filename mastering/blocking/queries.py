from django.http import Http404

from mastering.blocking.models import BlockingVersion, Estimate, PairRun
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.engine.core.records import RecordRef
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.projects.downloads import Export, Rows
from mastering.projects.models import Project

PAIRS_FILE = "pairs.parquet"


def current_blocking(project: Project) -> BlockingVersion | None:
    return BlockingVersion.objects.filter(project=project).order_by("pk").last()


def required_blocking(project: Project) -> BlockingVersion:
    version = current_blocking(project)
    if version is None:
        raise InputError("The project has no blocking model yet. Have one suggested first.")
    return version


def latest_estimate(project: Project) -> Estimate | None:
    return Estimate.objects.filter(project=project).order_by("pk").last()


def most_uncertain_pairs(run: PairRun, count: int) -> list[RefPair]:
    """By the scores that needed no labels."""
    columns = ", ".join(PAIR_COLUMNS)
    sql = f"SELECT {columns} FROM file ORDER BY abs(score - 0.5), {columns} LIMIT ?"
    rows = run.query(PAIRS_FILE, sql, [count])
    return [RefPair.of(RecordRef(*row[:2]), RecordRef(*row[2:])) for row in rows]


def _pair_rows(project: Project) -> Rows:
    run = PairRun.current(project)
    if run is None:
        raise Http404("There are no pairs yet. Generate them first.")
    return Rows.from_parquet(run.folder / PAIRS_FILE, PAIR_COLUMNS)


PAIRS_EXPORT = Export("pairs.csv", "The pairs that the blocking model found.", _pair_rows)
