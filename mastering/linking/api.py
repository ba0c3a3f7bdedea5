from datetime import datetime

from django.http import Http404

from mastering.jobs.api import StartedJob, job_out
from mastering.jobs.results import LinkCounts, MatchedColumn
from mastering.linking import inputs, queries
from mastering.linking.models import LinkAnswer, MasterList
from mastering.linking.services import answers, matching
from mastering.linking.subjects import link_settings
from mastering.projects.models import Role
from mastering.projects.routes import ProjectRoute
from mastering.projects.shapes import Created, Output, Page


class ListOut(Output):
    name: str
    id_column: str
    rows: int
    notes: list[str]


class LinksOut(Output):
    """It has no `counts` until a column is paired. `stale` says why it is not up to date."""

    file_name: str
    precision: float
    columns: list[MatchedColumn]
    counts: LinkCounts | None
    lost_answers: int
    notes: list[str]
    stale: str


class LinkCandidateOut(Output):
    id: str
    score: float
    columns: dict[str, str | None]


class LinkQuestionOut(Output):
    """An answer settles so many `rows` of the file. It sends back `values` and `replaces`."""

    values: dict[str, list[str]]
    rows: int
    candidates: list[LinkCandidateOut]
    replaces: int | None


class LinkAnswerOut(Output):
    id: int
    values: dict[str, list[str]]
    match_id: str | None
    rejected: list[str]
    username: str
    created_at: datetime


def _answer(answer: LinkAnswer) -> LinkAnswerOut:
    return LinkAnswerOut.of(answer, username=answer.user.username)


class List(ProjectRoute):
    def get(self) -> ListOut:
        if listed := MasterList.current(self.project):
            return ListOut.of(listed, rows=listed.row_count)
        raise Http404(queries.NO_LIST)

    def post(self, body: inputs.NewList) -> StartedJob:
        return job_out(matching.start_list(self.member, body))


class File(ProjectRoute):
    def post(self, body: inputs.NewFile) -> StartedJob:
        return job_out(matching.start_file(self.member, body))


class Links(ProjectRoute):
    subject = link_settings

    def get(self) -> LinksOut:
        run = queries.run_or_404(self.project)
        return LinksOut.of(run, stale=queries.why_stale(run))

    def post(self, body: inputs.LinkSettings) -> StartedJob:
        """Matches the file again."""
        return job_out(matching.start_with(self.member, body))


class Questions(ProjectRoute):
    def get(self) -> Page[LinkQuestionOut]:
        """Lists first those whose answers should correct the most rows."""
        found = [
            LinkQuestionOut.of(
                question,
                candidates=[*map(LinkCandidateOut.of, question.candidates)],
                replaces=answer.pk if answer else None,
            )
            for question, answer in queries.open_questions(queries.run_or_404(self.project))
        ]
        return self.paged(found)


class Answers(ProjectRoute):
    writes_need = Role.CURATOR

    def get(self) -> Page[LinkAnswerOut]:
        return self.paged(queries.answers_of(self.project).select_related("user"), _answer)

    def post(self, body: inputs.NewLinkAnswer) -> Created[LinkAnswerOut]:
        return _answer(answers.give_answer(self.member, body))


class AnswerDetail(ProjectRoute):
    writes_need = Role.CURATOR

    def delete(self, answer_id: int) -> None:
        """Taking back another person's answer takes a verifier."""
        answers.take_back(self.member, answer_id)
