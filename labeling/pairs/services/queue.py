"""Makes the writes to the queue that every answer causes, each as one SQL statement.

The learner runs at a low priority, and must never hold a lock while it waits for a core. And the
ORM would take longer to build these than Postgres takes to run them.
"""

from collections.abc import Mapping
from datetime import timedelta
from random import choice
from typing import Any

from labeling.pairs.models import Question, Why, pair_fields
from mastering.engine.core.decisions import PAIR_COLUMNS, RefPair
from mastering.projects.models import Member, Project
from mastering.projects.rows import columns_of, execute, row_from

LEASE = timedelta(minutes=10)
QUEUE_LENGTH = 40

_PAIR = ", ".join(PAIR_COLUMNS)
_OPEN = "project_id = %(project)s AND is_open"
_IS_FREE = "(leased_to_id IS NULL OR leased_until < now())"
_MEMBERS = """
    SELECT user_id FROM projects_member JOIN auth_user ON auth_user.id = user_id
    WHERE project_id = %(project)s AND is_active"""


def _exists(table: str, condition: str) -> str:
    """Gives SQL that looks for a row. OFFSET spares Postgres planning it as a join as well."""
    return f"EXISTS (SELECT FROM {table} WHERE project_id = %(project)s AND {condition} OFFSET 0)"


def _has(table: str, condition: str = "true") -> str:
    """Gives SQL for whether a row of the table is about the pair of `q`."""
    same = " AND ".join(f"{column} = q.{column}" for column in PAIR_COLUMNS)
    return _exists(table, f"{same} AND {condition}")


def _has_copy(table: str, condition: str) -> str:
    """Gives SQL for whether a row of the table is about an exact copy of the pair of `q`."""
    other = " OR ".join(f"{column} != q.{column}" for column in PAIR_COLUMNS)
    # Until a table has statistics, a plain `in_force` would draw Postgres to that partial index.
    return _exists(table, f"copy_key = q.copy_key AND ({other}) AND coalesce({condition}, false)")


_IS_ANSWERED = f"({_has('pairs_answer', 'in_force')} OR {_has('pairs_label', 'in_force')})"
_COPY_IS_ANSWERED = (
    f"({_has_copy('pairs_answer', 'in_force')} OR {_has_copy('pairs_label', 'in_force')})"
)
# The other questions are asked for the sake of that very pair, or of the person who answers.
_ANY_COPY_WILL_DO = f"why IN ('{Why.LEARNER}', '{Why.SUSPECT}', '{Why.PASSED_ON}')"
_IS_MOOT = f"({_ANY_COPY_WILL_DO} AND {_COPY_IS_ANSWERED})"

# A returned answer goes ahead of all that its curator holds.
_RENEW = f"""
WITH moot AS (
    SELECT id FROM pairs_question AS q WHERE {_OPEN} AND {_IS_MOOT}
), dropped AS (
    DELETE FROM pairs_question WHERE id IN (
        SELECT id FROM pairs_question WHERE id IN (SELECT id FROM moot) FOR UPDATE SKIP LOCKED
    )
), held AS (
    UPDATE pairs_question SET leased_to_id = %(user)s, leased_until = now() + %(lease)s,
        leased_at = coalesce(leased_at, to_timestamp(0))
    WHERE {_OPEN} AND id NOT IN (SELECT id FROM moot)
        AND (leased_to_id = %(user)s OR for_user_id = %(user)s AND why = '{Why.RETURNED}')
    RETURNING {columns_of(Question)}
) SELECT * FROM held ORDER BY leased_at, id
"""
# The learner takes no lock, so one of its questions may have been answered while it was added.
# What waits for someone who has left goes to whoever asks next, who then passes it on.
_MAY_BE_ASKED = f"""(
        {_IS_FREE} AND coalesce(for_user_id = %(user)s, true)
        OR coalesce(for_user_id, leased_to_id) NOT IN ({_MEMBERS})
    )
    AND NOT {_has("pairs_answer", "in_force AND user_id = %(user)s")}
    AND NOT {_has("pairs_skip", "in_force AND user_id = %(user)s")}
    AND NOT {_has("pairs_question", "leased_to_id = %(user)s")}
    AND NOT (why = '{Why.LEARNER}' AND {_IS_ANSWERED}) AND NOT {_IS_MOOT}
    AND NOT ({_ANY_COPY_WILL_DO} AND {_has_copy("pairs_question", "leased_to_id = %(user)s")})
    AND NOT (why = '{Why.SECOND_OPINION}'
        AND {_has_copy("pairs_answer", "in_force AND user_id = %(user)s")})"""
# A person's own come first. Audit questions come first or last at random, so that none stands out.
# A manager knows of the audit anyway, and always gets them first, to finish it in one sitting.
# The questions are put in line first, so that only the first few are checked.
_LEASE = f"""
UPDATE pairs_question
SET leased_to_id = %(user)s, leased_at = clock_timestamp(), leased_until = now() + %(lease)s
WHERE id = (
    SELECT id FROM (
        SELECT id, for_user_id, (why = '{Why.AUDIT}')::int * %(audit_sign)s AS audit, rank
        FROM pairs_question WHERE {_OPEN} ORDER BY for_user_id, audit, rank, id
    ) AS line, LATERAL (
        SELECT FROM pairs_question AS q WHERE id = line.id AND is_open AND {_MAY_BE_ASKED}
        FOR UPDATE SKIP LOCKED
    ) AS taken
    ORDER BY for_user_id, audit, rank, id LIMIT 1
) RETURNING {columns_of(Question)}
"""
_OFFER = f"""
WITH old AS (
    SELECT id, {_PAIR} FROM pairs_question
    WHERE %(replace)s AND {_OPEN} AND why = '{Why.LEARNER}' AND {_IS_FREE}
    FOR UPDATE SKIP LOCKED
), new AS (
    SELECT * FROM unnest(
        {", ".join(f"%({column})s::text[]" for column in PAIR_COLUMNS)}, %(keys)s::bigint[]
    ) WITH ORDINALITY AS q ({_PAIR}, copy_key, place)
    WHERE NOT {_IS_ANSWERED} AND NOT {_COPY_IS_ANSWERED}
        AND NOT {_has("pairs_question", "id NOT IN (SELECT id FROM old)")}
    ORDER BY place LIMIT {QUEUE_LENGTH}
), dropped AS (
    DELETE FROM pairs_question
    WHERE id IN (SELECT id FROM old WHERE ({_PAIR}) NOT IN (SELECT {_PAIR} FROM new))
), kept AS (
    UPDATE pairs_question SET rank = place FROM old JOIN new USING ({_PAIR})
    WHERE pairs_question.id = old.id
)
INSERT INTO pairs_question (project_id, is_open, why, note, rank, copy_key, {_PAIR})
SELECT %(project)s, true, '{Why.LEARNER}', '', place, copy_key, {_PAIR} FROM new
WHERE ({_PAIR}) NOT IN (SELECT {_PAIR} FROM old) ON CONFLICT DO NOTHING
"""


def lease(member: Member, count: int) -> list[Question]:
    """Gives what the member holds already, and more up to `count` if there are any."""
    about = {"project": member.project_id, "user": member.user_id, "lease": LEASE}
    held = execute(_RENEW, about)
    for _ in range(count - len(held)):
        sign = -1 if member.is_manager else choice([-1, 1])
        held += execute(_LEASE, about | {"audit_sign": sign})
    return [row_from(Question, each) for each in held[:count]]


def offer_questions(
    project: Project, ranked: Mapping[RefPair, int | None], *, replace: bool
) -> None:
    """Queues the learner's ranked pairs.

    Each pair comes with its copy key. Those taken since they were ranked are passed over.
    """
    about: dict[str, Any] = {"project": project.pk, "replace": replace, "keys": [*ranked.values()]}
    names = {column: [pair_fields(pair)[column] for pair in ranked] for column in PAIR_COLUMNS}
    execute(_OFFER, about | names)
