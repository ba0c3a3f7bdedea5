"""Links the records that an equality rule makes the same. A set of k records costs k - 1 links."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from mastering.engine.core.blocks import Blocks
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.values import codes_of, owners
from mastering.engine.rules.names import Condition, Field

_MOST_COMBINATIONS_A_RECORD = 200


def rule_links(
    conditions: Sequence[Condition], values_of: Callable[[Field], pa.ListArray]
) -> Pairs:
    links = Pairs(np.empty(0, np.int64))
    for condition in conditions:
        blocks, *others = (_blocks([*map(values_of, sorted(fields))]) for fields in set(condition))
        for other in others:
            limit = _MOST_COMBINATIONS_A_RECORD * max(len(other.per_record), 10_000)
            if blocks.per_record @ other.per_record > limit:
                raise InputError("A rule joins too many values by AND. Use fewer names in it.")
            blocks &= other
        links |= blocks.chains()
    return links


def _blocks(columns: list[pa.ListArray]) -> Blocks:
    rows = np.concatenate([*map(owners, columns)])
    codes = codes_of(pa.concat_arrays([each.flatten() for each in columns]))
    order = np.argsort(rows, kind="stable")
    return Blocks.of(rows[order], codes[order], len(columns[0]))
