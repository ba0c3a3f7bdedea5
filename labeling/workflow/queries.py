"""Where a project stands: its stages in order, and what there is to download."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Sum

from labeling.clusters.queries import approvals
from labeling.pairs import queries as pairs
from mastering.blocking.models import PairRun
from mastering.blocking.queries import PAIRS_EXPORT
from mastering.entities.models import ClusterRun
from mastering.entities.queries import CLUSTERS_EXPORT, GOLDEN_EXPORT
from mastering.jobs.models import Kind
from mastering.jobs.queries import active_kinds
from mastering.projects.models import Member, Project, Role
from mastering.sources.models import PreparedRun
from mastering.sources.queries import current_schema, sources_of
from mastering.sources.queries.cleaning import IGNORED_EXPORT, PREPARED_EXPORT

EXPORTS = (
    CLUSTERS_EXPORT,
    GOLDEN_EXPORT,
    PAIRS_EXPORT,
    pairs.LABELS_EXPORT,
    PREPARED_EXPORT,
    IGNORED_EXPORT,
)
SUGGESTED_ANSWERS = 100


class Status(StrEnum):
    TO_DO = "to do"
    RUNNING = "running"
    STALE = "stale"
    DONE = "done"


@dataclass(frozen=True)
class Stage:
    title: str
    page: str
    role: Role
    status: Status
    summary: str
    purpose: str


def stages(member: Member) -> list[tuple[Stage, bool]]:
    """Each stage, and whether this member may open it."""
    project = member.project
    running, pair_run = active_kinds(project), PairRun.current(project)
    in_order = [
        _sources(project, running),
        _attributes(project),
        _cleaning(project, running),
        _pairs(pair_run, running),
        _labelling(project, pair_run),
        _verifying(project),
        _clusters(project, pair_run, running),
    ]
    return [(stage, member.has(stage.role)) for stage in in_order]


def _sources(project: Project, running: set[str]) -> Stage:
    records = sources_of(project).aggregate(total=Sum("record_count", default=0))["total"]
    return Stage(
        "Sources",
        "sources",
        Role.MANAGER,
        _status(running=bool(running & {Kind.QUERY, Kind.IMPORT}), done=records > 0),
        _count(records, "record"),
        "Upload files or run a query, and check how they are read.",
    )


def _attributes(project: Project) -> Stage:
    count = len(current_schema(project).attributes)
    return Stage(
        "Attributes",
        "attributes",
        Role.MANAGER,
        _status(done=count > 0),
        _count(count, "attribute"),
        "Check which columns hold the same thing, and what it is.",
    )


def _cleaning(project: Project, running: set[str]) -> Stage:
    run = PreparedRun.current(project)
    return Stage(
        "Cleaning",
        "cleaning",
        Role.MANAGER,
        _status(
            running=Kind.CLEANING in running,
            done=run is not None,
            stale=run is not None and run.schema_version.is_superseded,
        ),
        _count(run.ignored_count if run else 0, "bad value"),
        "See how values are prepared, and which count as missing.",
    )


def _pairs(run: PairRun | None, running: set[str]) -> Stage:
    return Stage(
        "Blocking",
        "blocking",
        Role.MANAGER,
        _status(
            running=bool(running & {Kind.SUGGESTION, Kind.ESTIMATE, Kind.PAIR_RUN}),
            done=run is not None,
            stale=run is not None and run.is_stale,
        ),
        _count(run.pair_count if run else 0, "pair"),
        "Choose which pairs of records are worth comparing, and generate them.",
    )


def _labelling(project: Project, run: PairRun | None) -> Stage:
    answers = pairs.answers(project).count()
    return Stage(
        "Label",
        "desk",
        Role.CURATOR,
        _status(done=run is not None and answers >= min(SUGGESTED_ANSWERS, run.pair_count)),
        _count(answers, "answer"),
        f"Say whether two records are the same. About {SUGGESTED_ANSWERS} answers go a long way.",
    )


def _verifying(project: Project) -> Stage:
    waiting, labels = pairs.pairs_to_verify(project), pairs.labels(project).count()
    return Stage(
        "Verify",
        "verification-queue",
        Role.VERIFIER,
        _status(done=labels > 0 and not waiting),
        f"{waiting:,} waiting" if waiting else _count(labels, "label"),
        "Check the answers. Only verified ones train the model.",
    )


def _clusters(project: Project, pair_run: PairRun | None, running: set[str]) -> Stage:
    run = ClusterRun.current(project)
    summary = _count(run.cluster_count if run else 0, "cluster")
    if approved := approvals(project).count():
        summary += f", {approved:,} approved"
    return Stage(
        "Clusters",
        "clusters",
        Role.VERIFIER,
        _status(
            running=Kind.CLUSTER_RUN in running,
            done=run is not None,
            stale=run is not None
            and (
                run.pair_run != pair_run
                or run.pair_run.has_newer_data
                or pairs.labels_since(project, run.last_label) > 0
            ),
        ),
        summary,
        "Train on the labels, group the records, and approve the groups.",
    )


def _status(*, done: bool, running: bool = False, stale: bool = False) -> Status:
    if running:
        return Status.RUNNING
    if stale:
        return Status.STALE
    return Status.DONE if done else Status.TO_DO


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
