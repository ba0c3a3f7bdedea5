from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.entities.models import Override
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import placed_overrides
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.sources.services.records import lock_records

MAX_VALUE_CHARACTERS = 30_000


@transaction.atomic
def set_override(
    verifier: Member, entity_id: str, attribute: str, value: str | None, seen: str | None = None
) -> list[Override]:
    """An empty value blanks it, and None hands it back to the rules. Returns what this replaces."""
    verifier.require(Role.VERIFIER)
    project = verifier.project
    project.lock()
    clusters = Clusters(run_or_404(project))
    cluster = clusters.get_or_404(entity_id)
    records = [*clusters.records_of(entity_id).values()]
    lock_records(project, records)
    if seen is not None and seen != cluster.fingerprint:
        raise InputError("The cluster has changed, so the value was not set. Look again.")
    if attribute not in clusters.run.records.value_columns:
        raise InputError(f"There is no attribute {quoted(attribute)}.")
    if value and (len(value) > MAX_VALUE_CHARACTERS or "\0" in value):
        raise InputError(f"A value is text of at most {MAX_VALUE_CHARACTERS:,} characters.")
    replaced = [
        each.override
        for each in placed_overrides(clusters)
        if (each.cluster, each.override.attribute) == (cluster, attribute)
    ]
    ended = [each.pk for each in replaced]
    Override.objects.filter(pk__in=ended).update(in_force=False)
    made = value is not None and Override.objects.create(
        project=project,
        attribute=attribute,
        value=value,
        records=records,
        fingerprint=cluster.fingerprint,
        user=verifier.user,
    )
    audit(verifier, "golden value set", override=made.pk if made else None, replaces=ended)
    return replaced
