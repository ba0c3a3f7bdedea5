import os
from pathlib import Path

import dj_database_url
import pytest
from django.conf import settings

from mastering.engine.evaluation.customers import generate_customers
from mastering.site.postgres import EmbeddedPostgres


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    with EmbeddedPostgres(tmp_path_factory.mktemp("postgres")).available(may_share=False) as url:
        yield url


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_url):
    parsed = dj_database_url.parse(postgres_url)
    database = settings.DATABASES["default"]
    database.update({key: parsed[key] for key in ("NAME", "USER", "PASSWORD", "HOST", "PORT")})
    database["OPTIONS"] = {"options": "-c synchronous_commit=off"}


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
