"""Gives a pair the same key as its exact copies: pairs whose records have the same cleaned values.

A key is stored with each question, answer and label. So a request tells a copy by an index, and
reads no file.
"""

from collections.abc import Collection, Mapping
from hashlib import blake2b

import numpy as np
from django.db import connection

from labeling.pairs import queries
from labeling.pairs.models import Question
from mastering.blocking.models import PairRun
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.records import RecordRef
from mastering.entities.models import ClusterRun
from mastering.projects.models import Project
from mastering.sources.files import RecordFiles

# One statement that waits for nobody, since the learner must hold no lock for long.
_RENEW = """
UPDATE {table} SET copy_key = new.key
FROM unnest(%(ids)s::bigint[], %(keys)s::bigint[]) new (id, key)
WHERE {table}.id = new.id
    AND new.id IN (SELECT id FROM {table} WHERE id = ANY(%(ids)s) FOR NO KEY UPDATE SKIP LOCKED)
"""


def copy_keys(project: Project, pairs: Collection[RefPair]) -> dict[RefPair, int | None]:
    """Gives each pair its copy key. It has none while one of its records is in no run."""
    run = (PairRun.current(project) or ClusterRun.current(project)) if pairs else None
    values = _values_of(run.records, {ref for pair in pairs for ref in pair}) if run else {}
    return {pair: _key(pair, values) for pair in pairs}


def renew_copy_keys(project: Project) -> None:
    """Follows a new pair run, whose values may be other than those that the keys were made of."""
    asked = Question.objects.filter(project=project)
    for stored in (asked, queries.answers(project), queries.settled(project)):
        rows = [*stored]
        keys = copy_keys(project, [each.pair for each in rows])
        if new := {x.pk: keys[x.pair] for x in rows if keys[x.pair] != x.copy_key}:
            statement = _RENEW.format(table=stored.model._meta.db_table)
            with connection.cursor() as cursor:
                cursor.execute(statement, {"ids": [*new], "keys": [*new.values()]})


def _values_of(files: RecordFiles, refs: Collection[RecordRef]) -> dict[RecordRef, str]:
    ref_at = {row: ref for ref, row in files.rows_of(refs).items()}
    rows = sorted(ref_at)
    cleaned = files.cleaned(np.array(rows, int))
    columns = [cleaned.values[each.name].to_pylist() for each in files.schema.compared]
    columns.append([[bits] for bits in cleaned.known_kinds.tolist()])
    return {ref_at[row]: repr([sorted(x[at]) for x in columns]) for at, row in enumerate(rows)}


def _key(pair: RefPair, values: Mapping[RecordRef, str]) -> int | None:
    if not values.keys() >= {*pair}:
        return None
    digest = blake2b("".join(sorted(values[ref] for ref in pair)).encode(), digest_size=8)
    return int.from_bytes(digest.digest(), "big", signed=True)
