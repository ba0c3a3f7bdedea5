from mastering.jobs.models import Job, Kind
from mastering.jobs.services import start_job
from mastering.projects.models import Member, Role


def start_cluster_run(verifier: Member) -> Job:
    verifier.require(Role.VERIFIER)
    return start_job(verifier, Kind.CLUSTER_RUN)
