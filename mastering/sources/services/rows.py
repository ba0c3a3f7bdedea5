"""Changes some records of a source, for a job that holds a transaction."""

from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.progress import Progress
from mastering.engine.core.records import SourceTable
from mastering.engine.preparing.profile import profile_column
from mastering.sources.models import Source
from mastering.sources.store import retire_rows, rows_digest, save_rows

_DRIFTS = 2**62


class Patch(NamedTuple):
    leaving: SourceTable
    """These are the rows of the records that change or go, as they were."""
    arriving: SourceTable


def patch_source(source: Source, patch: Patch, whole: pa.Table | None, progress: Progress) -> None:
    """Applies changed rows to a source.

    `whole` has all its values afterwards. Without that, only the profiles' counts follow.
    """
    leaving, arriving = patch
    before = rows_digest(source, leaving.ids)
    retire_rows(source, leaving.ids.unique().to_pylist())
    save_rows(source, arriving, progress, first=source.last_number + 1)
    source.drift = (source.drift + rows_digest(source, arriving.ids) - before) % _DRIFTS
    source.last_number += len(arriving)
    if not source.options.id_column and len(arriving):
        source.last_number = max(source.last_number, pc.max(arriving.ids.cast(pa.int64())).as_py())
    source.row_count += len(arriving) - len(leaving)
    source.record_count += len(arriving.ids.unique()) - len(leaving.ids.unique())
    if whole is not None:
        source.profiles = msgspec.to_builtins([*map(profile_column, whole.columns)])
    else:
        for name, profile in zip(source.columns, source.profiles, strict=True):
            gained, lost = (pc.count(each.values[name]).as_py() for each in (arriving, leaving))
            profile["filled"] += gained - lost
    source.save()
