"""Names each cluster as a reader would: by the person, company or thing that it is about."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints
from mastering.engine.core.records import Records
from mastering.engine.core.schema import ID_TAGS, Schema, Tag
from mastering.engine.core.values import as_mask, codes_of, combined_codes, first, joined
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.headers import header_words

_LONGEST = 80
_NAME_PARTS = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.SUFFIX)
_CALLED_A_NAME = re.compile(r"(name|title)$|^(product|item)$")


def cluster_names(originals: Records, cluster_of: Ints) -> pa.Array:
    """Gives a name for each cluster, where `cluster_of` numbers the records' clusters from 0.

    It is the name that most of the cluster's records have, as one of them wrote it. A tie goes to
    mixed case and then to the longer name. A cluster with no value at all gets a record's id.
    """
    names, ranks = _record_names(originals)
    same = combined_codes([cluster_of, codes_of(pc.utf8_lower(names))])
    is_one_case = as_mask(pc.or_(pc.utf8_is_upper(names), pc.utf8_is_lower(names)))
    lengths = pc.utf8_length(names).to_numpy()
    order = np.lexsort([-lengths, is_one_case, -np.bincount(same)[same], ranks, cluster_of])
    best = order[np.unique(cluster_of[order], return_index=True)[1]]
    return pc.utf8_slice_codeunits(names.take(best), 0, _LONGEST)


def record_name(schema: Schema, values: Mapping[str, str | None]) -> str:
    """Names one record in the same way, from its text for each attribute. It may be empty."""
    names = (" ".join(values.get(x) or "" for x in way).split() for way in _ways_of_naming(schema))
    return " ".join(next(filter(None, names), []))[:_LONGEST]


def _record_names(originals: Records) -> tuple[pa.Array, Ints]:
    """Gives each record's best name, and how far down the ways of naming it was found."""
    names, ranks = pa.nulls(len(originals), pa.string()), np.zeros(len(originals), np.int64)
    for attributes in _ways_of_naming(originals.schema):
        if not names.null_count:
            break
        ranks += as_mask(names.is_null())
        parts = [first(originals.values[each]).cast(pa.string()) for each in attributes]
        names = pc.coalesce(names, joined(parts, " "))
    names = pc.replace_substring_regex(pc.coalesce(names, originals.ids), r"\s+", " ")
    return names, ranks


def _ways_of_naming(schema: Schema) -> list[list[str]]:
    """Lists the sets of attributes that together make a name, the most fitting set first."""
    order = [each.name for each in schema.attributes]
    parts = [name for tag in _NAME_PARTS for name in schema.tagged(tag)[:1]]
    is_whole = schema.tagged(Tag.GIVEN_NAME) and schema.tagged(Tag.SURNAME)
    full = [[name] for name in schema.tagged(Tag.FULL_NAME)]
    people = [each for each in ([parts, *full] if is_whole else [*full, parts]) if each]
    things = [x for x in schema.tagged(Tag.TEXT) if _CALLED_A_NAME.search(header_words(x))]
    # A site's name comes before its director's, but a job title comes after its holder's name.
    first_person = min((order.index(x) for each in people for x in each), default=len(order))
    leading = [] if is_whole else [x for x in things if order.index(x) < first_person]
    company = listed_company(schema)
    others = sorted(schema.compared, key=lambda each: each.tag in ID_TAGS)
    rest = [
        *things,
        *schema.tagged(Tag.COMPANY),
        *schema.tagged(Tag.EMAIL),
        *(x.name for x in others),
    ]
    return [
        *([[company.name]] if company else []),
        *([name] for name in leading),
        *people,
        *([name] for name in rest),
    ]
