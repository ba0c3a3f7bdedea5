"""Names the columns that Samewise adds to a user's, and settles a clash with one of theirs.

`entity_id` is Samewise's id in every table. A file's own is then `entity_id (in the file)`.
"""

from collections.abc import Collection, Mapping

import pyarrow as pa

CERTAINTY = pa.schema(
    {"cluster_size": pa.int64(), "confidence": pa.float64(), "cluster_approved": pa.bool_()}
)
OWN_COLUMNS = frozenset({"entity_id", "group_id", *CERTAINTY.names})
IN_THE_FILE = "{} (in the file)"


def giving_way(theirs: Mapping[str, pa.Array], ours: Collection[str]) -> dict[str, pa.Array]:
    """Renames those of a user's columns whose names Samewise needs in the same table."""
    taken, renamed = OWN_COLUMNS.intersection(ours), {}
    for name, values in theirs.items():
        new_name = name
        while new_name in taken or (new_name != name and new_name in theirs):
            new_name = IN_THE_FILE.format(new_name)
        renamed[new_name] = values
    return renamed


def name_among(column: str, names: Collection[str]) -> str:
    """Finds the name under which a user's column stands in a table that Samewise wrote."""
    renamed = IN_THE_FILE.format(column)
    return renamed if column in OWN_COLUMNS and renamed in names else column


def with_certainty(table: pa.Table, certainty: pa.Table) -> pa.Table:
    """Puts the columns of `CERTAINTY` after a table's others."""
    columns = giving_way(dict(zip(table.column_names, table.columns, strict=True)), CERTAINTY.names)
    return pa.table(columns | {name: certainty[name] for name in CERTAINTY.names})


def without_certainty(table: pa.Table) -> pa.Table:
    """Does the reverse of `with_certainty`. An earlier release published no such columns."""
    has_them = table.column_names[-len(CERTAINTY) :] == CERTAINTY.names
    return table.drop_columns(CERTAINTY.names) if has_them else table
