"""Makes the load-back files of the current clusters, and the related tables with their new ids."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from mastering.engine.core.errors import InputError
from mastering.engine.core.writing import Rows, csv_pieces
from mastering.engine.load_back.sources import Heading
from mastering.engine.load_back.stage import README, check_headings, readme
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, current_outputs
from mastering.merging.queries import check_criteria, result_for_merging
from mastering.projects.downloads import rows_of, temporary_file
from mastering.sources.models import RelatedTable
from mastering.sources.queries import sources_of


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


def load_back_archive(run: ClusterRun) -> IO[bytes]:
    """Gives all the files as one ZIP. Its values are exact, whatever the download is asked for."""
    check_load_back(run)

    def write(content: IO[bytes]) -> None:
        with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(README, readme())
            for file in result_for_merging(run, with_rows=True).load_back.files(_headings(run)):
                with archive.open(file.name, "w", force_zip64=True) as member:
                    member.writelines(csv_pieces(rows_of(file.tables.stream())))

    return temporary_file(write)


def rekeyed_rows(run: ClusterRun, table: RelatedTable) -> Rows:
    check_survivors(run)
    load_back = result_for_merging(run).load_back
    (own,) = (each for each in load_back.attached if each.table.name == table.name)
    return rows_of(own.rekeyed(load_back.survivors).stream())


def _headings(run: ClusterRun) -> list[Heading]:
    return [each.heading for each in sources_of(run.project).order_by("name")]
