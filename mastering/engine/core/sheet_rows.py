"""Writes the rows of a worksheet as XML, a column at a time.

XlsxWriter makes a Python call for each cell, which takes minutes for a million records. So it
writes all of a workbook but the rows under the headers, and these are then put in.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from tempfile import NamedTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_DATE = datetime(1980, 1, 2)
"""A workbook carries this date, so that the same rows always give the same file."""

_END_OF_ROWS = b"</sheetData>"
_DIMENSION = re.compile(rb"<dimension [^>]*/>")
"""This element is optional, and would say that the sheet has only its header."""
_NOT_FOR_XML = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
_MAY_BE_NOT_FOR_XML = r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x[0-9A-Fa-f]{4}_"
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_FIRST_ROW = 2


def insert_rows(
    workbook: IO[bytes], batches: Mapping[int, Iterable[Sequence[pa.Array]]], file: IO[bytes]
) -> None:
    """Copies a workbook to `file`, and adds rows to the sheets at some places, counted from 0."""
    rows_of = {f"xl/worksheets/sheet{place + 1}.xml": each for place, each in batches.items()}
    with ZipFile(workbook) as old, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            # Only from a whole file is it known whether ZIP64 is needed, which Excel dislikes.
            with NamedTemporaryFile() as part:
                content = old.read(name)
                if name in rows_of:
                    start, rest = _DIMENSION.sub(b"", content, 1).split(_END_OF_ROWS)
                    part.write(start)
                    _write_rows(rows_of[name], part)
                    content = _END_OF_ROWS + rest
                part.write(content)
                part.flush()
                os.utime(part.name, (NO_DATE.timestamp(),) * 2)
                new.write(part.name, name)


def _write_rows(batches: Iterable[Sequence[pa.Array]], part: IO[bytes]) -> None:
    number = _FIRST_ROW
    for columns in batches:
        count = len(columns[0])
        numbers = pa.array(np.arange(number, number + count)).cast(pa.string())
        lines = _joined('<row r="', numbers, '">', *map(_cells, columns), "</row>")
        part.write(pc.binary_join(pa.ListArray.from_arrays([0, count], lines), "")[0].as_buffer())
        number += count


def _cells(values: pa.Array) -> pa.Array:
    """Gives each cell's XML. Text stays text, so that none is a formula or loses a zero."""
    if pa.types.is_boolean(values.type):
        cells = pc.if_else(values, '<c t="b"><v>1</v></c>', '<c t="b"><v>0</v></c>')
    elif pa.types.is_string(values.type):
        is_padded = not pc.utf8_trim_whitespace(values).equals(values)
        start = '<t xml:space="preserve">' if is_padded else "<t>"
        cells = _joined(f'<c t="inlineStr"><is>{start}', _escaped(values), "</t></is></c>")
    else:
        cells = _joined("<c><v>", values.cast(pa.string()), "</v></c>")
    return cells.fill_null("<c/>")


def _escaped(texts: pa.Array) -> pa.Array:
    # One search through all the text is many times quicker than one in each cell.
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts.fill_null("")), "")
    content = bytes(whole[0].as_buffer())
    for mark, entity in _ENTITIES.items():
        if mark.encode() in content:
            texts = pc.replace_substring(texts, mark, entity)
    if pc.match_substring_regex(whole, _MAY_BE_NOT_FOR_XML)[0].as_py():
        coded = [x and re.sub(_NOT_FOR_XML, _as_code, x) for x in texts.to_pylist()]
        texts = pa.array(coded, pa.string())
    return texts


def _as_code(found: re.Match[str]) -> str:
    """Writes a character as Excel does where XML cannot hold it, such as `_x000D_`."""
    return f"_x{ord(found[0]):04X}_"


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
