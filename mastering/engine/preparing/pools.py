"""Lets several attributes be compared as one: a home number may equal a mobile number."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.records import Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import first, gather, joined, owners


def with_pools(prepared: Records) -> Records:
    """Gives the first attribute of each pool the others' cleaned values, after its own."""
    values, size = dict(prepared.values), len(prepared)
    for name, others in prepared.schema.pools.items():
        members = [values[each] for each in (name, *others)]
        if prepared.schema.tag_of(name) is Tag.COORDINATES:
            values[name] = gather(np.arange(size), _points(members), size)
        else:
            rows = np.concatenate([owners(each) for each in members])
            values[name] = gather(rows, pa.concat_arrays([x.flatten() for x in members]), size)
    return replace(prepared, values=values)


def _points(members: list[pa.ListArray]) -> pa.Array:
    """Joins each record's first two numbers, as a latitude and a longitude are one value."""
    numbers = joined([first(each) for each in members], " ")
    return pc.replace_substring_regex(numbers, r"^(\S+ \S+) .*", r"\1")
