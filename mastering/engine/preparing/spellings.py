"""Cleans an attribute's values, each source's distinct spellings once."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.pairs import directed_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Tag
from mastering.engine.core.tags import NOBODIES
from mastering.engine.core.values import as_mask, dictionary_encode, first, joined, owners
from mastering.engine.preparing.bad_values import placeholders_among
from mastering.engine.preparing.cleaning import clean, clean_in_latin
from mastering.engine.preparing.formats import ColumnFormat, InferredFormats
from mastering.engine.preparing.lookups import Lookups


class Spelled(NamedTuple):
    written: pa.Array
    cleaned: pa.Array
    latin: pa.Array
    """Each is cleaned from the value's other spelling, where it has one."""
    is_placeholder: Mask
    rows: Ints
    spelling_of: Ints
    """Each of the flattened values has its spelling here, and its record in `rows`."""

    def with_placeholders_at(self, is_wanted: Mask) -> "Spelled":
        """Marks these records' values as placeholders.

        They become spellings of their own, since others may hold them too.
        """
        at = np.flatnonzero(is_wanted[self.rows])
        if not len(at):
            return self
        spelling_of = self.spelling_of.copy()
        spelling_of[at] = len(self.written) + np.arange(len(at))
        written, cleaned, latin = (
            pa.concat_arrays([each, each.take(self.spelling_of[at])]) for each in self[:3]
        )
        is_placeholder = np.append(self.is_placeholder, np.ones(len(at), bool))
        return Spelled(written, cleaned, latin, is_placeholder, self.rows, spelling_of)


def spelled(records: Records, attribute: Attribute, formats: InferredFormats) -> Spelled:
    """Cleans source by source, as each has its own way to write dates and amounts."""
    values, lookups = records.values[attribute.name], Lookups(records.schema.lookups)
    tag, count, parts = attribute.tag, 0, []
    countries = countries_of(records) if tag is Tag.PHONE else None
    for rows, own in zip(records.source_rows, formats.by_source, strict=True):
        column_format = own.get(attribute.name, ColumnFormat())
        encoded = dictionary_encode(values[rows].flatten())
        written, spelling_of = encoded.dictionary, encoded.indices.to_numpy()
        own_countries = None
        if countries is not None and countries.null_count < len(countries):
            written, own_countries, spelling_of = _by_country(
                written, spelling_of, countries[rows].take(owners(values[rows]))
            )
        cleaned = clean(written, tag, lookups, column_format, own_countries)
        latin = clean_in_latin(written, tag, lookups)
        is_placeholder = placeholders_among(written, cleaned, tag, lookups, column_format)
        parts.append((written, cleaned, latin, is_placeholder, spelling_of + count))
        count += len(written)
    *texts, flags, places = zip(*parts, strict=True)
    written, cleaned, latin = map(pa.concat_arrays, texts)
    return Spelled(
        written, cleaned, latin, np.concatenate(flags), owners(values), np.concatenate(places)
    )


def nobodies(records: Records) -> Mask:
    """Marks the records whose two names together stand for nobody, as John Doe's do."""
    schema, found = records.schema, np.zeros(len(records), bool)
    for given, surname in zip(
        schema.tagged(Tag.GIVEN_NAME), schema.tagged(Tag.SURNAME), strict=False
    ):
        surnames = pc.ascii_upper(first(records.values[surname]))
        rows = pc.indices_nonzero(pc.is_in(surnames, pa.array([last for _, last in NOBODIES])))
        names = joined(
            [pc.ascii_upper(first(records.values[given], rows)), surnames.take(rows)], " "
        )
        found[rows.to_numpy()] |= as_mask(pc.is_in(names, pa.array(map(" ".join, NOBODIES))))
    return found


def countries_of(records: Records) -> pa.Array:
    """Gives the code of each record's own country, or null."""
    found = [pa.nulls(len(records), pa.string())]
    for name in records.schema.tagged(Tag.COUNTRY):
        encoded = first(records.values[name]).dictionary_encode()
        codes = clean(encoded.dictionary, Tag.COUNTRY, Lookups(records.schema.lookups))
        found.append(
            pc.if_else(pc.equal(pc.utf8_length(codes), 2), codes, None).take(encoded.indices)
        )
    return pc.coalesce(*found)


def _by_country(
    written: pa.Array, spelling_of: Ints, countries: pa.Array
) -> tuple[pa.Array, pa.Array, Ints]:
    """Makes two spellings of one text in two countries, and gives each spelling's country."""
    encoded = countries.dictionary_encode("encode")
    both = pa.array(directed_keys(spelling_of, encoded.indices.to_numpy())).dictionary_encode()
    text, country = split_keys(both.dictionary.to_numpy())
    return written.take(text), encoded.dictionary.take(country), both.indices.to_numpy()
