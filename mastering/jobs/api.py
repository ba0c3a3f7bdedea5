from rest_framework.request import Request
from rest_framework.response import Response

from mastering.jobs.models import Job
from mastering.jobs.queries import job_or_404
from mastering.jobs.services import cancel_job
from mastering.projects.routes import ProjectRoute, Route


def job_response(job: Job, status: int = 202) -> Response:
    body = {
        "id": job.pk,
        "state": job.state,
        "error": job.error or None,
        "result": job.result,
        "question": job.question,
        "kind": job.kind,
        "stage": job.stage,
        "progress": job.progress,
    }
    return Response(body, status)


class Jobs(ProjectRoute):
    def get(self, request: Request) -> Response:
        jobs = Job.objects.filter(project=self.member.project).order_by("-pk")
        return self.page_of(jobs, lambda job: job_response(job).data)


class JobDetail(Route):
    def get(self, request: Request, job_id: int) -> Response:
        _, job = job_or_404(request.user, job_id)
        return job_response(job, 200)


class JobCancel(Route):
    def post(self, request: Request, job_id: int) -> Response:
        member, job = job_or_404(request.user, job_id)
        cancel_job(member, job)
        return job_response(job, 200)
