"""Connected components of links that are in different parts.

Each home is given the links of its records, and replaces them with links to the lowest record that
they reach. After a few rounds every component is a star around its lowest record.
"""

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import Pairs, directed_keys
from mastering.engine.spread.parts import Letters, Parts
from mastering.engine.spread.spread_records import Homes

ALONE = -1


def roots(links: Parts[Pairs], homes: Homes) -> Parts[Ints]:
    """At each home, for each record, the lowest of its component, or `ALONE`."""

    def to_both_ends(own: Pairs) -> Letters[Pairs]:
        keys = np.tile(own.keys, 2)
        return ((home, Pairs(keys[at])) for home, at in homes.of(np.append(own.left, own.right)))

    def of_records(home: int, stars: Pairs) -> Ints:
        start, end = homes.edges[home : home + 2]
        root_of = np.full(end - start, ALONE)
        for rows in (stars.left, stars.right):
            is_own = (start <= rows) & (rows < end)
            root_of[rows[is_own] - start] = stars.left[is_own]
        return root_of

    while True:
        seen = links.map(to_both_ends).delivered(homes.count).map(Pairs.union)
        if all(seen.map(_are_stars).collect()):
            return seen.numbered(of_records).kept()
        links = seen.map(_as_stars)


def _are_stars(links: Pairs) -> bool:
    """No record has two lower neighbours, or a lower and a higher one."""
    return len(links.rows()) == len(links) + np.count_nonzero(np.diff(links.left, prepend=-1))


def _as_stars(links: Pairs) -> Pairs:
    if not len(links):
        return links
    rows = links.rows()
    component_of = links.among(rows).components(len(rows))
    lowest = rows[np.unique(component_of, return_index=True)[1]][component_of]
    return Pairs(np.sort(directed_keys(lowest, rows)[lowest != rows]))
