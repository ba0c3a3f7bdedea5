from labeling.training.models import Audit
from mastering.projects.models import Project
from mastering.projects.versions import State, Subject, last_to


@Subject
def newest_audit(project: Project) -> State:
    audits = Audit.objects.filter(project=project).order_by("pk")
    by = last_to(project, "audit started", "audit cancelled")
    return State({"the newest audit": audits.values_list("pk", "is_cancelled").last()}, by)
