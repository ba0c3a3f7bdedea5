"""Sends a project's files, from a page or from the API. A table comes as CSV, XLSX or Parquet."""

import mimetypes
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from django.http import FileResponse, Http404, HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from mastering.engine.core.errors import InputError
from mastering.engine.core.names import visible
from mastering.engine.core.writing import (
    Rows,
    csv_pieces,
    write_parquet,
    write_sheets,
    write_workbook,
)
from mastering.projects.models import Member, Project
from mastering.projects.routes import ProjectRoute
from mastering.projects.runs import Run
from mastering.projects.services.audit import EXPORTED, audit

_WRITERS = {"xlsx": write_workbook, "parquet": write_parquet}
TABLE_FORMATS = ("csv", *_WRITERS)


@dataclass(frozen=True)
class Export:
    name: str
    description: str
    read: Callable[[Project], Rows | bytes | IO[bytes]]
    """Raises `Http404`, with the reason, while there is nothing to export."""
    check: Callable[[Project], object] | None = None
    """Raises the same, quickly."""
    formats: tuple[str, ...] = TABLE_FORMATS
    """What is not a table has just one format."""
    sheets: Callable[[Project], Mapping[str, Rows]] | None = None
    """Divides the table for a workbook."""

    run: Callable[[Project], Run] | None = None
    """Gives the run whose records `read` goes through, on the open backend, if it does."""
    state: Callable[[Project], object] | None = None
    """Gives what else it rests on then, beside the results."""

    @property
    def is_table(self) -> bool:
        return self.formats == TABLE_FORMATS

    def why_missing(self, project: Project) -> str:
        try:
            if self.check:
                self.check(project)
        except (Http404, InputError) as reason:
            return str(reason)
        return ""

    def response(
        self, request: HttpRequest | Request, member: Member, format: str = "csv"
    ) -> StreamingHttpResponse:
        content, file_name = self.read(member.project), f"{self.name}.{format}"
        if isinstance(content, bytes):
            kind = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
            response = StreamingHttpResponse([content], kind)
        elif not isinstance(content, Rows):
            response = FileResponse(content, filename=f"file.{format}")
        elif format == "csv":
            pieces = csv_pieces(content, for_spreadsheet=request.GET.get("for") == "spreadsheet")
            response = StreamingHttpResponse(pieces, "text/csv; charset=utf-8")
        elif format == "xlsx" and self.sheets:
            response = _through_a_file(partial(write_sheets, self.sheets(member.project)), format)
        else:
            response = _through_a_file(partial(_WRITERS[format], content), format)
        saved_as = visible(PurePosixPath(file_name).name)
        response["Content-Disposition"] = content_disposition_header(True, saved_as) or ""
        audit(member, EXPORTED, file=file_name)
        return response


def _through_a_file(write: Callable[[IO[bytes]], object], format: str) -> FileResponse:
    """Writes to a file before sending it.

    These formats end with an index, and a refusal must come before the first byte.
    """
    return FileResponse(temporary_file(write), filename=f"table.{format}")


def temporary_file(write: Callable[[IO[bytes]], object]) -> IO[bytes]:
    file = TemporaryFile()  # noqa: SIM115 - its reader closes it
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


def parquet_rows(path: Path) -> Rows:
    file = pq.ParquetFile(path)
    batches = ([x.cast(pa.string()) for x in batch.columns] for batch in file.iter_batches())
    return Rows(file.schema_arrow.names, batches, file.metadata.num_rows)


def rows_of(tables: Iterator[pa.Table]) -> Rows:
    """Takes a table in at least one piece. Its length is known only if that is the only one."""
    first, *others = map(Rows.of_table, islice(tables, 2))
    if not others:
        return first
    pieces = chain([first, *others], map(Rows.of_table, tables))
    return Rows(first.header, (batch for piece in pieces for batch in piece.batches))


class DownloadRoute(ProjectRoute):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that asks for text/csv gets it, though errors are JSON."""
        return super().perform_content_negotiation(request, force=True)
