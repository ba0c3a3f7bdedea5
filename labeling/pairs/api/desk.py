from labeling.pairs import shown
from labeling.pairs.inputs import CommentedPair, NewAnswer
from labeling.pairs.life import Move
from labeling.pairs.services import answers
from labeling.pairs.services.questions import lease_questions
from labeling.pairs.services.steps import retrace_answer
from mastering.engine.core.decisions import Verdict
from mastering.engine.learning.explanations import Explanation
from mastering.entities.queries.scores import explanation
from mastering.projects.models import Role
from mastering.projects.routes import ProjectRoute
from mastering.projects.shapes import Created, Output
from mastering.projects.shapes.common import Pair, PairOut, PairQuery, sides
from mastering.sources.queries.records import RecordValues


class QuestionOut(Output):
    left: RecordValues
    right: RecordValues
    note: str


class OpinionOut(Output):
    explanation: Explanation | None


class AnswerOut(PairOut):
    verdict: Verdict
    verified: bool


class _DeskRoute(ProjectRoute):
    writes_need = Role.CURATOR
    takes_version = True


class NextQuestion(_DeskRoute):
    def post(self) -> QuestionOut | None:
        for question, (left, right) in lease_questions(self.member):
            self.give_version(shown.as_asked([left, right], question).version)
            return QuestionOut(left=left, right=right, note=question.note)
        return None


class Opinion(ProjectRoute):
    def get(self, query: PairQuery) -> OpinionOut:
        return OpinionOut(explanation=explanation(self.project, query.pair))


class Labels(_DeskRoute):
    def post(self, body: NewAnswer) -> Created[AnswerOut]:
        verified, version = answers.answer_pair(
            self.member, body.pair, body.verdict, body.verified, body.comment or None, self.seen
        )
        self.give_version(version)
        return AnswerOut(**sides(body.pair), verdict=body.verdict, verified=verified)


class Skips(_DeskRoute):
    def post(self, body: CommentedPair) -> None:
        answers.skip_pair(self.member, body.pair, body.comment, self.seen)


class Undo(_DeskRoute):
    move = Move.UNDO

    def post(self, body: Pair) -> None:
        retrace_answer(self.member, self.move, body.pair, self.seen)


class Redo(Undo):
    move = Move.REDO
