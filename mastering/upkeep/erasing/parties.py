"""Erases second parties. One goes with its row, but a row outlasts its party."""

from collections.abc import Iterator

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.records import RecordRef
from mastering.engine.reading.differences import rows_with
from mastering.engine.reading.parties import without_columns
from mastering.projects.models import Project
from mastering.sources.models import Source
from mastering.sources.queries.parties import past_and_present_parties
from mastering.sources.services.rows import Patch, patch_source
from mastering.sources.store import load_table
from mastering.upkeep.erasing.scope import Scope
from mastering.upkeep.tombstones import bury_party


def with_parties(project: Project, scope: Scope) -> Scope:
    """Adds the parties of the rows that go, and the rows that stay and lose a party."""
    parties, asked = past_and_present_parties(project), {*scope.records}
    rows = {RecordRef(parties[x.source].of, x.id) for x in asked if x.source in parties}
    named = {
        RecordRef(x.name, ref.id) for x in parties.values() for ref in asked if x.of == ref.source
    }
    return replace(
        scope, records=[*scope.records, *sorted(named - asked)], naming=sorted(rows - asked)
    )


def blank_parties(source: Source, scope: Scope) -> Iterator[Patch]:
    """Empties the columns of each erased party, in the source's rows that stay."""
    staying = {ref.id for ref in scope.naming if ref.source == source.name}
    for party in past_and_present_parties(source.project).values():
        keys = [ref.id for ref in scope.records if ref.source == party.name and ref.id in staying]
        if party.of == source.name and keys:
            leaving = load_table(source, keys)
            patch = Patch(leaving, without_columns(leaving, party.columns))
            others = rows_with(load_table(source), pa.array(keys, pa.string()), invert=True)
            whole = pa.concat_tables([others.values, patch.arriving.values])
            patch_source(source, patch, whole, lambda *_: None)
            bury_party(source, party, leaving)
            yield patch
