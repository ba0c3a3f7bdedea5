"""Streams a project's table as CSV, from a page or from the API."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq
from django.http import Http404, HttpRequest, StreamingHttpResponse
from rest_framework.request import Request

from mastering.engine.writing import Row, csv_pieces, rows_of
from mastering.projects.models import Member, Project
from mastering.projects.routes import ProjectRoute
from mastering.projects.services.audit import audit


@dataclass(frozen=True)
class Rows:
    header: Row
    rows: Iterable[Row]

    @classmethod
    def from_parquet(cls, path: Path, columns: Row | None = None) -> Self:
        file = pq.ParquetFile(path)
        return cls(columns or file.schema_arrow.names, rows_of(file.iter_batches(columns=columns)))

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(table.column_names, rows_of(table.to_batches(10_000)))


@dataclass(frozen=True)
class Export:
    file_name: str
    description: str
    read: Callable[[Project], Rows]
    """Raises `Http404`, with the reason, while there is nothing to export."""
    check: Callable[[Project], object] | None = None
    """Raises the same, where reading is too slow to try."""

    def why_missing(self, project: Project) -> str:
        try:
            (self.check or self.read)(project)
        except Http404 as reason:
            return str(reason)
        return ""

    def response(self, request: HttpRequest | Request, member: Member) -> StreamingHttpResponse:
        table = self.read(member.project)
        audit(member, "exported", file=self.file_name)
        for_spreadsheet = request.GET.get("for") == "spreadsheet"
        return StreamingHttpResponse(
            csv_pieces(table.header, table.rows, for_spreadsheet=for_spreadsheet),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{self.file_name}"'},
        )


class DownloadRoute(ProjectRoute):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that asks for text/csv gets it, though errors are JSON."""
        return super().perform_content_negotiation(request, force=True)


class ExportRoute(DownloadRoute):
    def get(self, request: Request, export: Export) -> StreamingHttpResponse:
        return export.response(request, self.member)
