"""A user's own database, to which the load-back files are applied as the manual says."""

import csv
import io
import sqlite3


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Database:
    def __init__(self, **tables):
        """Each table is the text of a CSV file."""
        self._sqlite, self._names = sqlite3.connect(":memory:"), [*tables]
        for name, text in tables.items():
            self._load(name, text)

    def close(self):
        self._sqlite.close()

    def rows(self, table):
        cursor = self._sqlite.execute(f"SELECT * FROM {table} ORDER BY rowid")
        names = [each[0] for each in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def contents(self):
        return {
            x: sorted(self._sqlite.execute(f"SELECT * FROM {x}"), key=repr) for x in self._names
        }

    def apply(self, files, source, related=()):
        """Each related table is named with its own id column, and the one that has the source's."""
        self._update(source, files[f"{source}-update.csv"])
        for table, own_id, column in related:
            self._move(files[f"{source}-move-{table}.csv"], table, own_id, column, column)
        self._load("file", files[f"{source}-retire.csv"])
        self._sqlite.execute(f"DELETE FROM {source} WHERE id IN (SELECT id FROM file)")

    def reverse(self, files, source, related=()):
        self._load("file", files[f"{source}-old-rows.csv"])
        self._sqlite.execute(f"INSERT INTO {source} SELECT * FROM file")
        for table, own_id, column in related:
            self._move(files[f"{source}-move-{table}.csv"], table, own_id, column, f"old_{column}")
        self._update(source, files[f"{source}-old-values.csv"])

    def _move(self, text, table, own_id, column, new):
        self._load("file", text)
        self._sqlite.execute(
            f"UPDATE {table} SET {column} = file.{new} FROM file "
            f"WHERE {table}.{own_id} = file.{own_id}"
        )

    def _update(self, table, text):
        names = self._load("file", text)
        changes = ", ".join(
            f"""{x} = CASE WHEN file.{x} IS NULL THEN {table}.{x}
                WHEN file.{x} = '[empty]' THEN NULL
                WHEN file.{x} = '[[empty]]' THEN '[empty]' ELSE file.{x} END"""
            for x in names
            if x not in ("id", "row_of_id")
        )
        earlier = f"SELECT count(*) FROM {table} AS x WHERE id = file.id AND rowid <= {table}.rowid"
        which_row = f"AND CAST(row_of_id AS INT) = ({earlier})" * ("row_of_id" in names)
        self._sqlite.execute(
            f"UPDATE {table} SET {changes} FROM file WHERE {table}.id = file.id {which_row}"
        )

    def _load(self, name, text):
        header, *rows = csv.reader(io.StringIO(text, newline=""))
        self._sqlite.execute(f"DROP TABLE IF EXISTS {name}")
        self._sqlite.execute(f"CREATE TABLE {name} ({', '.join(f'{x} TEXT' for x in header)})")
        marks = ", ".join(["nullif(?, '')"] * len(header))
        self._sqlite.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)
        return header
