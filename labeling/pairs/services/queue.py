"""The writes to the queue of questions that every answer causes, each as one SQL statement.

The learner runs at a low priority, and must never hold a lock while it waits for a core. And the
ORM would take longer to build these than Postgres takes to run them.
"""

from collections.abc import Mapping
from datetime import timedelta
from random import choice
from typing import Any

from django.db import connection

from labeling.pairs.models import Question, Why, pair_fields
from mastering.engine.core.decisions import RefPair
from mastering.engine.reading.labels import PAIR_COLUMNS
from mastering.projects.models import Member, Project

LEASE = timedelta(minutes=10)
QUEUE_LENGTH = 40

_PAIR = ", ".join(PAIR_COLUMNS)
_IS_FREE = "(leased_to_id IS NULL OR leased_until < now())"


def _has(table: str, condition: str = "true") -> str:
    """Whether a row of the table is about the pair of `q`."""
    same = " AND ".join(f"{column} = q.{column}" for column in PAIR_COLUMNS)
    return f"EXISTS (SELECT FROM {table} WHERE project_id = %(project)s AND {same} AND {condition})"


def _has_copy(table: str, condition: str) -> str:
    """Whether a row of the table is about an exact copy of the pair of `q`."""
    other = " OR ".join(f"{column} != q.{column}" for column in PAIR_COLUMNS)
    copy = f"project_id = %(project)s AND copy_key = q.copy_key AND ({other})"
    return f"EXISTS (SELECT FROM {table} WHERE {copy} AND {condition})"


_IS_ANSWERED = f"({_has('pairs_answer', 'in_force')} OR {_has('pairs_label', 'in_force')})"
_COPY_IS_ANSWERED = (
    f"({_has_copy('pairs_answer', 'in_force')} OR {_has_copy('pairs_label', 'in_force')})"
)
# The other questions are asked for the sake of that very pair, or of the person who answers.
_ANY_COPY_WILL_DO = f"why IN ('{Why.LEARNER}', '{Why.SUSPECT}', '{Why.PASSED_ON}')"
_IS_MOOT = f"({_ANY_COPY_WILL_DO} AND {_COPY_IS_ANSWERED})"

_RENEW = f"""
WITH moot AS (
    SELECT id FROM pairs_question AS q WHERE project_id = %(project)s AND {_IS_MOOT}
), dropped AS (
    DELETE FROM pairs_question WHERE id IN (
        SELECT id FROM pairs_question WHERE id IN (SELECT id FROM moot) FOR UPDATE SKIP LOCKED
    )
), held AS (
    UPDATE pairs_question SET leased_until = now() + %(lease)s
    WHERE project_id = %(project)s AND leased_to_id = %(user)s AND id NOT IN (SELECT id FROM moot)
    RETURNING *
) SELECT * FROM held ORDER BY leased_at
"""
# A person's own come first. Audit questions come first or last by lot, so that none stands out.
# The learner takes no lock, so one of its questions may have been answered while it was added.
_LEASE = f"""
UPDATE pairs_question
SET leased_to_id = %(user)s, leased_at = clock_timestamp(), leased_until = now() + %(lease)s
WHERE id = (
    SELECT id FROM pairs_question AS q
    WHERE project_id = %(project)s AND {_IS_FREE} AND coalesce(for_user_id = %(user)s, true)
        AND NOT {_has("pairs_answer", "in_force AND user_id = %(user)s")}
        AND NOT {_has("pairs_skip", "user_id = %(user)s")}
        AND NOT {_has("pairs_question", "leased_to_id = %(user)s")}
        AND NOT (why = '{Why.LEARNER}' AND {_IS_ANSWERED}) AND NOT {_IS_MOOT}
        AND NOT ({_ANY_COPY_WILL_DO} AND {_has_copy("pairs_question", "leased_to_id = %(user)s")})
        AND NOT (why = '{Why.SECOND_OPINION}'
            AND {_has_copy("pairs_answer", "in_force AND user_id = %(user)s")})
    ORDER BY for_user_id, (why = '{Why.AUDIT}')::int * %(lot)s, rank, id
    LIMIT 1 FOR UPDATE SKIP LOCKED
) RETURNING *
"""
_TAKE = f"""
WITH taken AS (
    DELETE FROM pairs_question
    WHERE project_id = %s AND coalesce(for_user_id = %s, true) AND ({_PAIR}) = (%s, %s, %s, %s)
    RETURNING *
) SELECT * FROM taken ORDER BY for_user_id
"""
_OFFER = f"""
WITH old AS (
    SELECT id, {_PAIR} FROM pairs_question
    WHERE %(replace)s AND project_id = %(project)s AND why = '{Why.LEARNER}' AND {_IS_FREE}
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
INSERT INTO pairs_question (project_id, why, note, rank, copy_key, {_PAIR})
SELECT %(project)s, '{Why.LEARNER}', '', place, copy_key, {_PAIR} FROM new
WHERE ({_PAIR}) NOT IN (SELECT {_PAIR} FROM old) ON CONFLICT DO NOTHING
"""


def lease(member: Member, count: int) -> list[Question]:
    """What the member holds already, and more up to `count` if there are any."""
    about = {"project": member.project_id, "user": member.user_id, "lease": LEASE}
    held = [*Question.objects.raw(_RENEW, about)]
    for _ in range(count - len(held)):
        held += Question.objects.raw(_LEASE, about | {"lot": choice([-1, 1])})
    return held


def take_question(member: Member, pair: RefPair) -> Question | None:
    """Removes the questions that the member's answer settles. Returns their own, or anyone's."""
    about = [member.project_id, member.user_id, *pair_fields(pair).values()]
    return next(iter(Question.objects.raw(_TAKE, about)), None)


def offer_questions(
    project: Project, ranked: Mapping[RefPair, int | None], *, replace: bool
) -> None:
    """Each pair comes with its copy key. Those taken since they were ranked are passed over."""
    about: dict[str, Any] = {"project": project.pk, "replace": replace, "keys": [*ranked.values()]}
    names = {column: [pair_fields(pair)[column] for pair in ranked] for column in PAIR_COLUMNS}
    with connection.cursor() as cursor:
        cursor.execute(_OFFER, about | names)
