"""Makes the load-back files of the current clusters, and the related tables with their new ids."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa

from mastering.engine.backends.components import Grouping
from mastering.engine.backends.dataset import in_memory
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows, csv_pieces
from mastering.engine.load_back.sources import Heading
from mastering.engine.load_back.stage import README, LoadBack, check_headings, readme
from mastering.engine.load_back.survivors import as_listed
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import all_entities
from mastering.merging.queries import check_criteria, suppressed_rows
from mastering.sources.models import RelatedTable
from mastering.sources.queries import sources_of
from mastering.sources.queries.related import attached, related_tables
from mastering.sources.store import load_tables


def check_survivors(run: ClusterRun) -> None:
    """Refuses load-back files that would overwrite what has changed since the run."""
    if run.has_newer_data:
        raise InputError(
            "The sources or their settings have changed. Bring the results up to date first."
        )
    check_on_run(current_outputs(run.project).survivorship, run)
    check_criteria(run)


def check_load_back(run: ClusterRun) -> None:
    check_survivors(run)
    check_headings(_headings(run))


def load_back_archive(run: ClusterRun) -> bytes:
    """Gives all the files as one ZIP. Its values are exact, whatever the download is asked for."""
    check_load_back(run)
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(README, readme())
        for file in _load_back(run).files(_headings(run)):
            with archive.open(file.name, "w", force_zip64=True) as member:
                member.writelines(csv_pieces(Rows.of_table(file.tables.only())))
    return content.getvalue()


def rekeyed_rows(run: ClusterRun, table: RelatedTable) -> pa.Table:
    check_survivors(run)
    load_back = _load_back(run)
    (own,) = (each for each in load_back.attached if each.table.name == table.name)
    return own.rekeyed(load_back.survivors).only()


def _load_back(run: ClusterRun) -> LoadBack:
    project, originals = run.project, run.records_as_named_now.originals()
    records = in_memory(originals)
    return LoadBack(
        IN_MEMORY.distribute([run.schema_version]).map(load_tables),
        records,
        Grouping.of_all(records),
        IN_MEMORY.distribute(
            [as_listed(all_entities(Clusters(run)), suppressed_rows(run).table())]
        ),
        current_outputs(project),
        [attached(each, originals) for each in related_tables(project)],
    )


def _headings(run: ClusterRun) -> list[Heading]:
    return [each.heading for each in sources_of(run.project).order_by("name")]
