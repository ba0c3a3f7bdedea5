"""Has the routes that reuse work: copies of a project, settings files, and which is which."""

from mastering.blocking.services import put_model_aside
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.settings.counterparts import Answers
from mastering.projects.api.projects import ProjectOut, project_out
from mastering.projects.routes import ManagerRoute
from mastering.projects.shapes import Created, Output
from mastering.projects.shapes.common import Confirmation
from mastering.workflow.inputs import NewCopy, SettingsImport, WhichIsWhich
from mastering.workflow.queries.reuse import questions_about, waiting_in
from mastering.workflow.services import settings
from mastering.workflow.subjects import saved_settings


class SettingsQuestionOut(Output):
    """`source` is the one that lacks the column `missing`, or null where `missing` is a source."""

    text: str
    source: str | None
    missing: str
    choices: list[str]
    guess: str | None


class WaitingSettingsOut(Output):
    origin: str
    has_model: bool
    questions: list[SettingsQuestionOut]


class Copies(ManagerRoute):
    changes_archived = True

    def post(self, body: NewCopy) -> Created[ProjectOut]:
        """Makes a project in which these settings wait for sources: see `waiting-settings/`."""
        return project_out(
            settings.copy_project(self.member, body.name, with_model=body.with_model)
        )


class SettingsImports(ManagerRoute):
    subject = saved_settings

    def post(self, body: SettingsImport, query: Confirmation) -> None:
        content = body.file.read(MAX_BYTES + 1)
        settings.import_settings(self.member, content, body.answers, query.confirm)


class Waiting(ManagerRoute):
    subject = saved_settings

    def get(self) -> WaitingSettingsOut | None:
        """Gives the questions. Those about columns follow from the guesses about sources."""
        if (waiting := waiting_in(self.project)) is None:
            return None
        questions = [
            SettingsQuestionOut.of(each, source=each.source or None, guess=each.choice)
            for each in questions_about(self.project, bytes(waiting.settings), Answers())
        ]
        return WaitingSettingsOut.of(waiting, has_model=bool(waiting.model), questions=questions)

    def post(self, body: WhichIsWhich, query: Confirmation) -> None:
        settings.use_waiting(self.member, body.answers, query.confirm)

    def delete(self) -> None:
        settings.discard_waiting(self.member)


class CarriedModelDetail(ManagerRoute):
    def delete(self) -> None:
        """Stops using another project's model, so that later runs learn from this one alone."""
        put_model_aside(self.member)
