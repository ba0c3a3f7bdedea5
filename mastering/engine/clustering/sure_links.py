"""Joins records that are known to be the same, as far as stronger evidence lets it."""

from collections import defaultdict

import numpy as np

from mastering.engine.clustering.groups import Groups
from mastering.engine.clustering.linkage import link
from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs

_MOST_PARTS_TRIED = 10


def join_classes(groups: Groups, class_of: Ints) -> None:
    """Joins the records of each class, except class -1. A class of k costs k - 1 links."""
    rows = np.flatnonzero(class_of >= 0)
    rows = rows[np.argsort(class_of[rows], kind="stable")]
    is_linked = np.diff(class_of[rows]) == 0
    chain = Pairs.of(rows[:-1][is_linked], rows[1:][is_linked])
    link(groups, chain, np.ones(len(chain)), threshold=0)

    # A vetoed record cuts its chain, though the records on both sides of it may belong together.
    cut = class_of[chain.left[~chain.share(groups.names())]]
    parts: dict[int, list[int]] = defaultdict(list)
    for row in rows[np.isin(class_of[rows], cut)].tolist():
        leaders = parts[class_of[row]]
        if all(groups.join(each, row, by_a_person=False) for each in leaders[:_MOST_PARTS_TRIED]):
            leaders.append(row)
