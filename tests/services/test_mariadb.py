import getpass
import subprocess

import pytest

from mastering.engine.core.errors import InputError
from tests.connectors import AnyDatabase, CancelledError, cancel, export, fetched
from tests.journeys.server import free_port
from tests.services.programs import running

pytestmark = pytest.mark.long

PASSWORD = "p/a#ss@ü"


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("mariadb"), free_port()
    own = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    install = ["mariadb-install-db", *own, "--auth-root-authentication-method=normal"]
    subprocess.run([*install, "--skip-test-db"], check=True, capture_output=True)
    listening = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
    with running(["mariadbd", *own, *listening], port, folder):
        yield port


class TestMariaDb(AnyDatabase):
    quote = "`"

    @pytest.fixture
    def url(self, settings, port):
        settings.DATABASE_HOSTS = [f"127.0.0.1:{port}"]
        return f"mysql://ann:{PASSWORD}@127.0.0.1:{port}/shop"

    @pytest.fixture
    def theirs(self, port):
        import pymysql

        with (
            pymysql.connect(host="127.0.0.1", port=port, user="root", autocommit=True) as owner,
            owner.cursor() as cursor,
        ):

            def run(statement):
                cursor.execute(statement)
                return [*cursor.fetchall()]

            run("CREATE OR REPLACE DATABASE shop CHARACTER SET latin1")
            run(f"GRANT ALL ON *.* TO ann@localhost IDENTIFIED BY '{PASSWORD}'")
            run("USE shop")
            yield run

    def test_values_are_as_the_server_writes_them(self, url, theirs):
        theirs(
            "CREATE TABLE odd (zip int(5) zerofill, day date, at time, sum decimal(9,2), b blob)"
        )
        theirs("INSERT INTO odd VALUES (2134, '0000-00-00', '26:00', 1.5, x'00ff')")
        assert fetched(url, "SELECT * FROM odd")[1] == [
            ("02134", "0000-00-00", "26:00:00", "1.50", "\\x00ff")
        ]

    def test_a_query_writes_neither_a_file_nor_through_a_function(self, url, theirs, tmp_path):
        theirs("CREATE SEQUENCE numbers")
        with pytest.raises(InputError, match="READ ONLY"):
            fetched(url, "SELECT nextval(numbers)")
        with pytest.raises(InputError, match="syntax"):
            fetched(url, f"SELECT 1 INTO OUTFILE '{tmp_path}/out'")
        assert not [*tmp_path.iterdir()]

    def test_a_cancelled_query_does_not_wait_for_its_last_row(self, url, theirs):
        with pytest.raises(CancelledError):
            fetched(url, "SELECT seq FROM seq_1_to_100000000000", cancel)

    def test_an_older_snapshot_keeps_its_rows(self, url, theirs):
        export(url, ["n"], [["old"]])
        theirs("START TRANSACTION WITH CONSISTENT SNAPSHOT")
        export(url, ["n", "more"], [["new", "1"]], name="shop.results")
        assert theirs("SELECT n FROM results") == [("old",)]

    def test_a_first_export_shows_only_when_it_is_whole_and_leaves_no_draft(self, url, theirs):
        with pytest.raises(CancelledError):
            export(url, ["n"], [["1"]], progress=cancel)
        seen = []
        export(url, ["n"], [["1"]], progress=lambda *_: seen.extend(theirs("SHOW TABLES")))
        assert len(seen) == 1
        assert theirs("SHOW TABLES") == [("results",)] != seen

    def test_a_table_without_transactions_is_refused(self, url, theirs):
        theirs("CREATE TABLE results ENGINE=MyISAM AS SELECT 'old' AS n")
        with pytest.raises(InputError, match="InnoDB"):
            export(url, ["n"], [["new"]])
        assert theirs("SELECT * FROM results") == [("old",)]

    def test_a_value_is_never_cut_to_fit_their_column(self, url, theirs):
        theirs("CREATE TABLE results (n varchar(3)) AS SELECT 'old' AS n")
        with pytest.raises(InputError, match="too long"):
            export(url, ["n"], [["longer"]])
        assert theirs("SELECT * FROM results") == [("old",)]

    def test_a_wrong_password_and_missing_tls_are_named(self, url, theirs):
        with pytest.raises(InputError, match="Access denied for user 'ann'"):
            fetched(url.replace(PASSWORD, "wrong"), "SELECT 1")
        with pytest.raises(InputError, match="SSL"):
            fetched(f"{url}?ssl-mode=REQUIRED", "SELECT 1")
