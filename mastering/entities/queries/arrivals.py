"""Looks new records up among the published entities."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache, partial
from math import ceil
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.conf import settings

from mastering.blocking.models import PairRun
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError
from mastering.engine.core.own_columns import without_certainty
from mastering.engine.core.threads import without_threads
from mastering.engine.incremental.arrivals import Arrivals, Known
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.text import blank_to_null
from mastering.entities.models import ClusterRun, Publication
from mastering.entities.queries import outputs_to_run
from mastering.entities.queries.changes import PUBLISHED_CLUSTERS, published_clusters
from mastering.entities.queries.scores import trained_model
from mastering.projects.fingerprints import Input
from mastering.projects.models import Project
from mastering.projects.services.engine import memory_for_all
from mastering.sources.queries import current_schema, sources_of

MOST_IN_A_FILE = 100_000


@dataclass(frozen=True)
class _Published:
    run: ClusterRun
    known: Known
    golden: pa.Table
    """It has a row for each entity, by its number."""

    def beside(self, placing: Placing) -> Arrivals:
        rules = outputs_to_run(self.run.project, self.run.schema_version).merge_list
        is_known = rules.keep_apart and rules.household in self.known.originals.values
        return Arrivals(self.known, placing, rules.household if is_known else "")


def match_record(project: Project, values: Mapping[str, str | None]) -> dict[str, Any]:
    published = _published(project)
    with without_threads() if published.known.directory else nullcontext():
        return _match_record(project, published, values)


def _match_record(
    project: Project, published: _Published, values: Mapping[str, str | None]
) -> dict[str, Any]:
    cells = {name: pa.array([value], pa.string()) for name, value in values.items()}
    cells = {name: blank_to_null(pc.utf8_trim_whitespace(each)) for name, each in cells.items()}
    schema = published.known.originals.schema
    placing = Placing.by_name(schema, pa.table(cells), _other_names(project))
    if len(placing.unused) == len(cells):  # only then, since a guess reads all the known values
        placing = placing.with_guesses(published.known.originals)
    arrivals, matches = published.beside(placing), []
    for match in (found := arrivals.matches()):
        (golden,) = published.golden.slice(match.entity, 1).to_pylist()
        reasons = arrivals.reasons(match)
        matches.append(
            {
                "entity_id": golden.pop("entity_id"),
                "score": match.score,
                "record": arrivals.record_of(match)._asdict(),
                "reasons": [
                    dict(zip(("about", "phrase", "log_odds"), x, strict=True)) for x in reasons
                ],
                "golden": golden,
            }
        )
    near_misses = []
    for entity, score, record, same in arrivals.near_misses(found):
        (golden,) = published.golden.slice(entity, 1).to_pylist()
        about = {"score": score, "record": record._asdict(), "same": same}
        near_misses.append({"entity_id": golden.pop("entity_id"), **about, "golden": golden})
    return {"matches": matches, "near_misses": near_misses, "unused_columns": placing.unused}


def match_table(
    project: Project, values: pa.Table, said: Mapping[str, str | None]
) -> tuple[dict[str, pa.Array], Placing]:
    """Gives each row's best entity and its score, and how many others passed."""
    if len(values) > MOST_IN_A_FILE:
        raise InputError(f"A file to match may have {MOST_IN_A_FILE:,} rows. Add it as a source.")
    published = _published(project)
    known = published.known.originals
    placing = Placing.by_name(known.schema, values, _other_names(project), said).with_guesses(known)
    found: list[list[Any]] = [[] for _ in range(len(values))]
    for match in published.beside(placing).matches():
        found[match.arrival].append(match)
    entities = pa.array([each[0].entity if each else None for each in found], pa.int64())
    columns = {
        "entity_id": published.golden["entity_id"].take(entities),
        "score": pa.array(
            [f"{each[0].score:.4f}" if each else None for each in found], pa.string()
        ),
        "other_matches": pa.array([str(max(len(each) - 1, 0)) for each in found]),
    }
    return columns, placing


def _other_names(project: Project) -> dict[str, str]:
    learnt = sources_of(project).values_list("other_names", flat=True)
    # The published run may be older than an attribute's name.
    feeds = (each for source in current_schema(project).sources for each in source.feeds.items())
    renamed = {name: feed.columns[0] for name, feed in feeds}
    return renamed | {name: column for names in learnt for name, column in names.items()}


def _published(project: Project) -> _Published:
    publication = Publication.current(project)
    if publication is None:
        raise InputError("Nothing is published yet, so there is nothing to match against.")
    if (needed := memory_for_all(project)) > settings.JOB_MEMORY:
        raise InputError(
            "Matching new records holds all the published ones in memory, and these are too many. "
            f"An administrator can raise SAMEWISE_JOB_MEMORY_GB to {ceil(needed / 1e9)}, if the "
            "machine has room. Or add the records by a refresh."
        )
    return _load(publication, (publication.folder / PUBLISHED_CLUSTERS).stat().st_mtime_ns)


@lru_cache(2)
def _load(publication: Publication, written: int) -> _Published:
    """Loads a publication. An erasure rewrites the files, so their time is in the cache's key."""
    run = publication.run
    model = trained_model(run, publication) if run.pair_run else None
    golden = pq.ParquetFile(publication.folder / "golden.parquet").read()
    ids = published_clusters(publication)["entity_id"]
    entity_of = pc.index_in(ids, golden["entity_id"].combine_chunks()).to_numpy()
    files = publication.records
    originals = files.originals()
    # The known records must be cleaned as the arrivals will be.
    prepared = files.prepared if run.is_cleaned_as_now else partial(prepare, originals)
    known = Known(originals, entity_of, run.matching, model, prepared, _graded_blocking(run))
    return _Published(run, known, without_certainty(golden))


def _graded_blocking(run: ClusterRun) -> BlockingModel | None:
    """Gives the blocking that a run by graded rules took: the newest of its time, if any."""
    if run.pair_run or Input.BLOCKING.name not in run.inputs:
        return None
    pair_runs = PairRun.objects.filter(project=run.project, created_at__lte=run.created_at)
    newest = pair_runs.order_by("pk").last()
    return newest.blocking_version.model_for(run.schema_version) if newest else None
