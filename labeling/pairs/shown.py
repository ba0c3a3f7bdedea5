"""Says what a person is shown of a pair.

A move is refused unless it carries the version of that.
"""

from collections.abc import Collection, Sequence

from labeling.pairs import life
from labeling.pairs.models import Answer, Label, Question, Why
from labeling.pairs.standing import Standing
from mastering.projects.versions import State
from mastering.sources.queries.records import RecordValues

_Records = Sequence[RecordValues]


def of_records(records: _Records) -> State:
    return State({"the records": [[*each.values.values()] for each in records]})


def to_verifier(records: _Records, answers: Collection[Answer], label: Label | None) -> State:
    said = sorted((each.pk, each.settled_by_id) for each in answers)
    parts = {"the answers": said, "the label": label and label.pk}
    return State({**of_records(records).parts, **parts})


def as_asked(records: _Records, question: Question | None, label: Label | None = None) -> State:
    """Gives the state that a question shows.

    A leased question needs no more reading: its holder has not answered or skipped it.
    """
    note = question.note if question and question.why == Why.RETURNED else ""
    return _at_the_desk(records, note, label)


def to_curator(standing: Standing, user: int, *, verifies: bool) -> State:
    """Gives the state that a curator sees.

    Other people's answers are not shown. Nor is the label, unless an answer would replace it.
    """
    label = standing.label if verifies else None
    if said := standing.answer_of(user) or standing.skip_of(user):
        return _at_the_desk(standing.records, (type(said).__name__, said.pk), label)
    return as_asked(standing.records, standing.question_for(user), label)


def to_bystander(standing: Standing, user: int) -> str:
    """Says why a person's move is refused. It tells a curator nobody's verdict but their own."""
    state, answer = standing.state_of(user), standing.answer_of(user)
    others = {each.for_user_id or each.holder for each in standing.questions if each.is_open}
    if standing.label and standing.label.user_id != user:
        return f"{standing.label.user.username} has verified the pair."
    if answer:
        return f"You have answered the pair already: {answer.verdict}."
    if state is not life.State.RETURNED and (standing.answers or others - {None, user}):
        return "Someone else has the pair now, or has answered it."
    return f"The pair is {state}."


def in_words(answers: Collection[Answer], label: Label | None) -> str:
    said = [f"{each.user.username} says {each.verdict}" for each in answers]
    said += [f"{label.user.username} has verified it as {label.verdict}"] if label else []
    return f"Now {', and '.join(said)}." if said else ""


def _at_the_desk(records: _Records, own: object, label: Label | None) -> State:
    parts = {"your answer": own, "the label": label and label.pk}
    return State({**of_records(records).parts, **parts})
