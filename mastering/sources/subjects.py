from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, parts_of
from mastering.sources.queries import current_schema, current_version


@Subject
def saved_schema(project: Project) -> State:
    version = current_version(project)
    return State(parts_of(current_schema(project)), version.created_by if version else None)
