"""Golden records, made when asked for, so that they follow edits, overrides and rules at once."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.core.records import BETWEEN_VALUES, RecordRef
from mastering.engine.settings import Outputs
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.golden import OVERRIDDEN
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, check_on_values, current_outputs
from mastering.entities.queries.clusters import ClusterList, Clusters, numbered
from mastering.entities.queries.groups import group_ids
from mastering.entities.queries.overrides import placed_overrides

_PREVIEWED = 3


def _rules_for(run: ClusterRun) -> Survivorship:
    rules = current_outputs(run.project).survivorship
    check_on_run(rules, run)
    return rules


def all_entities(clusters: Clusters) -> Entities:
    files = clusters.run.records_as_named_now
    return Entities(
        files.originals(),
        files.prepared(),
        *numbered(clusters.every_id()),
        _rules_for(clusters.run),
        [each.decision for each in placed_overrides(clusters)],
        group_ids(clusters),
    )


class GoldenLine(NamedTuple):
    attribute: str
    value: str
    donor: RecordRef | None
    reason: str
    written: dict[RecordRef, str]
    """What each record has."""
    relation: str
    """Whether the records' cleaned values are the same, different, or mostly missing."""
    odd: set[RecordRef]
    """The records that lack the value which most have."""

    @property
    def is_overridden(self) -> bool:
        return self.reason == OVERRIDDEN


def golden_lines(
    clusters: Clusters, entity_ids: Collection[str], rules: Survivorship | None = None
) -> dict[str, list[GoldenLine]]:
    """For a few entities, a line for each attribute."""
    files = clusters.run.records_as_named_now
    members = clusters.rows_of(entity_ids)
    if not members:
        return {}
    rows = np.array([*members], int)
    entities = Entities(
        files.originals(rows),
        files.prepared(rows),
        *numbered(pa.array(members.values(), pa.string())),
        rules or _rules_for(clusters.run),
        [
            each.decision
            for each in placed_overrides(clusters)
            if each.cluster.entity_id in entity_ids
        ],
    )
    ids = entities.ids.to_pylist()
    return {entity_id: _lines(entities, ids.index(entity_id)) for entity_id in entity_ids}


def _lines(entities: Entities, cluster: int) -> list[GoldenLine]:
    originals, golden = entities.originals, entities.golden
    rows = np.flatnonzero(entities.cluster_of == cluster)
    refs = [*map(originals.ref, rows.tolist())]
    lines = []
    for name, column in golden.columns.items():
        written = originals.values[name].take(rows).to_pylist()
        values = entities.prepared.records.values.get(name, originals.values[name])
        cleaned = dict(zip(refs, values.take(rows).to_pylist(), strict=True))
        donor, value = int(column.donors[cluster]), column.values[cluster].as_py() or ""
        lines.append(
            GoldenLine(
                name,
                value,
                originals.ref(donor) if value and donor >= 0 else None,
                golden.reasons[column.reasons[cluster]],
                dict(zip(refs, map(BETWEEN_VALUES.join, written), strict=True)),
                *_agreement({ref: each for ref, each in cleaned.items() if each}),
            )
        )
    return lines


def _agreement(filled: dict[RecordRef, list[str]]) -> tuple[str, set[RecordRef]]:
    if len(filled) < 2:
        return "missing", set()
    ((commonest, count),) = Counter(x for each in filled.values() for x in each).most_common(1)
    odd = {ref for ref, each in filled.items() if count == 1 or commonest not in each}
    return "different" if odd else "same", odd


def preview_golden(run: ClusterRun, rules: Survivorship, text: str) -> dict[str, list[GoldenLine]]:
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(survivorship=rules))
    clusters = Clusters(run)
    listed = ClusterList(clusters, "size <= 20" if text else "size BETWEEN 2 AND 4", None, text)
    return golden_lines(clusters, [each.entity_id for each in listed[:_PREVIEWED]], rules)
