from mastering.blocking.queries import current_blocking
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject


@Subject
def saved_blocking(project: Project) -> State:
    version = current_blocking(project)
    return State(
        {"the clauses": version and version.model}, version.created_by if version else None
    )
