import psycopg
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import unwatched
from mastering.engine.core.writing import Rows
from mastering.sources.database import allowed_parameters
from mastering.sources.table_export import replace_table

LONG = "ü" * 40


@pytest.fixture
def theirs(url):
    with psycopg.connect(url, autocommit=True) as database:
        yield database
        database.execute("DROP TABLE IF EXISTS results")


def export(url, *header):
    replace_table(url, "results", Rows.of_lists(header, [["1"] * len(header)]), unwatched)


def test_a_table_keeps_its_grants_and_its_readers_their_rows_whatever_its_columns(url, theirs):
    export(url, "old", f"{LONG}a", f"{LONG}b")
    theirs.execute("GRANT SELECT ON results TO PUBLIC")
    with theirs.transaction():
        theirs.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT")
        export(url, f"{LONG}a", f"{LONG}b", "new")
        assert theirs.execute("SELECT * FROM results").fetchall() == [("1", "1", None)]

    rows = theirs.execute(
        "SELECT *, has_table_privilege('public', 'results', 'SELECT') FROM results"
    )
    assert rows.fetchall() == [("1", "1", "1", True)]
    assert [each.name for each in rows.description][:3] == [LONG[:31], f"{LONG[:30]}_2", "new"]


def test_a_table_that_samewise_did_not_make_is_left_alone(url, theirs):
    theirs.execute("CREATE TABLE results AS SELECT 'precious' AS orders")
    with pytest.raises(InputError, match="not marked as Samewise's own"):
        export(url, "entity_id")
    assert theirs.execute("SELECT * FROM results").fetchall() == [("precious",)]


def test_an_address_may_bind_its_channel_and_trust_the_system_but_name_no_file(url):
    given = allowed_parameters(f"{url}?channel_binding=require&sslrootcert=system")
    assert (given["channel_binding"], given["sslmode"]) == ("require", "verify-full")
    with pytest.raises(InputError, match="sslrootcert=system"):
        allowed_parameters(f"{url}?sslrootcert=theirs.pem")
