from typing import Any

from mastering.jobs.models import Job, Kind, State
from mastering.jobs.queries import job_or_404
from mastering.jobs.services import cancel_job
from mastering.projects.routes import ProjectRoute, Route
from mastering.projects.shapes import Accepted, Output, Page


class JobOut(Output):
    """Its `kind` says which `result` it has, once it has succeeded."""

    id: int
    state: State
    error: str | None
    result: Any
    question: Any
    project: int
    kind: Kind
    stage: str
    progress: float


StartedJob = Accepted[JobOut]


def job_out(job: Job) -> JobOut:
    return JobOut.of(job, error=job.error or None, project=job.project_id)


class Jobs(ProjectRoute):
    def get(self) -> Page[JobOut]:
        return self.paged(Job.objects.filter(project=self.project).order_by("-pk"), job_out)


class JobDetail(Route):
    def get(self, job_id: int) -> JobOut:
        _, job = job_or_404(self.user, job_id)
        return job_out(job)


class JobCancel(Route):
    def post(self, job_id: int) -> JobOut:
        member, job = job_or_404(self.user, job_id)
        cancel_job(member, job)
        return job_out(job)
