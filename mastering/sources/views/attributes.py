from collections.abc import Mapping
from typing import Any

import msgspec
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils.html import format_html_join

from mastering.engine.core.schema import Attribute, SourceSpec, Tag
from mastering.engine.preparing.profile import ColumnProfile
from mastering.projects.models import Member, Role
from mastering.projects.pages import done, error_shown_in, member_page
from mastering.sources import queries
from mastering.sources.forms.mapping import (
    OWN_ATTRIBUTE,
    branches_field,
    field_name,
    posted_names,
    with_mapping,
)
from mastering.sources.models import Source
from mastering.sources.services.schema import change_schema, start_cleaning
from mastering.sources.subjects import saved_schema


@member_page(Role.MANAGER, subject=saved_schema)
def attributes(request: HttpRequest, member: Member) -> HttpResponseBase:
    posted, context = request.POST.dict(), dict[str, Any]()
    schema = queries.current_schema(member.project)
    if request.method == "POST":
        with error_shown_in(context), transaction.atomic():
            change_schema(
                member,
                lambda now: with_mapping(now, posted),
                posted.get("confirm", ""),
                posted_names(schema, posted),
            )
            start_cleaning(member)
            page = "cleaning" if "continue" in posted else "attributes"
            return done(request, member, "The columns are saved.", page)

    sources = queries.sources_with_specs(member.project, schema)
    choices = [(each.name, each.name) for each in schema.attributes]
    context |= {
        "branches": branches_field(schema, posted),
        "tags": [(tag.value, tag.label) for tag in sorted(Tag, key=lambda tag: tag.label)],
        # Rendered once, because every column's list repeats it.
        "attribute_options": format_html_join(
            "", '<option value="{}">{}</option>', [(OWN_ATTRIBUTE, "A column of its own"), *choices]
        ),
        "attributes": [
            {
                "title": each.name,
                "name": _field(posted, each.name, "name", each.name),
                "tag": _field(posted, each.tag.value, "tag", each.name),
                "pooled": each in schema.cleaned
                and len(schema.tagged(each.tag)) > 1
                and _field(posted, "yes" if each.pooled else "no", "pooled", each.name),
                "columns": [row for source in sources for row in _columns(posted, each, *source)],
            }
            for each in schema.attributes
        ],
    }
    return TemplateResponse(request, "sources/attributes.html", context)


def _columns(
    posted: Mapping[str, str], attribute: Attribute, source: Source, spec: SourceSpec
) -> list[dict[str, Any]]:
    feed = spec.feeds.get(attribute.name)
    if feed is None:
        return []
    how = _field(
        posted, "joined" if feed.joined else "several", "joined", spec.name, attribute.name
    )
    return [
        {
            "source": source,
            "name": column,
            "profile": msgspec.convert(
                source.profiles[source.columns.index(column)], ColumnProfile
            ),
            "feeds": _field(posted, attribute.name, "feeds", spec.name, column),
            "place": feed.joined and _field(posted, str(place), "place", spec.name, column),
            "joined": place == len(feed.columns) > 1 and how,
        }
        for place, column in enumerate(feed.columns, 1)
    ]


def _field(posted: Mapping[str, str], saved: str, *parts: str) -> dict[str, str]:
    name = field_name(*parts)
    return {"name": name, "value": posted.get(name, saved)}
