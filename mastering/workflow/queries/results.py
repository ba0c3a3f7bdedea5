"""Gathers what the results page says of the current clusters."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple, Self

from labeling.clusters.queries import decisions_of
from labeling.clusters.queries.queue import ClusterFilter, Queue, Show
from mastering.engine.deliverables.overview import combinations_of_sources, least_sure
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.names import names_of
from mastering.entities.queries.standing import standing_result
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived, save_value, value_in

_GROUPS_LISTED = 6
_OVERLAPS_SHOWN = 7
_SIZE_BANDS = ((1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 10), (11, 100), (101, 2**62))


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


class Details(NamedTuple):
    """Holds the figures that take all the records and pairs to work out."""

    left_apart: int
    least_sure: list[Group]
    """These have several records, and nobody has approved them."""
    overlap: list[Bar]
    """It is empty if there is only one source."""

    @classmethod
    def of(cls, run: ClusterRun) -> "Details":
        return value_in(_details(run), cls)


class Summary(NamedTuple):
    records: int
    entities: int
    groups: int
    """This many entities have more than one record."""
    doubtful: int
    largest: list[Group]
    sizes: list[Bar]

    @classmethod
    def of(cls, run: ClusterRun) -> Self:
        clusters = Clusters(run)
        count_of_size = dict(clusters.query("SELECT size, count(*) FROM clusters GROUP BY size"))
        largest = clusters.query(
            "SELECT entity_id, size FROM clusters WHERE size > 1 ORDER BY -size, entity_id LIMIT ?",
            [_GROUPS_LISTED],
        )
        names = names_of(clusters, {key for key, _ in largest})
        entities = sum(count_of_size.values())
        return cls(
            records=run.record_count,
            entities=entities,
            groups=entities - count_of_size.get(1, 0),
            doubtful=len(Queue(clusters, ClusterFilter()).listed(Show.DOUBTFUL)),
            largest=[Group(key, names[key], size) for key, size in largest],
            sizes=_size_bars(count_of_size),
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


@derived("Look through the groups", lambda run: str(Freshness(run).results))
def _details(run: ClusterRun, folder: Path) -> None:
    with backend_of(run.project):
        result = standing_result(run, decisions_of(run.project))
        outcome = result.outcome
        unsure = least_sure(outcome, _GROUPS_LISTED)
        combinations = combinations_of_sources(result.matches.clusters)
    names = names_of(Clusters(run), {key for key, *_ in unsure})
    groups = [Group(key, names[key], size, sure) for key, size, sure in unsure]
    sources = [each.name for each in run.records.schema.sources]
    overlap = _overlap_bars(sources, combinations) if len(sources) > 1 else []
    save_value(folder, Details(len(outcome.review.keys), groups, overlap))


def _overlap_bars(names: list[str], combinations: Counter[tuple[int, ...]]) -> list[Bar]:
    """Gives a bar for each combination of sources. The rarest ones share the last bar."""
    bars = []
    for sources, count in sorted(combinations.items(), key=lambda each: (-each[1], each[0])):
        *others, last = (names[each] for each in sources)
        label = f"{', '.join(others)} and {last}" if others else f"Only {last}"
        bars.append(Bar(label, count, bool(others)))
    shown, rest = bars[:_OVERLAPS_SHOWN], bars[_OVERLAPS_SHOWN:]
    if len(rest) > 1:
        count, is_shared = sum(x.entities for x in rest), all(x.is_shared for x in rest)
        rest = [Bar(f"{len(rest):,} other combinations", count, is_shared)]
    return shown + rest
