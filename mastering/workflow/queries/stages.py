"""Tells where a project stands: its stages in order."""

from dataclasses import dataclass, replace
from enum import StrEnum

from django.db.models import Sum

from labeling.clusters.queries import approvals
from labeling.pairs import queries as pairs
from mastering.blocking.models import PairRun
from mastering.blocking.queries import why_pairs_are_stale
from mastering.engine.settings import Method
from mastering.entities.models import Publication
from mastering.entities.queries import current_outputs, needs_pairs
from mastering.entities.queries.clusters import cluster_count
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.overrides import overrides
from mastering.jobs.models import MAKING_CLUSTERS, Kind
from mastering.jobs.queries import active_kinds
from mastering.projects.fingerprints import Fingerprint
from mastering.projects.models import Member, Project, Role
from mastering.sources.models import PreparedRun
from mastering.sources.queries import current_schema, records_fingerprint, sources_of

SUGGESTED_ANSWERS = 100
_LABELS = {
    "Sources": "Files",
    "Attributes": "Columns",
    "Blocking": "Pairs",
    "Label": "Questions",
    "Verify": "Verify answers",
    "Clusters": "Groups",
}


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
    why_stale: str = ""
    fingerprint: Fingerprint | None = None
    """This is the fingerprint of its result, if it has one."""
    is_needed: bool = True

    @property
    def label(self) -> str:
        """Gives what the pages call it. Programs know it by its title."""
        return _LABELS.get(self.title, self.title)


def stages(member: Member) -> list[tuple[Stage, bool]]:
    """Gives each stage, and whether this member may open it."""
    project = member.project
    running, pair_run = active_kinds(project), PairRun.current(project)
    freshness = Freshness.of(project)
    learning = [_pairs(pair_run, running), _labelling(project, pair_run), _verifying(project)]
    if current_outputs(project).matching.method is not Method.LEARNER:
        blocking, *labelling = learning
        learning = [replace(blocking, is_needed=needs_pairs(project))]
        learning += [replace(stage, is_needed=False) for stage in labelling]
    in_order = [
        _sources(project, running),
        _attributes(project),
        _cleaning(project, running),
        *learning,
        _clusters(project, freshness, running),
        _golden(member, freshness),
        _publishing(project, freshness, running),
    ]
    return [(stage, member.has(stage.role)) for stage in in_order]


def next_stage(listed: list[tuple[Stage, bool]]) -> Stage | None:
    return next((x for x, _ in listed if x.is_needed and x.status != Status.DONE), None)


def _sources(project: Project, running: set[str]) -> Stage:
    records = sources_of(project).aggregate(total=Sum("record_count", default=0))["total"]
    return Stage(
        "Sources",
        "sources",
        Role.MANAGER,
        _status(running=bool(running & {Kind.QUERY, Kind.IMPORT, Kind.REFRESH}), done=records > 0),
        _count(records, "record"),
        "Upload files or run a query, and check how they are read.",
    )


def _attributes(project: Project) -> Stage:
    count = len(current_schema(project).attributes)
    return Stage(
        "Attributes",
        "columns",
        Role.MANAGER,
        _status(done=count > 0),
        _count(count, "column"),
        "Check which columns are compared, and what each holds.",
    )


def _cleaning(project: Project, running: set[str]) -> Stage:
    run = PreparedRun.current(project)
    stale = run.schema_version.fingerprint.why_not(records_fingerprint(project)) if run else ""
    return Stage(
        "Cleaning",
        "cleaning",
        Role.MANAGER,
        _status(running=Kind.CLEANING in running, done=run is not None, stale=stale),
        _count(run.ignored_count if run else 0, "bad value"),
        "See how values are cleaned, and which count as missing.",
        stale,
        run.schema_version.fingerprint if run else None,
    )


def _pairs(run: PairRun | None, running: set[str]) -> Stage:
    stale = why_pairs_are_stale(run)
    return Stage(
        "Blocking",
        "blocking",
        Role.MANAGER,
        _status(
            running=bool(running & {Kind.SUGGESTION, Kind.ESTIMATE, Kind.PAIR_RUN})
            or (Kind.RESOLUTION in running and (run is None or bool(stale))),
            done=run is not None,
            stale=stale,
        ),
        _count(run.pair_count if run else 0, "pair"),
        "Choose which pairs of records are worth comparing, and generate them.",
        stale,
        run.fingerprint if run else None,
    )


def _labelling(project: Project, run: PairRun | None) -> Stage:
    answers = pairs.answers(project).count()
    decided = max(answers, pairs.labels(project).count())  # labels may have been imported
    lacks_a_match = pairs.lacks_a_match(project)
    is_enough = decided >= SUGGESTED_ANSWERS and not lacks_a_match
    advice = "The page says when more answers would change little."
    if lacks_a_match:
        advice = "None is a match yet, so look for some among the likeliest pairs."
    return Stage(
        "Label",
        "desk",
        Role.CURATOR,
        _status(done=run is not None and (is_enough or decided >= run.pair_count)),
        _count(answers, "answer"),
        f"Say whether two records are the same. {advice}",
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


def _clusters(project: Project, freshness: Freshness | None, running: set[str]) -> Stage:
    run, stale = (freshness.run, freshness.why_stale) if freshness else (None, "")
    count = cluster_count(run) if run else 0
    summary = "1 entity" if count == 1 else f"{count:,} entities"
    if approved := approvals(project).count():
        summary += f", {approved:,} approved"
    return Stage(
        "Clusters",
        "clusters",
        Role.VERIFIER,
        _status(running=bool(running & MAKING_CLUSTERS), done=run is not None, stale=stale),
        summary,
        "Group the records, and check the doubtful groups.",
        stale,
        freshness.clusters if freshness else None,
    )


def _golden(member: Member, freshness: Freshness | None) -> Stage:
    """Describes the golden stage. The rules are a manager's, and the overrides a verifier's."""
    project, stale = member.project, freshness.why_stale if freshness else ""
    rules = current_outputs(project).survivorship
    summary = _count(len(rules.base_rules) + len(rules.column_rules), "rule")
    if overridden := overrides(project).count():
        summary += f", {_count(overridden, 'override')}"
    return Stage(
        "Golden records",
        "golden" if member.is_manager else "overrides",
        Role.VERIFIER,
        _status(done=freshness is not None, stale=stale),
        summary,
        "Choose which values stand for each entity.",
        stale,
        freshness.golden if freshness else None,
    )


def _publishing(project: Project, freshness: Freshness | None, running: set[str]) -> Stage:
    current = Publication.current(project)
    stale = freshness.why_behind(current) if freshness else ""
    return Stage(
        "Publish",
        "publications",
        Role.MANAGER,
        _status(running=Kind.PUBLICATION in running, done=current is not None, stale=stale),
        f"Publication {current.number}" if current else "Not published",
        "Freeze the results for other systems.",
        stale,
        current.fingerprint if current else None,
    )


def _status(*, done: bool, running: bool = False, stale: str = "") -> Status:
    if running:
        return Status.RUNNING
    if stale:
        return Status.STALE
    return Status.DONE if done else Status.TO_DO


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
