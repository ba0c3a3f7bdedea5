import psycopg
import pytest
import redis

from tests.journeys.server import Redis, Server, free_port

pytestmark = pytest.mark.slow


@pytest.fixture
def redis_url(tmp_path):
    with Redis(tmp_path) as broker:
        yield broker.url


def cluster_customers(server, files):
    api = server.start().api()
    return api.job(f"{api.project_with_pairs(files)}cluster-runs/")["records"]


def test_an_outside_postgres_is_both_store_and_broker(
    tmp_path, database_url, customers, customer_files
):
    with Server(tmp_path, DATABASE_URL=database_url) as server:
        assert cluster_customers(server, customer_files) == len(customers.person_of)
    assert not (tmp_path / "a home" / "postgres").exists()


def test_with_redis_as_broker_postgres_holds_no_queues(
    tmp_path, database_url, redis_url, customers, customer_files
):
    with Server(tmp_path, DATABASE_URL=database_url, CELERY_BROKER_URL=redis_url) as server:
        assert cluster_customers(server, customer_files) == len(customers.person_of)
    with psycopg.connect(database_url) as connection, redis.from_url(redis_url) as broker:
        assert not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'pgmq'").rowcount
        assert broker.keys("*samewise_jobs")


def test_a_broker_that_is_not_there_gets_one_line(tmp_path, database_url):
    nowhere = f"redis://127.0.0.1:{free_port()}/0"
    server = Server(tmp_path, DATABASE_URL=database_url, CELERY_BROKER_URL=nowhere)
    (line,) = server.run("serve", "--port", server.port).stderr.splitlines()
    assert "CELERY_BROKER_URL" in line
