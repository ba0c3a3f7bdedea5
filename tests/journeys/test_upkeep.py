import json
import os

import pytest

from tests.journeys.server import Server, wait_for

pytestmark = pytest.mark.slow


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
