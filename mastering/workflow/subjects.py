from mastering.blocking.subjects import saved_blocking
from mastering.entities.subjects import saved_rules
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to
from mastering.sources.subjects import saved_schema


@Subject
def saved_settings(project: Project) -> State:
    """Gives all that a settings file replaces."""
    states = [each.read(project) for each in (saved_schema, saved_blocking, saved_rules)]
    by = last_to(project, "schema changed", "blocking model saved", "rules changed")
    return State({name: part for each in states for name, part in each.parts.items()}, by)
