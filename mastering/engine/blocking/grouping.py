"""Groups identical records, where they hold enough to be surely the same."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import over_equal_keys
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.arrays import Floats, Ints, Mask
from mastering.engine.core.hashes import mixed
from mastering.engine.core.keys import text_keys
from mastering.engine.core.records import Records
from mastering.engine.core.values import offsets_of

_MOST_LOOKALIKES = 0.05
_BLANK = 0


def leaders_for(model: BlockingModel, records: Dataset[Records]) -> Dataset[Ints]:
    """Gives each record the first of its group, which is itself unless the model groups them.

    A record holds enough if it has half of its source's attributes, and their values are so rare
    together that chance would hardly repeat them. Sources with an exclusion take no part.
    """
    rows, layout, portable = records.rows(), records.layout, records.is_split
    if not model.group_identical:
        return rows
    values = records.partitions.map(lambda own: _value_keys(own, portable)).persist()
    whole = records.partitions.join(values, _record_keys).persist()
    first_of = over_equal_keys(whole.zip(rows.partitions), np.minimum).persist()
    is_first = first_of.join(rows.partitions, np.equal)
    lookalikes = _log_lookalikes(values, is_first)
    names, sources = {each.name for each in layout.schema.cleaned}, layout.schema.sources
    offered = np.array([len(each.feeds.keys() & names) for each in sources])
    takes_part = np.array([not (each.no_pairs_within or each.one_per_cluster) for each in sources])

    def group_keys(own: Ints, firsts: Ints, keys: Ints, chances: Floats) -> tuple[Ints, Ints]:
        is_full = 2 * (keys != _BLANK).sum(axis=0) >= offered[layout.source_of(firsts)]
        is_rare = chances < np.log(_MOST_LOOKALIKES)
        is_grouped = is_full & is_rare & takes_part[layout.source_of(own)]
        return np.where(is_grouped, firsts, -1 - own), own

    keyed = zip_with(group_keys, rows.partitions, first_of, values, lookalikes)
    return records.beside(over_equal_keys(keyed, np.minimum)).persist()


def _value_keys(records: Records, portable: bool) -> Ints:
    """Gives a row for each attribute, with a key for all of each record's values."""
    keys = np.full((len(records.values), len(records)), _BLANK, np.int64)
    for number, values in enumerate(records.values.values()):
        texts: pa.Array = pc.binary_join(values, "\0")
        is_filled = np.diff(offsets_of(values)) > 0
        keys[number] = (mixed(text_keys(texts, portable=portable) + 1) + number) * is_filled
    return keys


def _record_keys(records: Records, values: Ints) -> Ints:
    """Gives each record a key of its values and its kind.

    Cleaning makes Mr. and Mrs. John Smith identical but for their kinds.
    """
    keys: Ints = records.known_kinds.astype(np.int64)
    for attribute in values:
        keys = mixed(keys + attribute)
    return keys


def _log_lookalikes(values: Partitions[Ints], is_first: Partitions[Mask]) -> Partitions[Floats]:
    """Estimates how many different records would have all of each one's values by chance."""

    def counted(keys: Ints, firsts: Mask) -> tuple[Ints, Ints]:
        return keys[keys != _BLANK], np.broadcast_to(firsts, keys.shape)[keys != _BLANK].astype(int)

    def tallied(keys: Ints, firsts: Mask) -> Ints:
        return np.append(firsts.sum(), ((keys != _BLANK) & firsts).sum(axis=1))

    def by_chance(keys: Ints, holders: Ints) -> Floats:
        logs, is_filled = np.zeros(keys.shape), keys != _BLANK
        logs[is_filled] = np.log(holders - 0.5)
        logs -= is_filled * np.log(np.maximum(filled, 1))[:, None]
        total: Floats = np.log(kinds) + logs.sum(axis=0)
        return total

    kinds, *filled = np.sum(values.join(is_first, tallied).collect(), axis=0)
    return values.join(over_equal_keys(values.join(is_first, counted), np.add), by_chance)
