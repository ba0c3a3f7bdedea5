"""Holds all that is stored about one pair, each person's state, and its open questions.

No move opens or closes a question by itself. It changes the answers, skips and label, and `arrange`
works the questions out from those. So undoing a move cannot lose a question, or ask one twice.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from labeling.pairs.life import Move, State, allows
from labeling.pairs.models import AboutPair, Answer, Label, Question, Skip, Why, pair_fields
from mastering.engine.core.decisions import RefPair
from mastering.projects.models import Project
from mastering.projects.rows import select_each
from mastering.sources.queries.records import RecordValues

_NEAR = "project_id = %(project)s AND left_id = ANY(%(lefts)s) AND right_id = ANY(%(rights)s)"
_OWN_STATES = {Why.ASSIGNED: State.ASSIGNED, Why.RETURNED: State.RETURNED}


class Fact(NamedTuple):
    """Names a row that is in force, or an answer that a label has settled."""

    answer: int | None = None
    skip: int | None = None
    label: int | None = None


@dataclass
class Standing:
    project: Project
    pair: RefPair
    history: list[Answer] = field(default_factory=list)
    """This has every answer, the oldest first."""
    skips: list[Skip] = field(default_factory=list)
    """This includes the skips that are no longer in force."""
    label: Label | None = None
    questions: list[Question] = field(default_factory=list)
    records: Sequence[RecordValues] = ()

    @property
    def answers(self) -> list[Answer]:
        return [each for each in self.history if each.in_force]

    @property
    def waiting(self) -> list[Answer]:
        return [x for x in self.answers if allows(Move.VERIFY, self.state_of(x.user_id))]

    @property
    def facts(self) -> set[Fact]:
        return {
            *(Fact(answer=each.pk) for each in self.answers),
            *(Fact(x.pk, label=x.settled_by_id) for x in self.history if x.settled_by_id),
            *(Fact(skip=each.pk) for each in self.skips if each.in_force),
            *([Fact(label=self.label.pk)] if self.label else []),
        }

    @property
    def copy_key(self) -> int | None:
        rows: list[Question | Answer] = [*self.questions, *self.answers]
        return next((each.copy_key for each in rows if each.copy_key), None)

    def hold(self, row: AboutPair) -> None:
        """Puts a stored row with the others of its kind."""
        match row:
            case Question():
                self.questions.append(row)
            case Answer():
                self.history.append(row)
            case Skip():
                self.skips.append(row)
            case Label():
                self.label = row

    def answer_of(self, user: int) -> Answer | None:
        return next((each for each in self.answers if each.user_id == user), None)

    def skip_of(self, user: int) -> Skip | None:
        return next((each for each in self.skips if each.in_force and each.user_id == user), None)

    def question_for(self, user: int | None) -> Question | None:
        """Gives a user's question, open or closed. None gives the one for anyone."""
        return next((each for each in self.questions if each.for_user_id == user), None)

    def open_to(self, user: int) -> Question | None:
        """Gives a user's own open question, or else anyone's that nobody else holds."""
        for question in (self.question_for(user), self.question_for(None)):
            if question and question.is_open and question.holder in (None, user):
                return question
        return None

    def state_of(self, user: int) -> State:
        if answer := self.answer_of(user):
            return State.VERIFIED if answer.settled_by_id else State.ANSWERED
        if self.skip_of(user):
            return State.SKIPPED
        question = self.open_to(user)
        if question and user in (question.for_user_id, question.holder):
            return _OWN_STATES.get(Why(question.why), State.ASKED)
        return State.UNASKED

    def add_question(self, why: Why, user: int | None = None) -> Question:
        """Adds a question, or gives the one that is there already.

        `arrange` then opens it, if it should be.
        """
        if not (question := self.question_for(user)):
            about = pair_fields(self.pair)
            question = Question(project=self.project, why=why, for_user_id=user, **about)
            self.questions.append(question)
        return question

    def arrange(self, opinions: int, members: Collection[int]) -> None:
        """Opens the pair to anyone while fewer than `opinions` have answered it or owe one."""
        anyones = self.add_question(Why.PASSED_ON)
        self.questions = [x for x in self.questions if x is anyones or x.for_user_id in members]
        own = [each for each in self.questions if each is not anyones]
        for question in own:
            self._arrange_own(question)
        taken = len(self.answers) + sum(each.is_open for each in own)
        anyones.is_open = self.label is None and taken < opinions
        if anyones.is_open:
            self._arrange_anyones(anyones)
        done = {x.user_id for x in self.answers} | {x.user_id for x in self.skips if x.in_force}
        busy = done | {each.for_user_id for each in own}
        for question in self.questions:
            if not question.is_open or (question is anyones and question.leased_to_id in busy):
                question.leased_to = question.leased_at = question.leased_until = None

    def _arrange_own(self, question: Question) -> None:
        user = question.for_user_id
        assert user
        returned = [x for x in self.history if x.user_id == user and x.returned_by_id]
        # What a manager has assigned is asked in spite of a label: it may be a test of the curator.
        is_needed = self.label is None or question.why == Why.ASSIGNED
        if returned and (self.label is None or self.label.created_at < returned[-1].created_at):
            question.why, is_needed = Why.RETURNED, True
            question.note = f"Your answer, {returned[-1].verdict}, was {returned[-1].ending}"
        elif question.why == Why.RETURNED and not returned:
            question.why, question.note = Why.TAKEN_BACK, ""
        question.is_open = is_needed and not (self.answer_of(user) or self.skip_of(user))

    def _arrange_anyones(self, question: Question) -> None:
        """Arranges the question for anyone.

        Once someone has had it, the learner may no longer put another in its place.
        """
        if self.answers and question.why != Why.AUDIT:
            question.why, question.rank = Why.SECOND_OPINION, Question.FIRST
        elif question.why in (Why.LEARNER, Why.SECOND_OPINION) and (
            self.history or self.skips or len(self.questions) > 1
        ):
            question.why = Why.PASSED_ON


def standings(
    project: Project, pairs: Collection[RefPair], *, locked: bool = False
) -> dict[RefPair, Standing]:
    """Reads all that is stored about some pairs.

    A lease takes no lock on the project, so a writer has the questions `locked` against it.
    """
    found = {pair: Standing(project, pair) for pair in pairs}
    wanted = {
        "project": project.pk,
        "lefts": [*{each.left.id for each in pairs}],
        "rights": [*{each.right.id for each in pairs}],
    }
    conditions: dict[type[AboutPair], str] = {
        Question: f"{_NEAR} ORDER BY id {'FOR UPDATE' if locked else ''}",
        Answer: f"{_NEAR} ORDER BY id",
        Skip: f"{_NEAR} ORDER BY id",
        Label: f"{_NEAR} AND in_force",
    }
    for row in select_each(conditions, wanted):
        if standing := found.get(row.pair):
            standing.hold(row)
    return found
