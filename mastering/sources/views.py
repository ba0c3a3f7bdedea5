from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_action, member_page
from mastering.sources import queries, services
from mastering.sources.forms import SchemaForm, UploadForm, source_name


@member_page(Role.MANAGER)
def sources(request: HttpRequest, member: Member) -> HttpResponseBase:
    upload = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if upload.is_valid():
        options = dict(upload.cleaned_data)
        with errors_shown_on(upload), transaction.atomic():
            for file in options.pop("uploads"):
                services.start_import(member, file, source_name(file), **options)
            return redirect("sources", member.project_id)

    project = member.project
    schema = queries.current_schema(project)
    form, samples = SchemaForm(schema), queries.sample_values(project, schema)
    listed = queries.sources_with_specs(project, schema)
    context = {
        "upload": upload,
        "jobs": jobs_to_show(project, Kind.IMPORT),
        "sources": [(source, form[f"duplicates:{source.name}"]) for source, _ in listed],
        "attributes": [
            {
                "name": each.name,
                "tag": form[f"tag:{each.name}"],
                "columns": [spec.columns.get(each.name) for _, spec in listed],
                "samples": samples.get(each.name),
            }
            for each in schema.attributes
        ],
    }
    return TemplateResponse(request, "sources/sources.html", context)


@member_action(Role.MANAGER)
def save_tags(request: HttpRequest, member: Member) -> HttpResponseBase:
    form = SchemaForm(queries.current_schema(member.project), request.POST)
    if not form.is_valid():
        raise InputError("Nothing was saved: choose each tag from its list.")
    duplicate_free = {name: each == "none" for name, each in form.chosen("duplicates").items()}
    services.change_schema(member, form.chosen("tag"), duplicate_free)
    messages.success(request, "The tags are saved.")
    return redirect("blocking" if "continue" in request.POST else "sources", member.project_id)
