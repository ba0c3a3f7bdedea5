"""Gives a list's rows ids that outlast a new version of it, as row numbers would not."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import SourceTable
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.limits import MAX_ID_CHARACTERS
from mastering.engine.reading.preview import likely_id_column
from mastering.engine.reading.sources import reading_of
from mastering.engine.reading.table import TextTable


def with_lasting_ids(table: TextTable, findings: Findings) -> SourceTable:
    """Takes the id column, or else the first that tells the rows apart, or else a hash of each."""
    findings.settle(id_column=findings.options.id_column or likely_id_column(table))
    if findings.options.id_column:
        return reading_of(table, findings).table
    values = table.values.combine_chunks()
    columns = [each.chunk(0) for each in values.columns]
    for name, column in zip(values.column_names, columns, strict=True):
        is_distinct = pc.count_distinct(column).as_py() == len(column)
        if is_distinct and pc.max(pc.utf8_length(column)).as_py() <= MAX_ID_CHARACTERS:
            findings.settle(id_column=name)
            return SourceTable(column, values)
    rows = pc.binary_join_element_wise(*columns, "\0", null_handling="replace")
    return SourceTable(pa.array([f"{each % 2**64:016x}" for each in hashes(rows).tolist()]), values)
