from labeling.pairs.queries import team_of
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to


@Subject
def saved_team(project: Project) -> State:
    team = team_of(project)
    parts = {f"the {name}": getattr(team, name) for name in ("guidelines", "overlap", "opinions")}
    return State(parts, last_to(project, "team settings changed"))
