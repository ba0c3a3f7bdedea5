import gc
import os
from pathlib import Path

import dj_database_url
import psycopg
import pytest
from django.conf import settings
from django.contrib.contenttypes.management import create_contenttypes
from django.db.backends.postgresql.operations import DatabaseOperations
from django.db.models.signals import post_migrate

from mastering.engine.evaluation.customers import generate_customers
from mastering.site.postgres import EmbeddedPostgres
from tests.database import statements_to_empty

pytest.register_assert_rewrite("tests.connectors")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every imported module
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    with EmbeddedPostgres(tmp_path_factory.mktemp("postgres")).available(may_share=False) as url:
        with psycopg.connect(url, autocommit=True) as server:
            server.execute("ALTER SYSTEM SET fsync = off")
            server.execute("SELECT pg_reload_conf()")
        yield url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_url):
    parsed = dj_database_url.parse(postgres_url)
    database = settings.DATABASES["default"]
    database.update({key: parsed[key] for key in ("NAME", "USER", "PASSWORD", "HOST", "PORT")})
    database["OPTIONS"] = {"options": "-c synchronous_commit=off"}
    # Samewise uses neither, and making them again after each test takes longer than most tests.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)
    DatabaseOperations.sql_flush = lambda _, style, tables, **how: statements_to_empty(tables)


@pytest.fixture(scope="session")
def customers():
    return generate_customers(80, seed=1)


@pytest.fixture(scope="session")
def customer_files(customers, tmp_path_factory):
    return customers.write(tmp_path_factory.mktemp("customers"))


@pytest.fixture(scope="session")
def bench_data():
    if not (folder := os.environ.get("SAMEWISE_BENCH_DATA")):
        pytest.skip("SAMEWISE_BENCH_DATA does not name the folder of public data sets")
    return Path(folder)
