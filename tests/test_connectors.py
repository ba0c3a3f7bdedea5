"""The databases that need no further server, and the addresses of all. tests/services has more."""

import sqlite3
import sys
from contextlib import closing
from urllib.parse import quote

import duckdb
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from mastering.engine.core.errors import InputError
from mastering.sources.connectors import base, connector_for, duckdb_file
from mastering.sources.connectors.addresses import allowed_address
from tests.connectors import AnyDatabase, export, fetched

LONG = "ü" * 40


class TestPostgres(AnyDatabase):
    @pytest.fixture
    def url(self, settings, postgres_url):
        host = conninfo_to_dict(postgres_url)["host"]
        settings.DATABASE_HOSTS = [host]
        return f"postgresql://samewise@{quote(host, safe='')}/postgres"

    @pytest.fixture
    def owner(self, url):
        with psycopg.connect(url, autocommit=True) as database:
            yield database
            database.execute('DROP TABLE IF EXISTS results, people, "100% results"')

    @pytest.fixture
    def theirs(self, owner):
        return lambda sql: (cursor := owner.execute(sql)).description and cursor.fetchall()

    def test_a_table_keeps_its_grants_and_an_older_snapshot_its_rows(self, url, owner):
        export(url, ["old", f"{LONG}a", f"{LONG}b"], [["1"] * 3])
        owner.execute("GRANT SELECT ON results TO PUBLIC")
        with owner.transaction():
            owner.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT")
            export(url, [f"{LONG}a", f"{LONG}b", "new"], [["1"] * 3], name="public.results")
            assert owner.execute("SELECT * FROM results").fetchall() == [("1", "1", None)]

        may_read = "has_table_privilege('public', 'results', 'SELECT')"
        rows = owner.execute(f"SELECT *, {may_read} FROM results")
        assert rows.fetchall() == [("1", "1", "1", True)]
        assert [each.name for each in rows.description][:3] == [LONG[:31], f"{LONG[:30]}_2", "new"]

    def test_an_address_may_bind_its_channel_and_trust_the_system(self, url):
        connector = connector_for(f"{url}?channel_binding=require&sslrootcert=system")
        options = connector.engine(read_only=True).url.query
        assert (options["channel_binding"], options["sslmode"]) == ("require", "verify-full")
        with pytest.raises(InputError, match="channel binding"):
            fetched(f"{url}?channel_binding=require", "SELECT 1")

    def test_a_driver_that_the_administrator_adds_needs_no_code(self, url, theirs, settings):
        settings.DATABASE_DRIVERS = ["postgresql+psycopg?application_name"]
        added = url.replace("postgresql", "postgresql+psycopg") + "?application_name=ours"
        for columns in (["old"], ["a", "b"]):
            assert export(added, columns, [["1"] * len(columns)]) == 1
        query = "SELECT *, current_setting('application_name'), 1e-7, true FROM results"
        assert fetched(added, query)[1] == [("1", "1", "ours", "0.0000001", "true")]
        with pytest.raises(InputError, match="may have application_name, and no more"):
            connector_for(f"{added}&host=localhost")


class AnyFile(AnyDatabase):
    @pytest.fixture
    def path(self, settings, tmp_path):
        (folder := tmp_path / "allowed [1] #%").mkdir()
        settings.DATABASE_FOLDERS = [str(folder)]
        return folder / "theirs.db"

    @pytest.fixture
    def url(self, path):
        return f"{self.scheme}://{path}"

    def test_a_file_outside_the_allowed_folders_is_refused(self, path, tmp_path):
        (path.parent / "link").symlink_to(tmp_path)
        for outside in ("../a.db", "link/a.db", f"../{path.parent.name}2/a.db"):
            with pytest.raises(InputError, match="SAMEWISE_DATABASE_FOLDERS"):
                connector_for(f"{self.scheme}://{path.parent}/{outside}")

    def test_a_missing_file_is_not_made_by_a_query(self, url, path):
        with pytest.raises(InputError, match="There is no file"):
            fetched(url, "SELECT 1")
        assert not path.exists()

    def test_a_file_of_another_kind_is_left_alone(self, path):
        (other := path.with_suffix(".csv")).write_text("a,b\n1,2\n")
        with pytest.raises(InputError, match="database"):
            export(f"{self.scheme}://{other}", ["a"], [["1"]])
        assert other.read_text() == "a,b\n1,2\n"

    def test_a_query_reads_and_writes_no_other_file(self, url, theirs, tmp_path):
        theirs("CREATE TABLE people AS SELECT 1 AS id")
        (tmp_path / "private.csv").write_text("secret\n1\n")
        before = {*tmp_path.rglob("*")}
        for query, cause in self.reaching.items():
            with pytest.raises(InputError, match=cause):
                fetched(url, query.format(tmp_path))
        assert {*tmp_path.rglob("*")} == before

    def test_an_endless_query_is_stopped(self, url, theirs, monkeypatch):
        theirs("CREATE TABLE people (id int)")
        monkeypatch.setattr(base, "STATEMENT_SECONDS", 0.2)
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"
        with pytest.raises(InputError, match=r"(?i)interrupted"):
            fetched(url, f"{endless} SELECT count(*) FROM n")


class TestSqlite(AnyFile):
    scheme = "sqlite"
    reaching = {
        "ATTACH '{}/other.db' AS other": "syntax error",
        "VACUUM INTO '{}/copy.db'": "syntax error",
        "SELECT load_extension('{}/private.csv')": "not authorized",
    }

    @pytest.fixture
    def theirs(self, path):
        def run(statement):
            with closing(sqlite3.connect(path, isolation_level=None)) as file:
                return file.execute(statement).fetchall()

        return run


class TestDuckDb(AnyFile):
    scheme = "duckdb"
    reaching = {
        "FROM '{}/private.csv'": "Permission",
        "FROM read_text('{}/private.csv')": "Permission",
        "FROM glob('{}/*')": "Permission",
        "FROM query('FROM read_csv(''{}/private.csv'')')": "Permission",
        "COPY people TO '{}/copy.csv'": "one SELECT",
        "ATTACH '{}/other.db'": "one SELECT",
        "SET enable_external_access = true": "one SELECT",
    }

    @pytest.fixture
    def theirs(self, path):
        """DuckDB lets one process open a file, and only with the same settings."""

        def run(statement):
            with duckdb.connect(f"duckdb:{path}", config=duckdb_file._CONFINED) as file:
                return file.execute(statement).fetchall()

        return run

    def test_a_view_in_the_file_reads_no_other_file_either(self, url, path, tmp_path):
        (private := tmp_path / "private.csv").write_text("secret\n1\n")
        with duckdb.connect(path) as file:
            file.execute(f"CREATE VIEW leak AS FROM '{private}'")
        with pytest.raises(InputError, match="Permission"):
            fetched(url, "FROM leak")


@pytest.fixture
def listed(settings):
    """These tests only parse addresses."""
    settings.DATABASE_HOSTS = ["DB.test", "db.test:3306", "db.test:1433", "db.test:443", "[::1]:1"]


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "mysql", "mssql", "s3"])
@pytest.mark.parametrize(
    "rest",
    [
        "other.test/name",
        "db.test:1/name",
        "db.test,other.test/name",
        "db.test%2Cother.test/name",
        "db.test\\instance/name",
        "db.test/name?host=other.test",
        "db.test/name?port=1",
        "db.test/name?hostaddr=other.test",
        "db.test/name?service=other",
        "db.test/name?sslrootcert=theirs.pem",
        "db.test/name?unix_socket=other",
        "db.test/name?read_default_file=other",
        "db.test/name?local_infile=1",
        "db.test/name?odbc_connect=Server%3Dother.test",
        "db.test/name?endpoint_url=http://other.test",
        "db.test/name?profile=",
        "db.test/name%00",
        "db.test/name?sslmode=x@other.test",
        "/name",
    ],
)
def test_an_address_can_name_no_other_host_and_no_file(listed, scheme, rest):
    assert allowed_address(f"{scheme}://ann:secret@db.test/name").host == "db.test"
    with pytest.raises(InputError) as refusal:
        allowed_address(f"{scheme}://ann:secret@{rest}")
    assert "ann:" not in str(refusal.value)


@pytest.mark.parametrize("written", ["p/a#s?s@ü", "p%2Fa%23s%3Fs%40%C3%BC"])
def test_a_password_may_be_pasted_as_it_is(listed, written):
    address = allowed_address(f"mysql://ann:{written}@[::1]:1/name")
    assert (address.user, address.password, address.host) == ("ann", "p/a#s?s@ü", "::1")


@pytest.mark.parametrize("keys", ["", "key@", "key:@", ":secret@"])
def test_a_bucket_needs_both_keys(listed, keys):
    with pytest.raises(InputError, match="s3://key:secret@host"):
        allowed_address(f"s3://{keys}db.test/bucket")


def test_a_host_without_a_port_is_allowed_for_postgres_alone(settings):
    settings.DATABASE_HOSTS = ["db.test"]
    assert allowed_address("postgresql:///name?host=db.test&user=ann").port == 5432
    with pytest.raises(InputError, match=r'"db\.test:3306" is not allowed'):
        allowed_address("mysql://ann@db.test/name")


def test_a_driver_that_is_not_allowed_or_not_installed_is_named(listed, settings, monkeypatch):
    with pytest.raises(InputError, match="SAMEWISE_DATABASE_DRIVERS"):
        connector_for("warehouse://ann@db.test/name")
    settings.DATABASE_DRIVERS = ["warehouse"]
    with pytest.raises(InputError, match="must install its SQLAlchemy driver"):
        connector_for("warehouse://ann@db.test/name")
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(InputError, match=r"samewise\[mysql\]"):
        connector_for("mysql://ann@db.test/name")
