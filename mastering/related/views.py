from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from mastering.engine.core.errors import InputError, quoted
from mastering.jobs.models import Kind
from mastering.jobs.queries import jobs_to_show
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, errors_shown_on, member_action, member_page
from mastering.projects.shapes.fields import fields_of
from mastering.projects.shapes.forms import posted_form
from mastering.related import services
from mastering.related.api import describe
from mastering.related.inputs import NewRelatedTable
from mastering.related.subjects import attached_tables
from mastering.sources.inputs import FileLayout
from mastering.sources.queries import sources_of
from mastering.sources.queries.related import related_tables


@member_page(Role.MANAGER, subject=attached_tables)
def tables(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, form = member.project, posted_form(request, NewRelatedTable)
    if form.is_valid():
        with errors_shown_on(form):
            services.start_attaching(member, form.value)
            return redirect("related-tables", project.pk)
    sources = {each.name: each.name for each in sources_of(project) if each.options.id_column}
    form.offer("source", sources)
    context = {
        "form": form,
        "reading_fields": fields_of(FileLayout),
        "has_sources": bool(sources),
        "jobs": jobs_to_show(project, Kind.RELATED_IMPORT),
        "tables": [*map(describe, related_tables(project))],
    }
    return TemplateResponse(request, "related/tables.html", context)


@member_action(Role.MANAGER, subject=attached_tables)
def change_table(request: HttpRequest, member: Member, table_id: int) -> HttpResponseBase:
    table = related_tables(member.project).filter(pk=table_id).first()
    if table is None:
        raise InputError("That table has been removed already.")
    if "remove" in request.POST:
        services.remove_table(member, table)
        return done(
            request, member, f"The table {quoted(table.name)} is removed.", "related-tables"
        )
    services.choose_totals(member, table, *map(request.POST.getlist, ("sums", "latest")))
    return done(
        request, member, "Saved. Golden records show these totals at once.", "related-tables"
    )
