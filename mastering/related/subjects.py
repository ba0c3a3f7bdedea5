from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to
from mastering.sources.queries.related import related_tables


@Subject
def attached_tables(project: Project) -> State:
    parts = {f"the table {each.name}": each.fingerprint for each in related_tables(project)}
    return State(parts, last_to(project, "related table changed", "related table removed"))
