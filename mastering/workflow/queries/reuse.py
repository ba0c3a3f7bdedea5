"""Finds the settings that wait in a project, and what must be asked before they can be used."""

import pyarrow as pa

from mastering.engine.settings.counterparts import Answers, Counterparts, Question
from mastering.engine.settings.file import read_settings
from mastering.engine.settings.samples import SAMPLED_ROWS
from mastering.projects.models import Project
from mastering.sources.models import Source
from mastering.sources.queries import sources_of
from mastering.sources.store import load_table
from mastering.workflow.models import WaitingSettings


def waiting_in(project: Project) -> WaitingSettings | None:
    return WaitingSettings.objects.filter(project=project).first()


def questions_about(project: Project, settings_file: bytes, answers: Answers) -> list[Question]:
    tables = {each.name: _first_rows(each) for each in sources_of(project)}
    return Counterparts(read_settings(settings_file).settings.schema, tables, answers).questions


def _first_rows(source: Source) -> pa.Table:
    keys = source.rows.order_by("key").values_list("key", flat=True)
    return load_table(source, [*keys[:SAMPLED_ROWS]]).values
