import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import unwatched
from mastering.engine.reading import limits
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source
from mastering.sources.connectors import connector_for
from tests.connectors import CancelledError, cancel, export
from tests.journeys.server import Server, free_port, wait_for
from tests.services.programs import running

pytestmark = pytest.mark.long

KEY, SECRET = "tester", "with/slash+and-plus"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("minio"), free_port()
    (folder / "data/shop").mkdir(parents=True)
    keys = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
    command = ["minio", "server", "--quiet", "--address", host := f"127.0.0.1:{port}", "data"]
    with running(command, port, folder, MINIO_UPDATE="off", MINIO_BROWSER="off", **keys):
        wait_for(lambda: requests.get(f"http://{host}/minio/health/cluster").ok)
        yield host


@pytest.fixture(autouse=True)
def decoy(monkeypatch, tmp_path):
    """The machine has good keys, and its other addresses lead to a socket that none may call."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (config := tmp_path / "config").write_text(f"[default]\nendpoint_url = {address}\n")
        machine = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_SESSION_TOKEN": "the machine's",
            "AWS_PROFILE": "missing",
            "AWS_CONFIG_FILE": str(config),
            "AWS_DEFAULTS_MODE": "auto",
            "AWS_ENDPOINT_URL": address,
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": address,
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": address,
        }
        for name, value in machine.items():
            monkeypatch.setenv(name, value)
        yield address
        assert not select.select([listener], [], [], 0)[0]


@pytest.fixture
def url(settings, host):
    settings.DATABASE_HOSTS = [host]
    return f"s3+http://{KEY}:{SECRET}@{host}/shop"


@pytest.fixture
def fetch(tmp_path):
    def fetch(url, name):
        connector_for(url).fetch(name, tmp_path / "fetched", unwatched)
        return tmp_path / "fetched"

    return fetch


def put(url, name, content):
    with connector_for(url)._store(name) as store:
        store.pipe_file(f"shop/{name}", content)


@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx"])
def test_what_is_written_is_read_back(url, fetch, format, decoy, monkeypatch):
    monkeypatch.setenv("http_proxy", decoy)
    monkeypatch.setenv("no_proxy", "")
    name = f"out/ü [1]*+.{format}"
    export(url, ["old"], [["1"]], name)
    assert export(url, ["zip", "name"], [["007", "Ann, 😀"], ["8", "Bo"]], name) == 2
    values = read_source(fetch(url, name), ReadOptions(), unwatched).table.values
    assert values.to_pydict() == {"zip": ["007", "8"], "name": ["Ann, 😀", "Bo"]}


def test_a_file_of_several_parts_keeps_its_mark_and_its_bytes(url, fetch):
    rows = [[f"{n:x<1000}"] for n in range(110_000)]
    export(url, ["n"], rows, "large.csv")
    assert fetch(url, "large.csv").read_text().split() == ["n", *(x for (x,) in rows)]
    assert export(url, ["n"], [], "large.csv") == 0


def test_no_file_is_lost_to_another_of_its_name_or_to_a_cancelled_export(url, fetch):
    put(url, "theirs.csv", b"precious")
    with pytest.raises(InputError, match="did not write"):
        export(url, ["n"], [["1"]], "theirs.csv")
    export(url, ["n"], [["1"]], "ours.csv")
    with pytest.raises(CancelledError):
        export(url, ["n"], [["2"]], "ours.csv", cancel)
    assert [fetch(url, x).read_text() for x in ("theirs.csv", "ours.csv")] == ["precious", "n\n1\n"]


def test_each_refusal_names_its_cause(url, fetch, monkeypatch):
    put(url, "in/a.csv", b"12345")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 4)
    for address, name, cause in [
        (url, "in/a.csv", "the limit is"),
        (url, "in/b.csv", 'no file "in/b.csv"'),
        (url, "in", "is a folder"),
        (url, "../other/a.csv", "within the bucket"),
        (f"{url}/in", "a.csv", "End the address with the bucket"),
        (f"{url}s", "in/a.csv", 'no bucket "shops"'),
        (url.replace(SECRET, "wrong"), "in/a.csv", "refused these keys"),
    ]:
        with pytest.raises(InputError, match=cause):
            fetch(address, name)
    with pytest.raises(InputError, match=r"\.csv, \.parquet or \.xlsx"):
        connector_for(url).check_table_name("golden")


@pytest.mark.parametrize("status", [301, 307])
def test_a_store_cannot_send_the_client_elsewhere(settings, fetch, decoy, status):
    class Redirects(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(status)
            self.send_header("Location", f"{decoy}/shop/a.csv")
            self.send_header("x-amz-bucket-region", "eu-west-1")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Redirects) as store:
        threading.Thread(target=store.serve_forever, daemon=True).start()
        settings.DATABASE_HOSTS = [host := f"127.0.0.1:{store.server_port}"]
        with pytest.raises(InputError, match="storage"):
            fetch(f"s3+http://{KEY}:{SECRET}@{host}/shop", "a.csv")
        store.shutdown()


def test_a_request_for_any_other_host_is_never_sent(settings, fetch, monkeypatch):
    from mastering.sources.connectors import bucket

    sent, settings.DATABASE_HOSTS = [], ["store.test:443"]
    monkeypatch.setattr("aiobotocore.httpsession.AIOHTTPSession.send", lambda _, x: sent.append(x))
    monkeypatch.setitem(bucket._CLIENT, "s3", {"addressing_style": "virtual"})
    with pytest.raises(InputError, match=r"not at https://store\.test"):
        fetch(f"s3://{KEY}:{SECRET}@store.test/shop", "a.csv")
    assert not sent


def test_a_real_worker_imports_refreshes_and_exports_through_a_bucket(url, host, fetch, tmp_path):
    put(url, "crm.csv", b"id,name,email\n1,Ann Lee,ann@a.test\n2,Bo Chan,bo@b.test\n")
    with Server(tmp_path, SAMEWISE_DATABASE_HOSTS=host) as server:
        api = server.start().api()
        project = f"projects/{api.call('POST', 'projects/', json={'name': 'Test'}).json()['id']}/"
        place = {"url": url, "query": "crm.csv"}
        upload = api.job(f"{project}queries/", json={"name": "crm", **place})["upload"]
        api.job(f"{project}sources/", json={"name": "crm", "upload": upload, "id_column": "id"})
        for route in ("blocking-model/suggest/", "pair-runs/", "cluster-runs/"):
            api.job(project + route)
        put(url, "crm.csv", b"id,name,email\n3,Cy Dunn,cy@c.test\n")
        api.call("PUT", f"{project}sources/1/feed/", json={"mode": "upsert", **place})
        api.job(f"{project}refreshes/", json={"source": "crm"})
        table = {"export": "clusters", "url": url, "table": "clusters.csv"}
        assert api.job(f"{project}table-exports/", json=table)["rows"] == 3
        assert SECRET not in server.log
    assert "\ncrm,3,E" in fetch(url, "clusters.csv").read_text()
