"""Prepares records for comparing. The original values are never changed."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.preparing.addresses import clean_address
from mastering.engine.preparing.dates import clean_date
from mastering.engine.preparing.emails import clean_email
from mastering.engine.preparing.numbers import clean_number
from mastering.engine.preparing.phones import clean_phone
from mastering.engine.preparing.text import blank_to_null, clean_text, without_placeholders

_CLEANERS: dict[Tag, Callable[[pa.Array], pa.Array]] = {
    Tag.ADDRESS: clean_address,
    Tag.BIRTHDATE: clean_date,
    Tag.COORDINATES: clean_number,
    Tag.DATE: clean_date,
    Tag.EMAIL: clean_email,
    Tag.NUMBER: clean_number,
    Tag.PHONE: clean_phone,
}


def prepare(records: Records, progress: Progress = unwatched) -> Records:
    """The same records, holding the cleaned values of the attributes that are compared."""
    values = {}
    attributes = records.schema.compared
    for done, attribute in enumerate(attributes):
        progress("Cleaning values", done / len(attributes))
        column = records.values[attribute.name]
        # Source by source, because each has its own way to write dates and amounts.
        parts = [clean(column[rows], attribute.tag) for rows in records.source_rows]
        values[attribute.name] = pa.concat_arrays(parts)
    return replace(records, values=values)


def clean(values: pa.Array, tag: Tag) -> pa.Array:
    encoded = without_placeholders(values).dictionary_encode()
    return blank_to_null(_CLEANERS.get(tag, clean_text)(encoded.dictionary)).take(encoded.indices)
