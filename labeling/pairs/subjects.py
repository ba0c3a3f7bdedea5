from labeling.pairs.models import LabelImport
from labeling.pairs.queries import team_of
from labeling.pairs.services.imports import Plan, plan_of
from mastering.entities.queries.scores import scored_run
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to


@Subject
def saved_team(project: Project) -> State:
    team = team_of(project)
    parts = {f"the {name}": getattr(team, name) for name in ("guidelines", "overlap", "opinions")}
    return State(parts, last_to(project, "team settings changed"))


@Subject
def listed_pairs(project: Project) -> State:
    run = scored_run(project)
    return State({"the pairs and their scores": run and (type(run).__name__, run.pk)})


@Subject
def planned_import(project: Project, import_id: int) -> State:
    waiting = LabelImport.objects.filter(project=project, pk=import_id).first()
    plan = plan_of(waiting) if waiting else Plan()
    conflicts = [label.pk for label, _ in plan.conflicts]
    return State({"the new labels": [*plan.new], "the labels in conflict": conflicts})
