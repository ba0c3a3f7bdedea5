"""Prepares records for comparing. The original values are never changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask, places_within
from mastering.engine.core.hashes import hashes
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Attribute, Tag
from mastering.engine.core.threads import in_threads
from mastering.engine.core.values import as_mask, codes_of, gather, offsets_of, owners
from mastering.engine.kernels.texts import before
from mastering.engine.preparing.bad_values import MOST_SHARERS, Reason, find_bad, shared_widely
from mastering.engine.preparing.company_lists import with_legal_forms
from mastering.engine.preparing.formats import DateDoubt, InferredFormats, formats_of
from mastering.engine.preparing.inferred_names import with_inferred_names
from mastering.engine.preparing.kinds import with_kinds
from mastering.engine.preparing.pools import with_pools
from mastering.engine.preparing.spellings import Spelled, nobodies, spelled

MOST_VALUES = 25
"""One record's attribute may have this many values.

Comparing two records takes the product of their numbers.
"""
_NAME_TAGS = (Tag.GIVEN_NAME, Tag.FULL_NAME)
_SURPLUS = f"after the record's first {MOST_VALUES} values"

IGNORED = pa.schema(
    {
        "attribute": pa.string(),
        "row": pa.int64(),
        "place": pa.int64(),  # among the record's original values of the attribute
        "value": pa.string(),
        "cleaned": pa.string(),
        "reason": pa.string(),
    }
)


@dataclass(frozen=True)
class Prepared:
    records: Records
    """These hold the cleaned values of all attributes but the ignored ones."""
    ignored: pa.Table
    """Lists the original values that count as missing, in the columns of `IGNORED`."""
    date_doubts: Sequence[DateDoubt] = ()

    def usable(self, originals: Records) -> Records:
        """Gives the original records, less the values that count as missing."""
        values = dict(originals.values)
        for name in self.ignored["attribute"].unique().to_pylist():
            rows, texts = owners(values[name]), values[name].flatten()
            kept = np.ones(len(rows), bool)
            bad = self.ignored.filter(pc.field("attribute") == name)
            kept[offsets_of(values[name])[bad["row"].to_numpy()] + bad["place"].to_numpy()] = False
            values[name] = gather(rows[kept], texts.filter(kept), len(originals))
        return replace(originals, values=values)


def prepare(
    originals: Records,
    progress: Progress = unwatched,
    formats: InferredFormats | None = None,
    shared: Mapping[str, Ints] | None = None,
    known: Mapping[str, Spelled] | None = None,
) -> Prepared:
    """Cleans the records.

    A part of the records needs the whole's formats, and the hashes of its shared values. It
    may bring the spellings that were cleaned to find those.
    """
    formats = formats or formats_of(originals)
    attributes = originals.schema.cleaned
    known = known or _spellings(originals, formats, _NAME_TAGS)
    name_hashes = _name_hashes(originals, known) if shared is None else None
    is_nobody = nobodies(originals)

    def work(attribute: Attribute) -> tuple[pa.ListArray, pa.Table]:
        spellings = known.get(attribute.name) or spelled(originals, attribute, formats)
        if attribute.tag in (Tag.GIVEN_NAME, Tag.SURNAME):
            spellings = spellings.with_placeholders_at(is_nobody)
        is_shared = np.zeros(len(spellings.cleaned), bool)
        if attribute.tag in MOST_SHARERS and name_hashes is not None:
            codes = codes_of(spellings.cleaned)
            held = _sharers(spellings, codes, codes >= 0, name_hashes)
            common = shared_widely(*held, attribute, len(originals))
            is_shared = np.isin(codes, common)
        elif shared and len(shared.get(attribute.name, ())):
            is_shared = np.isin(hashes(spellings.cleaned.fill_null("")), shared[attribute.name])
        return _without_bad(originals, attribute, spellings, is_shared)

    # The longest go first, so that no core waits for one at the end.
    by_size = sorted(attributes, key=lambda each: -originals.values[each.name].nbytes)
    results, made = in_threads(work, by_size), {}
    for done, attribute in enumerate(by_size):
        progress("Cleaning values", done / len(attributes))
        made[attribute.name] = next(results)
    values = {each.name: made[each.name][0] for each in attributes}
    ignored = [IGNORED.empty_table(), *(made[each.name][1] for each in attributes)]
    records = with_inferred_names(replace(originals, values=values))
    records = with_pools(with_legal_forms(originals, with_kinds(originals, records)))
    return Prepared(records, pa.concat_tables(ignored), formats.doubts)


def sharers_spellings(originals: Records, formats: InferredFormats) -> dict[str, Spelled]:
    """Cleans the attributes whose values may be widely shared, and their holders' names."""
    return _spellings(originals, formats, (*_NAME_TAGS, *MOST_SHARERS))


def sharers(originals: Records, known: Mapping[str, Spelled]) -> dict[Attribute, tuple[Ints, Ints]]:
    """Hashes the values and names of a part of the records, for `shared_widely`."""
    name_hashes = _name_hashes(originals, known)
    found = {}
    for attribute in originals.schema.cleaned:
        if attribute.tag in MOST_SHARERS:
            spellings = known[attribute.name]
            values, is_read = hashes(spellings.cleaned.fill_null("")), spellings.cleaned.is_valid()
            found[attribute] = _sharers(spellings, values, as_mask(is_read), name_hashes)
    return found


def _sharers(
    spellings: Spelled, values: Ints, is_read: Mask, name_hashes: Ints
) -> tuple[Ints, Ints]:
    """Pairs each value with its holder's name. `values` has a number for each spelling."""
    names = name_hashes[spellings.rows]
    both = is_read[spellings.spelling_of] & (names != 0)
    return values[spellings.spelling_of[both]], names[both]


def _spellings(
    originals: Records, formats: InferredFormats, tags: Collection[Tag]
) -> dict[str, Spelled]:
    attributes = (each for each in originals.schema.cleaned if each.tag in tags)
    return {each.name: spelled(originals, each, formats) for each in attributes}


def _name_hashes(originals: Records, known: Mapping[str, Spelled]) -> Ints:
    """Hashes the first word of each record's name, and gives 0 where there is none."""
    given = np.zeros(len(originals), np.int64)
    for each in (known[x.name] for x in originals.schema.cleaned if x.tag in _NAME_TAGS):
        words = before(each.cleaned, " ")
        found = (hashes(words.fill_null("")) * as_mask(words.is_valid()))[each.spelling_of]
        at = np.flatnonzero((found != 0) & (given[each.rows] == 0))
        at = at[np.diff(each.rows[at], prepend=-1) > 0]
        given[each.rows[at]] = found[at]
    return given


def _without_bad(
    records: Records, attribute: Attribute, spellings: Spelled, shared: Mask
) -> tuple[pa.ListArray, pa.Table]:
    written, cleaned, latin, placeholders, rows, spelling_of = spellings
    bad = find_bad(written, cleaned, attribute, records.schema, placeholders, shared)
    applies = np.array([bad[reason] for reason in Reason])
    is_bad = np.logical_or.reduce(applies)[spelling_of]
    is_surplus = _is_surplus(rows, ~is_bad)
    is_bad |= is_surplus
    places = np.flatnonzero(is_bad)
    left_out = spelling_of[places]
    reasons = np.where(is_surplus[places], len(Reason), applies[:, left_out].argmax(axis=0))
    columns = [
        pa.repeat(attribute.name, len(places)),
        rows[places],
        places - np.searchsorted(rows, rows[places]),
        written.take(left_out),
        cleaned.take(left_out),
        pa.array([*map(str, Reason), _SURPLUS]).take(reasons),
    ]
    rows, good = rows[~is_bad], spelling_of[~is_bad]
    texts = cleaned.take(good)
    if latin.null_count < len(latin):
        # The Latin form comes first, for the steps that look at only one value.
        rows, texts = np.tile(rows, 2), pa.concat_arrays([latin.take(good), texts])
    return gather(rows, texts, len(records)), pa.table(columns, schema=IGNORED)


def _is_surplus(rows: Ints, is_good: Mask) -> Mask:
    is_surplus = np.zeros(len(rows), bool)
    if (rows[MOST_VALUES:] == rows[:-MOST_VALUES]).any():
        is_surplus[is_good] = places_within(rows[is_good]) >= MOST_VALUES
    return is_surplus
