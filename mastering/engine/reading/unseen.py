"""Reads a file whose preview nobody has seen, and finds its id column."""

from mastering.engine.core.progress import Progress
from mastering.engine.core.tags import Tag
from mastering.engine.preparing.tagging import suggest_tag
from mastering.engine.reading.files import Origin
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.preview import likely_id_column
from mastering.engine.reading.sources import Reading, read_rows, reading_of
from mastering.engine.reading.table import TextTable


def read_with_found_ids(origin: Origin, options: ReadOptions, progress: Progress) -> Reading:
    findings = Findings(options)
    table = read_rows(origin, findings, progress)
    findings.settle(id_column=_own_id_column(table))
    return reading_of(table, findings)


def _own_id_column(table: TextTable) -> str:
    """Finds the column of a file's own ids.

    Ids are not compared, so a column that may link two files, such as Tax ID, is not taken.
    """
    if not (name := likely_id_column(table)):
        return ""
    tag, is_first = suggest_tag(name, table.values[name]), name == table.values.column_names[0]
    return name if tag is Tag.IGNORE or (is_first and tag in (Tag.IDENTIFIER, Tag.TEXT)) else ""
