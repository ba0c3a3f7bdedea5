import json
import os
import socket

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.journeys.server import Server, sql, wait_for

pytestmark = pytest.mark.slow


@pytest.mark.long
def test_a_schedule_and_the_command_line_refresh_a_source(tmp_path, customer_files):
    crm, drops = customer_files[0], tmp_path / "drops"
    drops.mkdir()
    header, first, *_ = crm.read_text().splitlines()
    for name in ("scheduled", "typed"):
        (drops / f"{name}.csv").write_text(f"{header}\n{name},{first.partition(',')[2]}\n")
    os.utime(drops / "scheduled.csv", (0, 0))
    with Server(tmp_path, SAMEWISE_WATCHED_FOLDERS=str(drops)) as server:
        api = server.start().api()
        project = api.project_with_pairs([crm])
        api.job(f"{project}cluster-runs/")
        feed = {"folder": f"{drops}/sch*", "mode": "upsert", "every_minutes": 60}
        api.call("PUT", f"{project}sources/1/feed/", json=feed)
        wait_for(lambda: "scheduled" in api.call("GET", f"{project}exports/clusters.csv").text)
        server.stop()

        halted = server.run("refresh", 1, "crm", drops / "typed.csv")
        assert (halted.returncode, "would vanish" in halted.stderr) == (1, True)
        done = server.run("refresh", 1, "crm", drops / "typed.csv", "--mode", "upsert")
        assert json.loads(done.stdout)["added"] == 1
        (renamed := drops / "renamed.csv").write_text(
            f"our_{header}\nnew,{first.partition(',')[2]}"
        )
        answer = ("--confirm", "--column", "our_id", "id")
        done = server.run("refresh", 1, "crm", renamed, "--mode", "upsert", *answer)
        assert json.loads(done.stdout)["notes"] == ['"our_id" was read as "id".']


@pytest.mark.long
def test_webhooks_and_schedules_go_on_while_a_long_job_fills_the_worker(tmp_path, database_url):
    host = conninfo_to_dict(database_url)["host"]
    with socket.create_server(("127.0.0.1", 0)) as receiver:
        target = f"http://127.0.0.1:{receiver.getsockname()[1]}/"
        settings = {"SAMEWISE_WEBHOOK_TARGETS": target, "SAMEWISE_DATABASE_HOSTS": host}
        with Server(tmp_path, SAMEWISE_JOBS_AT_ONCE="1", **settings) as server:
            api = server.start().api()
            for name in ("Busy", "Other"):
                api.call("POST", "projects/", json={"name": name})
            api.call("PUT", "projects/2/webhook/", json={"url": target})
            api.job("projects/2/sources/", data={"name": "a"}, files={"file": "name\nAnn\n"})
            long = {"url": database_url, "query": "SELECT pg_sleep(600)::text"}
            api.call("POST", "projects/1/queries/", json={"name": "long", **long})
            wait_for(lambda: sql(server, "SELECT FROM jobs_job WHERE state = 'running'"))

            api.call("PUT", "projects/2/sources/1/feed/", json={"every_minutes": 60, **long})
            sql(
                server,
                "INSERT INTO jobs_delivery (webhook_id, payload, attempts, due_at, outcome, "
                "created_at) SELECT id, '{}', 0, now(), '', now() FROM jobs_webhook",
            )
            receiver.settimeout(120)
            with receiver.accept()[0] as call:
                assert call.recv(4) == b"POST"
            wait_for(lambda: sql(server, "SELECT FROM jobs_job WHERE state = 'queued'"))
