from django.db import transaction

from mastering.engine.core.errors import InputError, quoted
from mastering.entities.models import Override
from mastering.entities.queries import run_or_404
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.overrides import placed_overrides
from mastering.projects.models import Member, Role
from mastering.projects.services.audit import audit
from mastering.projects.versions import StaleError, State
from mastering.sources.queries import required_version
from mastering.sources.services.records import lock_records

MAX_VALUE_CHARACTERS = 30_000


@transaction.atomic
def set_override(
    verifier: Member,
    entity_id: str,
    attribute: str,
    value: str | None,
    seen: str | None = None,
    replacing: int | None = None,
) -> Override | None:
    """Sets an override, and gives the one that this ends.

    An empty value blanks the attribute, and None only removes.

    A merge may have brought several together. That one is then the one named by `replacing`, or
    else the verifier's own, or else the one that gives the value.
    """
    verifier.require(Role.VERIFIER)
    project = verifier.project
    project.lock()
    clusters = Clusters(run_or_404(project))
    cluster = clusters.get_or_404(entity_id)
    records = [*clusters.records_of(entity_id).values()]
    lock_records(project, records)
    State({f"the records of {entity_id}": cluster.fingerprint}).require_part(seen)
    standing = [
        each.override
        for each in placed_overrides(clusters)
        if (each.cluster, each.override.attribute) == (cluster, attribute)
        and replacing in (None, each.override.pk)
    ]
    if replacing and not standing:
        raise StaleError("That override has been changed or removed since. Look again.")
    ended = max(standing, key=lambda each: (each.user == verifier.user, each.pk), default=None)
    made = None
    if value is None and not ended:
        _attribute_number(clusters, attribute)  # a misspelt name must not pass for a removal
    if value is not None:
        if len(value) > MAX_VALUE_CHARACTERS or "\0" in value:
            raise InputError(f"A value is text of at most {MAX_VALUE_CHARACTERS:,} characters.")
        made = Override.objects.create(
            project=project,
            attribute_number=_attribute_number(clusters, attribute),
            value=value,
            entity_id=entity_id,
            ids_adopted_from=clusters.run.ids_adopted_from,
            records=records,
            fingerprint=cluster.fingerprint,
            user=verifier.user,
        )
    if ended:
        ended.in_force = False
        ended.save()
    replaces = [ended.pk] if ended else []
    audit(verifier, "golden value set", override=made.pk if made else None, replaces=replaces)
    return ended


def _attribute_number(clusters: Clusters, attribute: str) -> int:
    version = required_version(clusters.run.project)
    if attribute not in (each.name for each in version.schema.attributes):
        raise InputError(f"There is no attribute {quoted(attribute)}.")
    if attribute not in clusters.run.records_as_named_now.value_columns:
        raise InputError(f"{quoted(attribute)} is newer than the results. Update them first.")
    return version.names.index(attribute)
