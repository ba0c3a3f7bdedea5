from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.http import require_POST

from mastering.engine.core.schema import Similarity, Tokenizer
from mastering.engine.learning.model import Model
from mastering.engine.rules.names import column_names
from mastering.entities.forms.matching import MatchingForm, rules_in, with_comparisons
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.rules import read_rules, with_figures
from mastering.entities.services.runs import start_cluster_run
from mastering.entities.services.settings import change_outputs
from mastering.entities.subjects import saved_matching
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, errors_shown_on, member_page
from mastering.sources.derived import offered_in
from mastering.sources.queries import current_schema
from mastering.sources.services.schema import change_schema
from mastering.sources.subjects import saved_schema


@member_page(Role.MANAGER, subject=saved_matching)
def rules(request: HttpRequest, member: Member) -> HttpResponseBase:
    project = member.project
    run = ClusterRun.current(project)
    threshold = run.threshold if run else Model().threshold
    form = MatchingForm.showing(current_outputs(project).matching, threshold)
    if request.method == "POST" and (form := MatchingForm(request.POST)).is_valid():
        with errors_shown_on(form):
            change_outputs(member, matching=form.matching(current_outputs(project).matching))
            if "run" in request.POST:
                start_cluster_run(member)
                return redirect("clusters", project.pk)
            return done(request, member, "Saved. It takes effect at the next update.", "rules")
    schema = current_schema(project)
    context = {"form": form, "run": run, "schema": schema, "columns": column_names(schema)}
    return TemplateResponse(request, "entities/rules.html", context)


@member_page(Role.MANAGER)
@require_POST
def rule_previews(request: HttpRequest, member: Member) -> HttpResponseBase:
    previews = read_rules(member.project, rules_in(request.POST.get("rules", "")))
    context: dict[str, Any] = {"previews": previews}
    with offered_in(context):
        context["previews"] = with_figures(member.project, previews)
    return TemplateResponse(request, "entities/rule_previews.html", context)


@member_page(Role.MANAGER, subject=saved_schema)
def comparisons(request: HttpRequest, member: Member) -> HttpResponseBase:
    schema, posted = current_schema(member.project), request.POST.dict()
    context: dict[str, Any] = {"tokenizers": [*Tokenizer], "similarities": [*Similarity]}
    if request.method == "POST":
        with error_shown_in(context):
            schema = with_comparisons(schema, posted)
            change_schema(member, lambda current: with_comparisons(current, posted))
            return done(
                request, member, "Saved. It takes effect at the next update.", "comparisons"
            )
    context["attributes"] = schema.compared
    return TemplateResponse(request, "entities/comparisons.html", context)
