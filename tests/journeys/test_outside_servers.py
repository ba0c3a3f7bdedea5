import signal
from urllib.parse import urlsplit

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.journeys.server import Redis, Server, free_port, pgbouncer

pytestmark = pytest.mark.slow


def test_a_managed_postgres_behind_pgbouncer_is_store_broker_source_and_target(
    tmp_path, database_url, customers, customer_files
):
    name = conninfo_to_dict(database_url)["dbname"]
    as_guest = database_url.replace("//samewise", "//guest")
    with psycopg.connect(database_url, autocommit=True) as owner:
        owner.execute("CREATE ROLE guest LOGIN")
        owner.execute("ALTER ROLE guest SET idle_in_transaction_session_timeout = '2s'")
        (line,) = Server(tmp_path, DATABASE_URL=as_guest).run("token", "admin").stderr.splitlines()
        assert "grant it CREATE" in line
        owner.execute(f"GRANT CREATE ON DATABASE {name} TO guest")
        owner.execute("GRANT CREATE ON SCHEMA public TO guest")

    with (
        pgbouncer(tmp_path, as_guest) as url,
        Server(
            tmp_path, DATABASE_URL=url, SAMEWISE_DATABASE_HOSTS=f"127.0.0.1:{urlsplit(url).port}"
        ) as server,
    ):
        api = server.start().api()
        project = api.project_with_pairs(customer_files)
        assert api.job(f"{project}cluster-runs/")["records"] == len(customers.person_of)
        api.job(f"{project}table-exports/", json={"export": "clusters", "url": url, "table": "out"})
        slow = "SELECT count(*), pg_sleep(3)::text FROM out"  # the job's own transaction idles
        fetched = api.job(f"{project}queries/", json={"name": "n", "url": url, "query": slow})
        (row,) = api.call("GET", f"{project}uploads/{fetched['upload']}/").json()["rows"]
        assert row[0] == str(len(customers.person_of))
        assert "Traceback" not in server.log
    assert not (tmp_path / "a home" / "postgres").exists()


def test_with_redis_as_broker_postgres_holds_no_queues_and_no_request_hangs_if_it_freezes(
    tmp_path, database_url, customer_files
):
    with (
        Redis(tmp_path) as broker,
        Server(
            tmp_path,
            DATABASE_URL=database_url,
            CELERY_BROKER_URL=broker.url,
            SAMEWISE_JOB_SILENCE_SECONDS="10",
        ) as server,
    ):
        api = server.start().api()
        project = api.project_with_pairs(customer_files)
        broker.process.send_signal(signal.SIGSTOP)
        try:
            job = api.call("POST", f"{project}cluster-runs/", timeout=60).json()
        finally:
            broker.process.send_signal(signal.SIGCONT)
        assert api.wait(job["id"])["records"]
    with psycopg.connect(database_url) as connection:
        assert not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount


def test_a_broker_that_is_not_there_gets_one_line(tmp_path, database_url):
    nowhere = f"redis://127.0.0.1:{free_port()}/0"
    server = Server(tmp_path, DATABASE_URL=database_url, CELERY_BROKER_URL=nowhere)
    (line,) = server.run("serve", "--port", server.port).stderr.splitlines()
    assert "CELERY_BROKER_URL" in line
