from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse

from labeling.clusters.inputs import ThresholdTrial
from labeling.clusters.queries.threshold import preview_threshold
from labeling.clusters.queries.why import Why
from labeling.pairs.forms import named_pair
from labeling.pairs.side_by_side import SideBySide
from mastering.engine.core.errors import InputError
from mastering.engine.settings import Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.projects.models import Member, Role
from mastering.projects.pages import error_shown_in, member_page
from mastering.projects.shapes.parsing import parse
from mastering.sources.derived import offered_in


@member_page(Role.VERIFIER)
def why(request: HttpRequest, member: Member) -> HttpResponseBase:
    run = ClusterRun.current(member.project)
    context: dict[str, Any] = {"run": run}
    if run and "left_id" in request.GET:
        with error_shown_in(context):
            asked = Why(Clusters(run), named_pair(request.GET))
            context |= {
                "entities": asked.entities,
                "why": asked,
                "shown": SideBySide.of(member.project, asked.pair),
            }
    return TemplateResponse(request, "clusters/why.html", context)


@member_page(Role.VERIFIER)
def threshold(request: HttpRequest, member: Member) -> HttpResponseBase:
    context: dict[str, Any] = {}
    with error_shown_in(context), offered_in(context):
        run, typed = run_or_404(member.project), request.GET
        if typed.get("method", Method.LEARNER) != Method.LEARNER:
            raise InputError("Only the learner has a threshold.")
        context["preview"] = preview_threshold(run, *parse(ThresholdTrial, typed).tried)
    return TemplateResponse(request, "clusters/threshold.html", context)
