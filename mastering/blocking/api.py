from dataclasses import asdict

import msgspec
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from mastering.blocking import queries, services
from mastering.blocking.models import Estimate
from mastering.blocking.subjects import saved_blocking
from mastering.engine.blocking.advice import clause_advice, estimate_advice, model_advice
from mastering.engine.blocking.model import parse_blocking_model
from mastering.jobs.api import job_response
from mastering.projects.fingerprints import Fingerprint
from mastering.projects.routes import ManagerRoute, ProjectRoute


class BlockingModelDetail(ProjectRoute):
    subject = saved_blocking

    def get(self, request: Request) -> Response:
        version = queries.current_blocking(self.member.project)
        if version is None:
            raise Http404("The project has no blocking model yet.")
        return Response(msgspec.to_builtins(version.model))

    def put(self, request: Request) -> Response:
        version = services.save_model(self.member, parse_blocking_model(request.data))
        return Response(msgspec.to_builtins(version.model))


class BlockingVersions(ProjectRoute):
    def get(self, request: Request) -> Response:
        versions = queries.blocking_versions(self.member.project).reverse()
        return self.page_of(
            versions,
            lambda each: {
                "version": each.number,
                "suggested": each.is_suggested,
                "model": msgspec.to_builtins(each.model),
            },
        )


class VersionChanges(ProjectRoute):
    def get(self, request: Request, number: int, earlier: int) -> Response:
        versions = queries.blocking_versions(self.member.project)
        before, after = (get_object_or_404(versions, number=x).model for x in (earlier, number))
        return Response(asdict(queries.difference(before, after)))


class Advice(ManagerRoute):
    def get(self, request: Request) -> Response:
        """On the current model, and on each of its clauses."""
        project = self.member.project
        model, lengths = queries.required_blocking(project).model, queries.mean_lengths(project)
        clauses = [[*clause_advice(each, lengths)] for each in model.clauses]
        return Response({"model": [*model_advice(model)], "clauses": clauses})


class Suggestions(ProjectRoute):
    subject = saved_blocking

    def post(self, request: Request) -> Response:
        return job_response(services.start_suggestion(self.member))


class Estimates(ManagerRoute):
    def get(self, request: Request) -> Response:
        project = self.member.project
        now = queries.estimate_fingerprint(project)
        return self.page_of(queries.estimates(project), lambda each: _with_outcome(each, now))

    def post(self, request: Request) -> Response:
        return job_response(services.start_estimate(self.member))


class PairRuns(ProjectRoute):
    subject = saved_blocking

    def post(self, request: Request) -> Response:
        return job_response(services.start_pair_run(self.member))


def _with_outcome(estimate: Estimate, now: Fingerprint) -> dict[str, object]:
    run = queries.run_like(estimate)
    return {
        **estimate.figures,
        "left_out": estimate.left_out,
        "advice": [*estimate_advice(estimate.blocking_model, estimate.parsed)],
        "version": estimate.blocking_version.number,
        "stale": estimate.fingerprint != now,
        "why_stale": estimate.fingerprint.why_not(now) or None,
        "generated": run and {"pairs": run.pair_count, "clauses": run.clause_counts},
    }
