"""Tells what a column holds, at a glance."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from mastering.engine.core.values import dictionary_encode

_SHOWN_VALUES = 3
_SHOWN_CHARACTERS = 100


class ColumnProfile(Struct, frozen=True):
    filled: int
    distinct: int
    mean_length: float
    samples: list[str]
    commonest: list[tuple[str, int]]
    """Only the values that occur more than once are listed."""


def profile_column(column: pa.ChunkedArray) -> ColumnProfile:
    encoded = dictionary_encode(column.drop_null().combine_chunks())
    values, counts = encoded.dictionary, np.bincount(encoded.indices.to_numpy())
    repeated = np.flatnonzero(counts > 1)
    commonest = repeated[np.argsort(-counts[repeated], kind="stable")[:_SHOWN_VALUES]]
    spread = np.linspace(0, len(values), min(len(values), _SHOWN_VALUES), endpoint=False, dtype=int)

    def shown(positions: np.ndarray) -> list[str]:
        return list(
            pc.utf8_slice_codeunits(values.take(positions), 0, _SHOWN_CHARACTERS).to_pylist()
        )

    return ColumnProfile(
        filled=len(column) - column.null_count,
        distinct=len(values),
        mean_length=round(pc.mean(pc.utf8_length(column)).as_py() or 0, 1),
        samples=shown(spread),
        commonest=list(zip(shown(commonest), counts[commonest].tolist(), strict=True)),
    )
