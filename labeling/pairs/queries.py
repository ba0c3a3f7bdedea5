from django.db.models import Max, QuerySet

from labeling.pairs.models import Answer, Label, pair_fields
from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.reading.labels import LABEL_COLUMNS, PAIR_COLUMNS
from mastering.projects.downloads import Export, Rows
from mastering.projects.models import Member, Project


def answers(project: Project) -> QuerySet[Answer]:
    return Answer.objects.filter(project=project, in_force=True).order_by("pk")


def unverified_answers(project: Project) -> QuerySet[Answer]:
    return answers(project).filter(settled_by=None)


def pairs_to_verify(project: Project) -> int:
    return unverified_answers(project).order_by(*PAIR_COLUMNS).distinct(*PAIR_COLUMNS).count()


def labels(project: Project) -> QuerySet[Label]:
    """Those in force. A pair verified as unsure is settled, but has no label."""
    in_force = Label.objects.filter(project=project, in_force=True)
    return in_force.exclude(verdict=Verdict.UNSURE).order_by("pk")


def label_on(project: Project, pair: RefPair) -> Label | None:
    return Label.objects.filter(project=project, in_force=True, **pair_fields(pair)).first()


def last_label_id(project: Project) -> int:
    last: int = Label.objects.filter(project=project).aggregate(last=Max("pk", default=0))["last"]
    return last


def labels_since(project: Project, label_id: int) -> int:
    return Label.objects.filter(project=project, pk__gt=label_id).count()


def verified_verdicts(project: Project) -> dict[RefPair, Verdict]:
    return {label.pair: Verdict(label.verdict) for label in labels(project)}


def latest_verdicts(project: Project) -> dict[RefPair, Verdict]:
    """For every answered pair: what a verifier said, or else the latest answer."""
    settled = Label.objects.filter(project=project, in_force=True)
    rows: list[Answer | Label] = [*unverified_answers(project), *settled]
    return {row.pair: Verdict(row.verdict) for row in rows}


def verifies_own_answers(member: Member) -> bool:
    """Someone who works alone has nobody else to verify them."""
    return member.is_verifier and member.project.members.count() == 1


LABELS_EXPORT = Export(
    "labels.csv",
    "The verified labels in force.",
    lambda project: Rows(LABEL_COLUMNS, list(labels(project).values_list(*LABEL_COLUMNS))),
)
