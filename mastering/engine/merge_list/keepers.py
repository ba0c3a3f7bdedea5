"""Chooses the record to keep, in all clusters at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mastering.engine.core.arrays import Ints
from mastering.engine.merge_list.rules import Criterion
from mastering.engine.survivorship.picking import Picker
from mastering.engine.survivorship.rules import Test

_LAST_CRITERION = Criterion(Test.MOST_COMPLETE)
_TIE = "first by source and id"


class Keepers(NamedTuple):
    """Holds each record's keeper."""

    keeper_of: Ints
    reasons: pa.Array
    """This is the criterion on which the record lost. That of a keeper means nothing."""


def choose_keepers(picker: Picker, criteria: Sequence[Criterion]) -> Keepers:
    """Chooses each cluster's keeper.

    Each criterion puts out the records that lose on it. If none wins, all stay in.
    """
    cluster_of, criteria = picker.cluster_of, [*criteria, _LAST_CRITERION]
    # A second party has no row of its own in any system, so it is neither kept nor dropped.
    is_party = picker.originals.is_party
    running, lost_on = ~is_party, np.full(len(cluster_of), len(criteria))
    for place, criterion in enumerate(criteria):
        winners = picker.apply(criterion.pick, running)
        losers = running & ~winners & (np.bincount(cluster_of, winners) > 0)[cluster_of]
        lost_on[losers] = place
        running = running & ~losers
    reasons = pa.array([*map(str, criteria), _TIE]).take(lost_on)
    keeper_of = np.where(is_party, np.arange(len(is_party)), picker.best(running)[cluster_of])
    return Keepers(keeper_of, reasons)
