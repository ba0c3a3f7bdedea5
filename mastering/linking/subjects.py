from mastering.linking.models import LinkRun
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject


@Subject
def link_settings(project: Project) -> State:
    if run := LinkRun.current(project):
        return State({"the precision": run.precision, "the pairing of columns": run.columns})
    return State({"the file": None})
