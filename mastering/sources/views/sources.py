import msgspec
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import DATE_TAGS, Tag
from mastering.engine.preparing.countries import country_names
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.preview import preview_source
from mastering.jobs.models import Job, Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import errors_shown_on, member_action, member_page
from mastering.projects.shapes.forms import InputForm
from mastering.sources import queries
from mastering.sources.connectors.addresses import allowed_places
from mastering.sources.exports import set_aside_export
from mastering.sources.forms.mapping import (
    WITHIN_CHOICES,
    WITHIN_LABELS,
    field_name,
    with_source_settings,
)
from mastering.sources.forms.uploads import UploadForm, fit_to_file
from mastering.sources.inputs import ImportChoices, NewQuery
from mastering.sources.models import Upload
from mastering.sources.services import imports, uploads
from mastering.sources.services.schema import change_schema, start_cleaning
from mastering.sources.services.zips import add_uploads
from mastering.sources.subjects import saved_schema

_GONE = "That file has been imported or discarded already."


@member_page(Role.MANAGER, also_shows=[saved_schema])
def sources(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, is_query = member.project, "query" in request.POST
    is_upload = request.method == "POST" and not is_query
    upload = UploadForm(request.POST, request.FILES) if is_upload else UploadForm()
    query = InputForm(NewQuery, request.POST if is_query else None)
    if upload.is_valid():
        with errors_shown_on(upload), transaction.atomic():
            files = upload.cleaned_data["uploads"]
            added = [each for file in files for each in add_uploads(member, file)]
            return redirect("preview", project.pk, added[0].pk)
    if query.is_valid():
        with errors_shown_on(query):
            uploads.start_query(member, **vars(query.value))
            return redirect("sources", project.pk)

    jobs = jobs_to_show(project, Kind.IMPORT, Kind.QUERY, Kind.REFRESH)
    schema = queries.current_schema(project)
    context = {
        "upload": upload,
        "query": query,
        "allowed_places": allowed_places(),
        "jobs": [x for x in jobs if x.is_active or not _is_told_elsewhere(x)],
        "waiting": queries.waiting_with_errors(project),
        "within_choices": [(x, WITHIN_LABELS[x], flags) for x, flags in WITHIN_CHOICES.items()],
        "countries": country_names,
        "sources": [
            {
                "source": source,
                "set_aside": source.set_aside.count(),
                "other_names": source.other_names.items(),
                "within": (spec.no_pairs_within, spec.one_per_cluster),
                "within_field": field_name("within", source.name),
                "has_dates": spec.feeds.keys() & set(schema.tagged(*DATE_TAGS)),
                "date_order": spec.date_order,
                "dates_field": field_name("dates", source.name),
                "has_phones": spec.feeds.keys() & set(schema.tagged(Tag.PHONE)),
                "country": spec.country,
                "country_field": field_name("country", source.name),
            }
            for source, spec in queries.sources_with_specs(project, schema)
        ],
    }
    return TemplateResponse(request, "sources/sources.html", context)


def _is_told_elsewhere(job: Job) -> bool:
    """Tells whether another page shows this job.

    A waiting file shows its own import's error, and the refreshes' page has theirs.
    """
    return job.kind == Kind.REFRESH or (bool(job.error) and "upload_id" in job.arguments)


@member_action(Role.MANAGER, subject=saved_schema)
@transaction.atomic
def save_settings(request: HttpRequest, member: Member) -> HttpResponseBase:
    change_schema(member, lambda schema: with_source_settings(schema, request.POST.dict()))
    start_cleaning(member)
    messages.success(request, "The files' settings are saved.")
    return redirect("columns" if "continue" in request.POST else "sources", member.project_id)


@member_page(Role.MANAGER)
def preview(request: HttpRequest, member: Member, upload_id: int) -> HttpResponseBase:
    upload = Upload.objects.filter(project=member.project, pk=upload_id).first()
    if upload is None:  # as after Back
        level = messages.ERROR if request.method == "POST" else messages.INFO
        messages.add_message(request, level, _GONE)
        files = reverse("sources", args=[member.project_id])
        return (
            HttpResponseClientRedirect(files)
            if "HX-Request" in request.headers
            else redirect(files)
        )
    form = InputForm(
        ImportChoices, request.POST if request.method == "POST" else _first_choices(upload)
    )
    options = upload.options
    if form.is_valid():
        with errors_shown_on(form):
            options = form.value.options
            if "import" in request.POST:
                chosen = form.value
                imports.start_import(member, upload, chosen.name, options, chosen.duplicate_free)
                return _next_upload(member, upload)
    shown = preview_source(upload.path, options)
    if options.id_column and shown.columns and options.id_column not in shown.columns:
        # Another separator, sheet or header gives other columns, and the list offers those.
        shown = preview_source(upload.path, msgspec.structs.replace(options, id_column=""))
    fit_to_file(form, shown)
    context = {
        "upload": upload,
        "form": form,
        "preview": shown,
        "last_error": queries.why_not_imported(upload),
        "others": queries.waiting_uploads(member.project).exclude(pk=upload.pk).count(),
    }
    return TemplateResponse(request, "sources/preview.html", context)


@member_action(Role.MANAGER)
def discard(request: HttpRequest, member: Member, upload_id: int) -> HttpResponseBase:
    upload = Upload.objects.filter(project=member.project, pk=upload_id).first()
    if upload is None:
        raise InputError(_GONE)
    uploads.discard_upload(member, upload)
    return redirect("sources", member.project_id)


@member_page(Role.MANAGER)
def set_aside(request: HttpRequest, member: Member, source_id: int) -> HttpResponseBase:
    source = get_object_or_404(queries.sources_of(member.project), pk=source_id)
    return set_aside_export(source).response(request, member)


def _first_choices(upload: Upload) -> dict[str, object]:
    """Gives the choices of the last attempt, or else the column that looks like an id."""
    suggested = (
        {}
        if upload.read_with
        else {"id_column": preview_source(upload.path, ReadOptions()).suggested_id_column}
    )
    return {
        "name": upload.name,
        "duplicate_free": upload.duplicate_free,
        **upload.read_with,
        **suggested,
    }


def _next_upload(manager: Member, done: Upload) -> HttpResponseBase:
    if following := queries.waiting_uploads(manager.project).filter(pk__gt=done.pk).first():
        return redirect("preview", manager.project_id, following.pk)
    return redirect("sources", manager.project_id)
