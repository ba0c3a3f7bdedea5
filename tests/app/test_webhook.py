import hmac
import json
import threading
from base64 import b64decode, b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mastering.jobs.models import Delivery
from mastering.jobs.webhooks import deliver_due


@pytest.fixture
def receiver(settings):
    """Refuses the first message."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(503 if len(server.got) == 1 else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.url = [], f"http://127.0.0.1:{server.server_port}/hooks"
        settings.WEBHOOK_TARGETS = [server.url]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_publications_and_failures_are_announced_signed_and_retried(manager, with_teams, receiver):
    secret = manager.call("put", "webhook/", {"url": f"{receiver.url}/one"}).json()["secret"]
    manager.job("publications/")
    manager.refresh("p", "", expect="failed")
    deliver_due()
    deliver_due()
    assert len(receiver.got) == 2
    Delivery.objects.exclude(due_at=None).update(due_at="2000-01-01T00:00Z")
    deliver_due()

    events = [json.loads(body)["type"] for _, body in receiver.got]
    assert events == ["published", "job.failed", "published"]
    for headers, body in receiver.got:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.digest(b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{b64encode(digest).decode()}"
    assert manager.page("upkeep/webhook/").text.count("Delivered.") == 2


@pytest.mark.parametrize("ending", ["-too", "/../other"])
def test_only_a_listed_target_is_allowed(manager, receiver, ending):
    refusal = manager.call("put", "webhook/", {"url": receiver.url + ending})
    assert "SAMEWISE_WEBHOOK_TARGETS" in refusal.text
