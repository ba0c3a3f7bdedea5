from django.http import Http404
from django.shortcuts import get_object_or_404

from mastering.blocking import queries, services
from mastering.blocking.models import BlockingVersion, Estimate
from mastering.blocking.subjects import saved_blocking
from mastering.engine.blocking.advice import clause_advice, estimate_advice, model_advice
from mastering.engine.blocking.model import BlockingModel
from mastering.jobs.api import StartedJob, job_out
from mastering.jobs.results import EstimateResult
from mastering.projects.fingerprints import Fingerprint
from mastering.projects.routes import ManagerRoute, ProjectRoute
from mastering.projects.shapes import Output, Page


class BlockingVersionOut(Output):
    version: int
    suggested: bool
    model: BlockingModel


class AdviceOut(Output):
    model: list[str]
    clauses: list[list[str]]


class GeneratedOut(Output):
    pairs: int
    clauses: list[int]


class EstimateOut(EstimateResult, frozen=True, kw_only=True):
    advice: list[str]
    version: int
    stale: bool
    why_stale: str | None
    generated: GeneratedOut | None


class BlockingModelDetail(ProjectRoute):
    subject = saved_blocking

    def get(self) -> BlockingModel:
        version = queries.current_blocking(self.project)
        if version is None:
            raise Http404("The project has no blocking model yet.")
        return version.model

    def put(self, body: BlockingModel) -> BlockingModel:
        return services.save_model(self.member, body).model


class BlockingVersions(ProjectRoute):
    def get(self) -> Page[BlockingVersionOut]:
        return self.paged(queries.blocking_versions(self.project).reverse(), _version)


class VersionChanges(ProjectRoute):
    def get(self, number: int, earlier: int) -> queries.Difference:
        versions = queries.blocking_versions(self.project)
        before, after = (get_object_or_404(versions, number=x).model for x in (earlier, number))
        return queries.difference(before, after)


class Advice(ManagerRoute):
    def get(self) -> AdviceOut:
        """Advises on the current model, and on each of its clauses."""
        model = queries.required_blocking(self.project).model
        lengths = queries.mean_lengths(self.project)
        clauses = [[*clause_advice(each, lengths)] for each in model.clauses]
        return AdviceOut(model=[*model_advice(model)], clauses=clauses)


class Suggestions(ProjectRoute):
    subject = saved_blocking

    def post(self) -> StartedJob:
        return job_out(services.start_suggestion(self.member))


class Estimates(ManagerRoute):
    def get(self) -> Page[EstimateOut]:
        now = queries.estimate_fingerprint(self.project)
        return self.paged(queries.estimates(self.project), lambda each: _estimate(each, now))

    def post(self) -> StartedJob:
        return job_out(services.start_estimate(self.member))


class PairRuns(ProjectRoute):
    subject = saved_blocking

    def post(self) -> StartedJob:
        return job_out(services.start_pair_run(self.member))


def _version(version: BlockingVersion) -> BlockingVersionOut:
    return BlockingVersionOut.of(version, version=version.number, suggested=version.is_suggested)


def _estimate(estimate: Estimate, now: Fingerprint) -> EstimateOut:
    run = queries.run_like(estimate)
    return EstimateOut(
        **estimate.figures,
        left_out=estimate.left_out,
        advice=[*estimate_advice(estimate.blocking_model, estimate.parsed)],
        version=estimate.blocking_version.number,
        stale=estimate.fingerprint != now,
        why_stale=estimate.fingerprint.why_not(now) or None,
        generated=GeneratedOut(pairs=run.pair_count, clauses=run.clause_counts) if run else None,
    )
