from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from labeling.clusters.models import ChangedCluster
from labeling.clusters.queries.queue import named
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.projects.models import Member, Role
from mastering.projects.pages import member_action, member_page, page_of
from mastering.projects.shapes.parsing import parse_posted
from mastering.sources.queries.records import record_names
from mastering.upkeep.inbox import changed_clusters, clear_inbox
from mastering.upkeep.inputs import Clearing
from mastering.upkeep.rechecks import decided_about, open_rechecks
from mastering.upkeep.subjects import shown_inbox

_CLUSTERS_A_PAGE = 50
_RECORDS_SHOWN = 20


@member_page(Role.VERIFIER, also_shows=[shown_inbox])
def inbox(request: HttpRequest, member: Member) -> HttpResponseBase:
    project, run = member.project, ClusterRun.current(member.project)
    clusters = Clusters(run) if run else None
    page = page_of(
        request, changed_clusters(clusters) if clusters is not None else [], _CLUSTERS_A_PAGE
    )
    ids = [each.entity_id for each in page]
    noted = ChangedCluster.objects.filter(project=project, entity_id__in=ids)
    change_of = {each.entity_id: each for each in noted}
    rows = named(clusters, [*page]) if clusters is not None else []
    rechecks = Paginator(open_rechecks(project), _RECORDS_SHOWN).page(1)
    refs = [each.ref for each in rechecks]
    entity_of = clusters.entities_of(refs) if clusters is not None else {}
    context = {
        "page": page,
        "rows": [(row, change_of.get(row.cluster.entity_id)) for row in rows],
        "rechecks": rechecks,
        "records": [
            (decided_about(each), name, entity_of.get(each.ref))
            for each, name in zip(rechecks, record_names(project, refs), strict=True)
        ],
        "count": page.paginator.count + rechecks.paginator.count,
    }
    return TemplateResponse(request, "upkeep/inbox.html", context)


@member_action(Role.VERIFIER, subject=shown_inbox)
def clear(request: HttpRequest, member: Member) -> HttpResponseBase:
    clear_inbox(member, *parse_posted(request, Clearing).chosen)
    messages.success(request, "Cleared from the inbox. The groups and decisions stay as they are.")
    return redirect("inbox", member.project_id)
