"""Gives a project's answers and open questions, and tells whether its links are up to date."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2s

import msgspec
from django.db.models import Count, Max, Q, QuerySet
from django.http import Http404

from mastering.engine.linking.links import Question
from mastering.linking.models import LinkAnswer, LinkRun, MasterList
from mastering.projects.models import Project

NO_LIST = "The project has no master list yet. Upload one first."


def answers_of(project: Project) -> QuerySet[LinkAnswer]:
    return LinkAnswer.objects.filter(project=project, in_force=True).order_by("pk")


def answers_mark(project: Project) -> str:
    """Gives a text that changes whenever an answer is given or taken back."""
    totals = LinkAnswer.objects.filter(project=project).aggregate(
        last=Max("pk", default=0), gone=Count("pk", filter=Q(in_force=False))
    )
    return f"{totals['last']}-{totals['gone']}"


def key_of(values: Mapping[str, Sequence[str]]) -> str:
    """Gives a digest in which letter case, spacing and order do not count."""
    plain = {x: sorted(" ".join(y.casefold().split()) for y in values[x]) for x in sorted(values)}
    return blake2s(msgspec.json.encode(plain), digest_size=16).hexdigest()


def run_or_404(project: Project) -> LinkRun:
    if run := LinkRun.current(project):
        return run
    raise Http404("No file has been matched to a list yet.")


def why_stale(run: LinkRun) -> str:
    if run.master_list != MasterList.current(run.project):
        return "The list has changed since the file was matched."
    if run.answers_mark != answers_mark(run.project):
        return "The latest answers are not applied yet."
    return ""


def open_questions(run: LinkRun) -> Iterator[tuple[Question, LinkAnswer | None]]:
    """Gives each with any answer that the list has outgrown. Newer answers close a question."""
    keys = [key_of(each.values) for each in run.questions]
    answered = {each.key: each for each in answers_of(run.project).filter(key__in=keys)}
    last_known = int(run.answers_mark.partition("-")[0])
    for question, key in zip(run.questions, keys, strict=True):
        answer = answered.get(key)
        if answer is None or answer.pk <= last_known:
            yield question, answer
