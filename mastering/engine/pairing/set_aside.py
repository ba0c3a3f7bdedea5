"""Tells which stored records the rows that were set aside stand for. In doubt, a record stays."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from mastering.engine.core.records import SourceTable
from mastering.engine.core.values import codes_of, gather, joined, owners
from mastering.engine.pairing.rows import MOST_SHARERS
from mastering.engine.preparing.text import blank_to_null, clean_text
from mastering.engine.reading.sources import Reading

_MARKS = re.compile(r"""[,;:|\t"'{}]""")


def named_by_set_aside(reading: Reading) -> list[list[str]]:
    """Lists, for each row that was set aside, the cells that may be its id."""
    if not (column := reading.options.id_column):
        return [[] for _ in reading.set_aside]
    before = reading.header.index(column)
    after = len(reading.header) - 1 - before

    def ids_in(cells: list[str]) -> list[str]:
        if len(cells) == 1:  # a line that could not be split
            return _MARKS.split(cells[0])
        # The fault may lie on either side of the id.
        return cells[before:][: after > 0] + cells[::-1][after:][: before > 0]

    return [[each.strip() for each in ids_in(row.cells)] for row in reading.set_aside]


def stood_for(reading: Reading, gone: SourceTable) -> pa.Array:
    """Gives the ids of the gone records that a row set aside names, or else resembles most."""
    named = named_by_set_aside(reading)
    ids = pa.array([each for own in named for each in own], pa.string())
    found = ids.filter(pc.is_in(ids, gone.ids))
    known = {*found.to_pylist()}
    texts = [
        " ".join(row.cells)
        for row, own in zip(reading.set_aside, named, strict=True)
        if known.isdisjoint(own) and not row.repeats_an_id
    ]
    if not (texts and len(gone)):
        return found
    columns = [each.combine_chunks() for each in gone.values.columns]
    records = joined(columns + [gone.ids] * bool(reading.options.id_column), " ")
    resembled = _most_alike(pa.array(texts), records, reading.header)
    return pa.concat_arrays([found, gone.ids.take(resembled)])


def _most_alike(texts: pa.Array, records: pa.Array, header: Sequence[str]) -> pa.Array:
    """Finds the records that share most words with some text, and half the shorter one's."""
    lines = pa.concat_arrays([texts, records, pa.array([" ".join(header)])]).fill_null("")
    split = pc.split_pattern(clean_text(lines), " ")
    words = gather(owners(split), blank_to_null(split.flatten()), len(lines))
    rows, codes = owners(words), codes_of(words.flatten())
    is_value = ~np.isin(codes, codes[rows == len(lines) - 1])  # a line of JSON has the header too
    cells = (np.ones(is_value.sum()), (rows[is_value], codes[is_value]))
    matrix = csr_array(cells, shape=(len(lines), codes.max(initial=0) + 1))
    theirs, ours = matrix[: len(texts)], matrix[len(texts) : -1]
    rare = np.flatnonzero(ours.sum(axis=0) <= MOST_SHARERS)
    text, record = (theirs[:, rare] @ ours[:, rare].T).nonzero()
    shared = theirs[text].multiply(ours[record]).sum(axis=1)
    most = np.zeros(len(texts))
    np.maximum.at(most, text, shared)
    shorter = np.minimum(theirs.sum(axis=1)[text], ours.sum(axis=1)[record])
    return pa.array(record[(shared == most[text]) & (2 * shared >= shorter)])
