import hmac
import json
import threading
from base64 import b64decode, b64encode
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.timezone import now

from mastering.jobs.models import Delivery, Webhook
from mastering.jobs.webhooks import announce, deliver_due


@pytest.fixture
def receiver(settings):
    """Gives its `statuses` in turn, and then 204."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.statuses.pop(0) if server.statuses else 204)
            self.send_header("Retry-After", "7200")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.url = [], f"http://127.0.0.1:{server.server_port}/hooks"
        server.statuses = []
        settings.WEBHOOK_TARGETS = [server.url]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_publications_and_failures_are_announced_signed_and_retried(manager, with_teams, receiver):
    url, receiver.statuses = f"{receiver.url}/one".replace("//", "//ann:a%40b@"), [503]
    secret = manager.call("put", "webhook/", {"url": url}).json()["secret"]
    manager.job("publications/")
    manager.refresh("p", "", expect="failed")
    deliver_due()
    deliver_due()
    assert len(receiver.got) == 2
    assert Delivery.objects.exclude(due_at=None).get().due_at > now() + timedelta(hours=1)
    Delivery.objects.exclude(due_at=None).update(due_at="2000-01-01T00:00Z")
    deliver_due()

    events = [json.loads(body)["type"] for _, body in receiver.got]
    assert events == ["published", "job.failed", "published"]
    for headers, body in receiver.got:
        assert headers["Authorization"] == f"Basic {b64encode(b'ann:a@b').decode()}"
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{b64encode(digest).decode()}"
    assert manager.page("upkeep/webhook/").text.count("Delivered.") == 2


def test_it_goes_through_the_proxy_and_gives_up_on_a_target_that_is_gone(
    manager, receiver, settings, monkeypatch
):
    settings.WEBHOOK_TARGETS, receiver.statuses = ["http://crm.invalid/"], [410]
    monkeypatch.setenv("http_proxy", receiver.url)
    manager.call("put", "webhook/", {"url": "http://crm.invalid/"})
    for _ in range(2):
        Delivery.objects.all().delete()
        announce(manager.project.pk, "published")
        Delivery.objects.update(id=1)  # as after a restore
        deliver_due()
        assert Delivery.objects.get().due_at is None

    assert {headers["Host"] for headers, _ in receiver.got} == {"crm.invalid"}
    assert len({headers["webhook-id"] for headers, _ in receiver.got}) == 2


def test_a_password_is_stored_sealed_even_if_the_release_stored_it(manager, receiver, settings):
    def stored():
        return str([*Webhook.objects.values(), *Delivery.objects.values()])

    url = receiver.url.replace("//", "//ann:hunter2@")
    manager.call("put", "webhook/", {"url": url})
    settings.WEBHOOK_TARGETS = []
    announce(manager.project.pk, "published")
    deliver_due()
    assert "not an allowed target" in stored()
    assert "hunter2" not in stored()

    MigrationExecutor(connection).migrate([("jobs", "0006_merge_lists_and_counts")])
    with connection.cursor() as cursor:
        cursor.execute("UPDATE jobs_webhook SET url = %s", [url])
    Delivery.objects.update(outcome=f'"{url}" is not an allowed target.')
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert "hunter2" not in stored()
    assert manager.call("get", "webhook/").json()["url"] == url

    settings.SECRET_KEY = "another"
    assert manager.call("get", "webhook/").json()["url"] == ""


@pytest.mark.parametrize("ending", ["-too", "/../other"])
def test_only_a_listed_target_is_allowed(manager, receiver, ending):
    refusal = manager.call("put", "webhook/", {"url": receiver.url + ending})
    assert "SAMEWISE_WEBHOOK_TARGETS" in refusal.text
