"""Gathers what the results page says of the current clusters."""

from typing import NamedTuple, Self

from labeling.clusters.queries.confidence import least_sure
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from labeling.clusters.queries.review import LeftApart
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.names import names_of

_GROUPS_LISTED = 6
_OVERLAPS_SHOWN = 7
_SIZE_BANDS = ((1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 10), (11, 100), (101, 2**62))
_SOURCES_OF_ENTITIES = """
SELECT sources, count(*) FROM (
    SELECT list_sort(list(DISTINCT source_of)) AS sources
    FROM members JOIN records USING (row) GROUP BY entity_id
) GROUP BY sources ORDER BY count(*) DESC, sources
"""


class Group(NamedTuple):
    entity_id: str
    name: str
    size: int
    confidence: float | None = None


class Bar(NamedTuple):
    label: str
    entities: int
    is_shared: bool
    """Tells whether its entities have several records or, among sources, several sources."""


class Summary(NamedTuple):
    records: int
    entities: int
    groups: int
    """This many entities have more than one record."""
    doubtful: int
    left_apart: int
    largest: list[Group]
    least_sure: list[Group]
    sizes: list[Bar]
    overlap: list[Bar]
    """It is empty if there is only one source."""

    @classmethod
    def of(cls, run: ClusterRun) -> Self:
        clusters = Clusters(run)
        count_of_size = dict(clusters.query("SELECT size, count(*) FROM clusters GROUP BY size"))
        largest = clusters.query(
            "SELECT entity_id, size FROM clusters WHERE size > 1 ORDER BY -size, entity_id LIMIT ?",
            [_GROUPS_LISTED],
        )
        unsure = least_sure(clusters, _GROUPS_LISTED)
        names = names_of(clusters, {each[0] for each in (*largest, *unsure)})
        entities = sum(count_of_size.values())
        return cls(
            records=run.record_count,
            entities=entities,
            groups=entities - count_of_size.get(1, 0),
            doubtful=len(Queue(clusters, ClusterFilter()).listed(Show.DOUBTFUL)),
            left_apart=len(LeftApart(clusters)),
            largest=[Group(key, names[key], size) for key, size in largest],
            least_sure=[Group(key, names[key], size, sure) for key, size, sure in unsure],
            sizes=_size_bars(count_of_size),
            overlap=_overlap_bars(clusters),
        )

    @property
    def duplicates(self) -> int:
        """Counts the records that a clean list would leave out."""
        return self.records - self.entities


def _size_bars(count_of_size: dict[int, int]) -> list[Bar]:
    largest, bars = max(count_of_size, default=0), []
    for low, high in (band for band in _SIZE_BANDS if band[0] <= largest):
        count = sum(count for size, count in count_of_size.items() if low <= size <= high)
        last = min(high, largest)
        sizes = f"{low:,}" if low == last else f"{low:,} to {last:,}"
        bars.append(Bar(f"{sizes} record{'s' * (low > 1)}", count, low > 1))
    return bars


def _overlap_bars(clusters: Clusters) -> list[Bar]:
    """Counts the entities in each combination of sources. The rarest ones share the last bar."""
    names = [each.name for each in clusters.run.records.schema.sources]
    if len(names) == 1:
        return []
    bars = []
    for sources, count in clusters.query(_SOURCES_OF_ENTITIES):
        *others, last = (names[each] for each in sources)
        label = f"{', '.join(others)} and {last}" if others else f"Only {last}"
        bars.append(Bar(label, count, bool(others)))
    shown, rest = bars[:_OVERLAPS_SHOWN], bars[_OVERLAPS_SHOWN:]
    if len(rest) > 1:
        count, is_shared = sum(x.entities for x in rest), all(x.is_shared for x in rest)
        rest = [Bar(f"{len(rest):,} other combinations", count, is_shared)]
    return shown + rest
