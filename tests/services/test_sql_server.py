"""No SQL Server can be installed here, so these reach only as far as its real driver."""

import socket

import pytest
from sqlalchemy.schema import CreateTable

from mastering.engine.core.errors import InputError
from mastering.sources.connectors import connector_for
from tests.connectors import fetched

pytestmark = pytest.mark.long


@pytest.fixture
def url(settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.DATABASE_HOSTS = [host := f"127.0.0.1:{deaf.getsockname()[1]}"]
        yield f"mssql://ann:secret@{host}/shop?encryption=require"


def test_a_server_that_does_not_answer_is_named_in_one_line(url):
    with pytest.raises(InputError, match=r"^The database answered: .*Unable to connect.*\.$"):
        fetched(url, "SELECT 1")


def test_columns_take_any_text_of_any_length(url):
    connector = connector_for(url)
    creation = CreateTable(connector.table("dbo.results", ["a]b"]))
    assert "[a]]b] NVARCHAR(max)" in str(creation.compile(connector.engine(read_only=False)))
