"""Makes golden records when asked, so that they follow edits, overrides and rules at once."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from mastering.engine.core.records import BETWEEN_VALUES, RecordRef
from mastering.engine.core.schema import Attribute, Schema
from mastering.engine.preparing.formats import ColumnFormat
from mastering.engine.settings import Outputs
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.formats import formats_in
from mastering.engine.survivorship.golden import OVERRIDDEN
from mastering.engine.survivorship.rules import Survivorship
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, check_on_values, current_outputs
from mastering.entities.queries.clusters import ClusterList, Clusters, numbered
from mastering.entities.queries.overrides import placed_overrides
from mastering.sources.files import RecordFiles
from mastering.sources.queries.related import with_related_totals

_PREVIEWED = 3


def _rules_for(run: ClusterRun) -> Survivorship:
    rules = current_outputs(run.project).survivorship
    check_on_run(rules, run)
    return rules


class GoldenLine(NamedTuple):
    attribute: str
    value: str
    donor: RecordRef | None
    reason: str
    warning: str
    other_values: str
    """These are the values that it beat, or that were added up to give it."""
    written: dict[RecordRef, str]
    """This is what each record has."""
    cleaned: dict[RecordRef, str | None]
    relation: str
    """Tells whether the records' cleaned values are the same, different, or mostly missing."""
    odd: set[RecordRef]
    """These records lack the value which most have."""
    is_related_total: bool
    """A related table's total cannot be overridden."""

    @property
    def is_overridden(self) -> bool:
        return self.reason == OVERRIDDEN


def golden_lines(
    clusters: Clusters, entity_ids: Collection[str], rules: Survivorship | None = None
) -> dict[str, list[GoldenLine]]:
    """Gives a few entities a line for each attribute."""
    files = clusters.run.records_as_named_now
    members = clusters.rows_of(entity_ids)
    if not members:
        return {}
    rows = np.array([*members], int)
    entities = Entities(
        with_related_totals(clusters.run.project, files.originals(rows)),
        files.prepared(rows),
        *numbered(pa.array(members.values(), pa.string())),
        rules or _rules_for(clusters.run),
        [
            each.decision
            for each in placed_overrides(clusters)
            if each.cluster.entity_id in entity_ids
        ],
        formats=partial(_formats_in, files.folder, msgspec.json.encode(files.schema)),
    )
    ids = entities.ids.to_pylist()
    return {entity_id: _lines(entities, ids.index(entity_id)) for entity_id in entity_ids}


@lru_cache(64)
def _formats_in(folder: Path, schema: bytes, attribute: Attribute) -> Sequence[ColumnFormat]:
    """Infers a column's formats. It reads the whole column, which no page should do twice."""
    files = RecordFiles(folder, msgspec.json.decode(schema, type=Schema))
    if attribute.name not in (each.name for each in files.schema.attributes):
        return [ColumnFormat()] * len(files.schema.sources)  # A related table's totals are plain.
    return formats_in(files.originals_on_demand(files.names()))(attribute)


def _lines(entities: Entities, cluster: int) -> list[GoldenLine]:
    originals, golden = entities.originals, entities.golden
    rows = np.flatnonzero(entities.cluster_of == cluster)
    refs = [*map(originals.ref, rows.tolist())]
    lines = []
    for name, column in golden.columns.items():
        written = originals.values[name].take(rows).to_pylist()
        cleaned = dict(
            zip(refs, entities.picker.offers[name].cleaned(rows).to_pylist(), strict=True)
        )
        donor, value = int(column.donors[cluster]), column.values[cluster].as_py() or ""
        lines.append(
            GoldenLine(
                name,
                value,
                originals.ref(donor) if value and donor >= 0 else None,
                golden.reasons[column.reasons[cluster]],
                column.warnings[cluster].as_py() or "",
                entities.other_values(name)[cluster].as_py() or "",
                dict(zip(refs, map(BETWEEN_VALUES.join, written), strict=True)),
                cleaned,
                *_agreement(
                    {ref: each for ref, each in cleaned.items() if each and name not in golden.sums}
                ),
                name not in (each.name for each in entities.prepared.records.schema.attributes),
            )
        )
    return lines


def _agreement(filled: dict[RecordRef, str]) -> tuple[str, set[RecordRef]]:
    if len(filled) < 2:
        return "missing", set()
    ((commonest, count),) = Counter(filled.values()).most_common(1)
    odd = {ref for ref, each in filled.items() if count == 1 or each != commonest}
    return "different" if odd else "same", odd


def preview_golden(run: ClusterRun, rules: Survivorship, text: str) -> dict[str, list[GoldenLine]]:
    check_on_run(rules, run)
    check_on_values(run.project, Outputs(survivorship=rules))
    clusters = Clusters(run)
    listed = ClusterList(clusters, "size <= 20" if text else "size BETWEEN 2 AND 4", None, text)
    return golden_lines(clusters, [each.entity_id for each in listed[:_PREVIEWED]], rules)
