"""Gives stored answers and skips what undoing them now takes: a step, and their closed question."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q

ABOUT = ("project_id", "left_source", "left_id", "right_source", "right_id")


def about(row: Any) -> dict[str, Any]:
    return {name: getattr(row, name) for name in ABOUT}


def name_who_returned(apps: Any, editor: Any) -> None:
    answers = apps.get_model("pairs", "Answer").objects
    for entry in apps.get_model("projects", "AuditEntry").objects.filter(action="answers returned"):
        answers.filter(pk__in=entry.details["answers"]).update(returned_by=entry.user_id)


def end_skips_of_answered_pairs(apps: Any, editor: Any) -> None:
    answered = apps.get_model("pairs", "Answer").objects.filter(
        Q(in_force=True) | Q(returned_by__isnull=False, created_at__gt=OuterRef("created_at")),
        **{name: OuterRef(name) for name in (*ABOUT, "user_id")},
    )
    apps.get_model("pairs", "Skip").objects.filter(Exists(answered)).update(in_force=False)


def add_closed_questions(apps: Any, editor: Any) -> None:
    Question = apps.get_model("pairs", "Question")

    def close(rows: Any, why: Any, for_user: Any) -> None:
        questions = (
            Question(
                **about(x), is_open=False, why=why(x), for_user_id=for_user(x), copy_key=x.copy_key
            )
            for x in rows
        )
        Question.objects.bulk_create(questions, batch_size=2_000, ignore_conflicts=True)

    asked = apps.get_model("pairs", "Answer").objects.exclude(asked_as="").order_by("pk")
    own = Q(asked_as__in=["assigned", "returned"])
    close(asked.filter(own, in_force=True), lambda x: x.asked_as, lambda x: x.user_id)
    close(asked.filter(~own, in_force=True), lambda x: x.asked_as, lambda _: None)
    close(Question.objects.exclude(for_user=None), lambda _: "passed on", lambda _: None)


def facts_around(answer: Any, earlier: Any) -> tuple[list[Any], list[Any]]:
    """A fact is an answer, a skip and a label, of which some are null."""
    before, after = [], [[answer.pk, None, None]]
    if earlier and earlier.ending == "changed":
        before.append([earlier.pk, None, None])
    label = answer.settled_by
    if label and label.user_id == answer.user_id and label.origin == "own answer":
        after.append([answer.pk, None, label.pk])
        if label.created_at >= answer.created_at:
            after.append([None, None, label.pk])
            before += [[None, None, label.replaces_id]] if label.replaces_id else []
    return before, after


def add_steps(apps: Any, editor: Any) -> None:
    Step = apps.get_model("pairs", "Step")
    steps = []
    Step._meta.get_field("created_at").auto_now_add = False

    def add(said: Any, move: str, **more: Any) -> None:
        by = {"user_id": said.user_id, "created_at": said.created_at, "page": "desk"}
        steps.append(Step(**about(said), **by, key=f"{move}{said.pk}", move=move, **more))

    last: dict[object, Any] = {}
    answers = apps.get_model("pairs", "Answer").objects.select_related("settled_by")
    for answer in answers.order_by("pk").iterator():
        whose = (*about(answer).values(), answer.user_id)
        if answer.in_force:
            earlier = last.get(whose)
            before, after = facts_around(answer, earlier)
            move = "change" if earlier and earlier.ending == "changed" else "answer"
            add(answer, move, verdict=answer.verdict, before=before, after=after)
        last[whose] = answer
    for skip in apps.get_model("pairs", "Skip").objects.filter(in_force=True):
        add(skip, "skip", before=[], after=[[None, skip.pk, None]])
    Step.objects.bulk_create(sorted(steps, key=lambda step: step.created_at), batch_size=2_000)


class Migration(migrations.Migration):
    dependencies = [("pairs", "0003_steps_and_closed_questions")]

    operations = [
        migrations.RunPython(each, migrations.RunPython.noop)
        for each in (
            name_who_returned,
            end_skips_of_answered_pairs,
            add_closed_questions,
            add_steps,
        )
    ]
