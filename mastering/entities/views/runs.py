from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.identity.changes import Change
from mastering.engine.learning.categories import lowest_scores
from mastering.entities.models import ClusterRun
from mastering.entities.queries.changes import Comparison, runs_on_disk
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.names import names_of
from mastering.entities.services.runs import start_cluster_run
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.sources.derived import offered_in

_CHANGES_A_PAGE = 30


@member_action(Role.VERIFIER)
def train_and_cluster(request: HttpRequest, member: Member) -> HttpResponseBase:
    start_cluster_run(member)
    return redirect("clusters", member.project_id)


@member_page(Role.VERIFIER)
def runs(request: HttpRequest, member: Member) -> HttpResponseBase:
    kept = runs_on_disk(member.project)
    context: dict[str, Any] = {"runs": kept}
    if len(kept) > 1:
        by_number = {str(run.number): run for run in kept}
        later = by_number.get(request.GET.get("later", ""), kept[0])
        earlier = by_number.get(request.GET.get("earlier", ""), kept[1])
        only = next((each for each in Change if each == request.GET.get("change")), None)
        context |= {"earlier": earlier, "later": later, "only": only}
        with offered_in(context):
            comparison = Comparison(earlier, later, only)
            page = page_of(request, comparison, _CHANGES_A_PAGE)
            names = names_of(Clusters(later), (each.entity_id for each in page))
            context |= {"counts": comparison.counts, "page": page, "names": names}
    return TemplateResponse(request, "entities/runs.html", context)


@member_page(Role.VERIFIER)
def model(request: HttpRequest, member: Member) -> HttpResponseBase:
    run = ClusterRun.current(member.project)
    context: dict[str, Any] = {"run": run}
    if report := run and run.report:
        bins = len(report.histogram)
        # Most pairs are near 0, and would flatten the rest on a linear scale.
        heights = [count**0.25 for count in report.histogram]
        context |= {
            "report": report,
            "bars": [
                {
                    "low": place / bins,
                    "high": (place + 1) / bins,
                    "count": report.histogram[place],
                    "height": round(100 * height / (max(heights) or 1)),
                }
                for place, height in enumerate(heights)
            ],
            "bands": [
                *zip(lowest_scores(report.threshold).items(), report.categories, strict=True)
            ],
            "most_changed": max((each.records for each in report.changes), default=0) or 1,
        }
    return TemplateResponse(request, "entities/model.html", context)
