"""What every database's connector must do. A test file inherits these for its own database."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import unwatched
from mastering.engine.core.writing import Rows
from mastering.sources.connectors import connector_for

AWKWARD = ["100% (net)", 'a "b" `c`', ":d ?", "Straße 😀", "name", "NAME", "ü" * 70, "ü" * 71]


def fetched(url, query, progress=unwatched):
    with TemporaryDirectory() as folder:
        count = connector_for(url).fetch(query, path := Path(folder, "result"), progress)
        table = pq.ParquetFile(path).read()
    assert count == len(table)
    return table.column_names, [*zip(*(x.to_pylist() for x in table.columns), strict=True)]


def export(url, header, rows, name="results", progress=unwatched):
    return connector_for(url).replace_table(name, Rows.of_lists(header, rows), progress)


class CancelledError(Exception):
    pass


def cancel(stage, done):
    if stage != "Running the query":
        raise CancelledError


class AnyDatabase:
    """It needs the fixtures `url`, and `theirs`, which runs a statement as the database's owner."""

    def test_values_are_read_as_text_in_the_querys_order(self, url, theirs):
        theirs("CREATE TABLE people (id varchar(9), big bigint, born date, phone float8, fax int)")
        theirs("INSERT INTO people VALUES ('007', 9007199254740993, '1990-01-25', 5551234, NULL)")
        theirs("INSERT INTO people VALUES ('008', 0, NULL, 0.25, 1)")
        query = "SELECT *, '100% :x ?' AS id FROM people ORDER BY big -- a comment;\n;"
        assert fetched(url, query) == (
            ["id", "big", "born", "phone", "fax", "id"],
            [
                ("008", "0", None, "0.25", "1", "100% :x ?"),
                ("007", "9007199254740993", "1990-01-25", "5551234", None, "100% :x ?"),
            ],
        )

    @pytest.mark.parametrize(
        "query",
        [
            "DELETE FROM people",
            "DELETE FROM people RETURNING id",
            "DROP TABLE people",
            "SELECT 1; DELETE FROM people; COMMIT",
            "SELECT * FROM nowhere",
            "-- nothing",
        ],
    )
    def test_a_query_that_is_wrong_or_would_write_is_refused(self, url, theirs, query):
        theirs("CREATE TABLE people AS SELECT 1 AS id")
        with pytest.raises(InputError):
            fetched(url, query)
        assert theirs("SELECT * FROM people") == [(1,)]

    def test_what_is_written_is_read_back_whatever_the_columns_are_called(self, url, theirs):
        row = ("007", "'); --", "😀 Ελλάδα", "x" * 100_000, "a\nb", "%s", "\\N", None)
        export(url, ["old"], [["1"]], name="100% results")
        for _ in range(2):
            assert export(url, AWKWARD, [row, [""] * 8], name="100% results") == 2
        names, rows = fetched(url, f"SELECT * FROM {self.quote}100% results{self.quote}")
        assert rows == [row, (None,) * 8]
        assert (names[:3], len(set(names))) == (AWKWARD[:3], 8)

    def test_more_rows_than_a_batch_are_all_written_and_read(self, url, theirs):
        rows = [(str(n),) for n in range(10_001)]
        assert export(url, ["n"], rows) == len(rows)
        assert fetched(url, "SELECT * FROM results")[1] == rows
        with pytest.raises(CancelledError):
            fetched(url, "SELECT * FROM results", cancel)

    def test_columns_come_and_go_in_a_table_of_samewises_own(self, url, theirs):
        export(url, ["old", "kept"], [["1", "2"]])
        export(url, ["new", "kept"], [["3", "4"]])
        assert fetched(url, "SELECT * FROM results") == (["kept", "new"], [("4", "3")])
        assert export(url, ["new", "kept"], []) == 0
        assert fetched(url, "SELECT * FROM results") == (["kept", "new"], [])

    def test_a_table_that_samewise_did_not_make_is_left_alone(self, url, theirs):
        theirs("CREATE TABLE results AS SELECT 'precious' AS orders")
        with pytest.raises(InputError, match="not marked as Samewise's own"):
            export(url, ["entity_id"], [["1"]])
        assert theirs("SELECT * FROM results") == [("precious",)]

    def test_an_export_that_is_cut_short_loses_nothing(self, url, theirs):
        with pytest.raises(CancelledError):
            export(url, ["old"], [["1"]], progress=cancel)
        with pytest.raises(InputError, match="results"):
            fetched(url, "SELECT * FROM results")
        export(url, ["old"], [["1"]])
        with pytest.raises(CancelledError):
            export(url, ["new"], [["2"]], progress=cancel)
        assert theirs("SELECT old FROM results") == [("1",)]

    def test_a_reader_sees_the_old_rows_until_all_the_new_are_there(self, url, theirs):
        seen = []
        export(url, ["n"], [["old"]])
        export(
            url, ["n"], [["new"]], progress=lambda *_: seen.append(theirs("SELECT * FROM results"))
        )
        assert seen[0] == seen[-1] == [("old",)]
        assert theirs("SELECT * FROM results") == [("new",)]

    quote = '"'
