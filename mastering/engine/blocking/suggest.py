"""Suggests a blocking model from the data alone.

An entity needs its records connected, not compared all with all. So each record gets its nearest
neighbours overall, and a few more among the records that share one of its telling values.
"""

from mastering.engine.blocking.generate import MAX_PAIRS
from mastering.engine.blocking.model import BlockingModel, Clause, Equal, Nearest
from mastering.engine.comparing.index import Column, RecordIndex
from mastering.engine.core.schema import Tag

_NEIGHBOURS = 20
_NEIGHBOURS_SHARING_A_VALUE = 3
_MOST_KEYS = 6


def suggest_model(index: RecordIndex) -> BlockingModel:
    records = index.records
    sources = len(records.schema.sources)
    affordable = MAX_PAIRS // (2 * len(records) * sources)
    k = max(1, min(max(3, _NEIGHBOURS // sources), affordable))
    within_key = Nearest(None, max(1, min(_NEIGHBOURS_SHARING_A_VALUE, k // 3)))
    keys = sorted(filter(_is_telling, index.columns.values()), key=lambda column: -column.filled)
    return BlockingModel(
        (
            Clause((Nearest(None, k),)),
            *(Clause((Equal(column.name), within_key)) for column in keys[:_MOST_KEYS]),
        )
    )


def _is_telling(column: Column) -> bool:
    """Most records have a value, and some share one, but few do so by chance."""
    well_filled = column.filled >= column.size / 4
    return well_filled and column.tag is not Tag.NUMBER and 0 < column.chance_of_agreeing < 0.02
