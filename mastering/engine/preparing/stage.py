"""Cleans records, on any backend. Formats and widely shared values are settled over all of them."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.shuffles import by_hash
from mastering.engine.core.arrays import Ints
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.preparing.bad_values import MOST_SHARERS, shared_widely
from mastering.engine.preparing.formats import (
    DateDoubt,
    infer_formats,
    pooled,
    spellings_in,
)
from mastering.engine.preparing.phone_countries import (
    codes_in,
    contested_among,
    digit_hashes,
    placed_numbers,
    with_country_codes,
)
from mastering.engine.preparing.prepare import Prepared, prepare, sharers, sharers_spellings
from mastering.engine.preparing.spellings import Spelled


def prepare_records(
    originals: Dataset[Records], progress: Progress = unwatched
) -> Dataset[Prepared]:
    progress("Cleaning values", 0)
    watched = originals.backend.watching(progress)
    contested = _contested_phones(originals)
    if not originals.is_split:  # one partition settles formats and shared values as it cleans
        return originals.map(
            lambda own: with_country_codes(prepare(own, watched), own, contested)
        ).persist()
    samples = reduce(pooled, originals.partitions.map(spellings_in).stream())
    formats = infer_formats(originals.schema, samples)
    spellings = originals.map(lambda own: sharers_spellings(own, formats)).persist()
    shared = _shared_values(originals, spellings)

    def cleaned(own: Records, known: Mapping[str, Spelled]) -> Prepared:
        return with_country_codes(prepare(own, watched, formats, shared, known), own, contested)

    return originals.join(spellings, cleaned).persist()


def cleaning_notes(prepared: Dataset[Prepared]) -> tuple[Sequence[DateDoubt], int]:
    """Gives the doubts about the order of dates, and the number of values that were left out."""
    notes = prepared.partitions.map(lambda own: (own.date_doubts, len(own.ignored))).collect()
    return notes[0][0], sum(ignored for _, ignored in notes)


def _contested_phones(originals: Dataset[Records]) -> pa.Array:
    """Gives the digits that phone numbers of two countries have."""
    if len(set[str]().union(*originals.partitions.map(codes_in).collect())) < 2:
        return pa.array([], pa.string())
    numbers = originals.partitions.map(placed_numbers)
    by_digits = by_hash(numbers, digit_hashes, originals.layout.count)
    return pa.concat_arrays(by_digits.map(contested_among).collect())


def _shared_values(
    originals: Dataset[Records], spellings: Dataset[dict[str, Spelled]]
) -> dict[str, Ints]:
    """Gives the hashes of each attribute's values that go with too many different names."""
    contacts = [each for each in originals.schema.cleaned if each.tag in MOST_SHARERS]
    if not contacts:
        return {}
    size = len(originals)

    def holders(own: Records, known: Mapping[str, Spelled]) -> pa.Table:
        values, names = zip(*map(sharers(own, known).__getitem__, contacts), strict=True)
        contact = np.repeat(np.arange(len(contacts), dtype=np.int16), [*map(len, values)])
        columns = [contact, np.concatenate(values), np.concatenate(names)]
        return pa.table(columns, ["contact", "value", "name"])

    def too_common(own: pa.Table) -> list[Ints]:
        contact, values, names = (column.to_numpy() for column in own.columns)
        return [
            shared_widely(values[contact == number], names[contact == number], attribute, size)
            for number, attribute in enumerate(contacts)
        ]

    held = originals.join(spellings, holders).partitions
    by_value = by_hash(held, lambda own: own["value"].to_numpy(), held.count)
    found = zip(*by_value.map(too_common).collect(), strict=True)
    return {each.name: np.concatenate(x) for each, x in zip(contacts, found, strict=True)}
