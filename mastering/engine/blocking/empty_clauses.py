"""Says why a clause of a blocking model finds no pairs."""

import numpy as np
import pyarrow.compute as pc

from mastering.engine.blocking.model import Clause, Nearest
from mastering.engine.core.arrays import Mask, places_within
from mastering.engine.core.errors import quoted
from mastering.engine.core.records import Records
from mastering.engine.core.values import combined_codes


def why_no_pairs(clause: Clause, records: Records, comparisons: int, *, is_sampled: bool) -> str:
    """Gives the first cause that holds, from empty columns to terms that are too strict."""
    needed = [
        term.attribute
        for term in clause.terms
        if term.attribute and (isinstance(term, Nearest) or not term.is_null)
    ]
    filled = {name: _is_filled(records, name) for name in needed}
    for name, has_value in filled.items():
        if not has_value.any():
            return f"No record has a value in {quoted(name)} that cleaning could use."
    has_all = np.logical_and.reduce([np.ones(len(records), bool), *filled.values()])
    names, sources = " and ".join(map(quoted, filled)), np.unique(records.source_of[has_all])
    if has_all.sum() < 2:
        return f"Fewer than two records have values in {names or 'any column'}."
    if len(sources) == 1 and (only := records.schema.sources[sources[0]]).no_pairs_within:
        return (
            f"Only {quoted(only.name)} has {f'values in {names}' if names else 'records'}, "
            "and its rows are not compared with each other."
        )
    if not comparisons:
        return "No two records that may be compared have alike values here. Loosen or drop a term."
    if is_sampled:
        return "The sample of records had no such pair, so all the records have few or none."
    return "Some records have a part in common, but no two pass every term. Loosen or drop a term."


def telling_records(clause: Clause, records: Records) -> Records:
    """Keeps two records for each source and set of filled values: all that `why_no_pairs` needs."""
    names = sorted({term.attribute for term in clause.terms if term.attribute})
    filled = (_is_filled(records, name).astype(np.int8) for name in names)
    kind_of = combined_codes([records.source_of, *filled])
    return records.keeping(names).take(np.flatnonzero(places_within(kind_of) < 2))


def _is_filled(records: Records, attribute: str) -> Mask:
    lengths = pc.list_value_length(records.values[attribute]).fill_null(0)
    return np.asarray(lengths) > 0
