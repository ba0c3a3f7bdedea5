"""Gives out ids, and writes down what became of them. Callers hold a transaction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
from django.utils import timezone
from psycopg.types.json import Jsonb

from mastering.engine.backends.dataset import Dataset
from mastering.engine.core.arrays import Ints
from mastering.engine.identity.stage import identify
from mastering.entities.models import EntityEvent, Happening, Ledger, Minting, Series
from mastering.entities.queries.ledger import last_minted
from mastering.entities.queries.published import SPANS, Published
from mastering.projects.models import Project
from mastering.projects.rows import execute
from mastering.projects.sql import query_pieces, query_table
from mastering.sources.table_files import TableWriter

_EVENTS_A_BATCH = 5_000
_ROWS_A_GROUP = 100_000
_EVENTS = f"""
WITH moves AS MATERIALIZED (
    SELECT source, id, earlier.{{series}} AS was, later.{{series}} AS now
    FROM earlier LEFT JOIN later USING (source, id) WHERE was IS DISTINCT FROM now
), flows AS MATERIALIZED (
    SELECT was, now, count(*) AS size, list([source, id]) AS records,
        was IN (SELECT {{series}} FROM later) AS lasts,
        now NOT IN (SELECT {{series}} FROM earlier) AS is_new
    FROM moves GROUP BY was, now
)
SELECT was AS entity_id,
    if(count(now) > 0, '{Happening.MERGED_INTO}', '{Happening.VANISHED}') AS happening,
    coalesce(first(now ORDER BY now IS NULL, size DESC, now), '') AS other_id,
    list_sort(flatten(list(records))) AS records
FROM flows WHERE NOT lasts GROUP BY was
UNION ALL SELECT was, '{Happening.LOST_RECORDS}', '', list_sort(records)
FROM flows WHERE lasts AND now IS NULL
UNION ALL SELECT now, '{Happening.SPLIT_FROM}', first(was ORDER BY size DESC, was), NULL
FROM flows WHERE is_new GROUP BY now
ORDER BY 2, 1"""
# A run may change every id, and the ORM takes several times as long over so many rows.
_NOTE = f"""
INSERT INTO {EntityEvent._meta.db_table}
    (project_id, series, cause, created_at, entity_id, happening, other_id, records)
SELECT %s, %s, %s, %s, * FROM jsonb_to_recordset(%s)
    AS events (entity_id text, happening text, other_id text, records jsonb)"""
_SPANS_WITH_ONE_MORE = """
SELECT coalesce(old.source, new.source), coalesce(old.id, new.id),
    coalesce(old.entity_id, new.entity_id), coalesce(old.group_id, new.group_id),
    coalesce(old.since, $1), if(new.id IS NULL, old.until, $1)
FROM (FROM spans WHERE until = $2) AS old FULL JOIN (
    FROM clusters UNION ALL BY NAME SELECT NULL::VARCHAR AS group_id WHERE false
) AS new
    ON (old.source = new.source AND old.id = new.id AND old.entity_id = new.entity_id
        AND old.group_id IS NOT DISTINCT FROM new.group_id)
UNION ALL FROM spans WHERE until < $2
ORDER BY 3"""
_SPANS_WITHOUT_NAMES = """
SELECT if(is_erased, NULL, source), if(is_erased, NULL, id), * EXCLUDE (source, id, is_erased)
FROM (SELECT *, EXISTS (
    FROM names WHERE names.source = spans.source AND names.id = spans.id
        AND coalesce(names.entity_id = spans.entity_id, true)
) AS is_erased FROM spans)
ORDER BY entity_id"""


def give_ids(
    project: Project,
    series: Series,
    first_of: Dataset[Ints],
    claims: Sequence[Dataset[pa.Array]],
    cause: str,
    taken: int = 0,
) -> Dataset[pa.Array]:
    """Gives each record its cluster's id. New ones start above the number `taken`."""
    minted = max(last_minted(project, series), taken)
    ids, minted = identify(first_of, claims, minted, series.letter)
    note_minting(project, series, minted, cause)
    return ids


def note_minting(project: Project, series: Series, minted: int, cause: str) -> None:
    if minted > last_minted(project, series):
        Minting.objects.create(project=project, series=series, last=minted, cause=cause)


def note_changes(
    project: Project, series: Series, earlier: pa.Table | Path, later: pa.Table | Path, cause: str
) -> None:
    """Adds to the ids' histories.

    Both are tables of clusters, with all the records of each id that they name.
    """
    events = query_table(_EVENTS.format(series=series), earlier=earlier, later=later)
    batches = events.to_batches(_EVENTS_A_BATCH)
    _note(project, series, cause, (each for batch in batches for each in batch.to_pylist()))


def note_each(
    project: Project, series: Series, happening: Happening, ids: Iterable[str], cause: str
) -> None:
    events = ({"entity_id": each, "happening": happening, "other_id": ""} for each in ids)
    _note(project, series, cause, events)


def _note(
    project: Project, series: Series, cause: str, events: Iterator[Mapping[str, object]]
) -> None:
    now = timezone.now()
    while batch := [*islice(events, _EVENTS_A_BATCH)]:
        execute(_NOTE, [project.pk, series.value, cause, now, Jsonb(batch)])


def enter_publication(project: Project, number: int, clusters: pa.Table | Path) -> None:
    """Adds a publication to the ledger. It must be later than all that the ledger has."""
    earlier = Published.of(project)
    numbers = [number, earlier.newest]
    spans = query_pieces(_SPANS_WITH_ONE_MORE, numbers, spans=earlier.spans, clusters=clusters)
    _save(project, [*earlier.numbers, number], spans)


def erase_from_ledger(project: Project, names: pa.Table) -> None:
    """Erases the names of records, under their `entity_id` or, where that is null, under any.

    Their ids stay, so that they can say that their records are gone.
    """
    if (published := Published.of(project)).numbers:
        spans = query_pieces(_SPANS_WITHOUT_NAMES, spans=published.spans, names=names)
        _save(project, published.numbers, spans)


def _save(project: Project, numbers: list[int], spans: Iterable[pa.Table]) -> None:
    ledger = Ledger.objects.create(project=project, numbers=numbers)
    ledger.create_folder()
    with TableWriter(ledger.path, _ROWS_A_GROUP) as writer:
        for piece in spans:
            writer.add(piece.rename_columns(SPANS.names).cast(SPANS))
