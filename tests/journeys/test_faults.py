"""Real processes die: as a job of every kind is about to commit, and in the work after that."""

import shutil
import signal
import stat
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import psutil
import psycopg
import pyarrow.parquet as pq
import pytest
import requests
import yaml
from celery import Celery

from mastering.jobs.services import RUN_TASK
from tests.journeys.busy import SETTINGS, Work, stopped_at
from tests.journeys.server import Api, Redis, Server, alive, sql, wait_for

pytestmark = pytest.mark.slow

VICTIMS = ["serve", "bin/postgres", "samewise_jobs"]
COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker/compose.yaml").read_text())


@pytest.fixture(scope="module")
def calm(tmp_path_factory, postgres_url, customer_files):
    """The installation before its jobs, and what users see while they run and after, unharmed."""
    folder, host = (
        tmp_path_factory.mktemp("calm"),
        psycopg.conninfo.conninfo_to_dict(postgres_url)["host"],
    )
    settings = SETTINGS | {"SAMEWISE_DATABASE_HOSTS": host}
    theirs = f"postgresql://samewise@{quote(host, safe='')}/postgres"
    with Server(folder, **settings) as server:
        api = server.start().api()
        work = Work(api, customer_files[0].read_text(), theirs)
        server.run("backup", folder / "backup.zip", check=True)
        jobs = work.start_and_hold(server, api)
        during, after = work.seen(api), work.finish(server, api, jobs)
    assert during != after
    assert during["desk", "exports/labels.csv"].count("distinct") == 2
    assert ",5.10," in during["publication", "exports/related/gifts.csv"]
    return SimpleNamespace(
        backup=folder / "backup.zip", settings=settings, work=work, during=during, after=after
    )


def restored(calm, folder, **settings):
    server = Server(folder, **calm.settings, **settings)
    server.run("restore", calm.backup, check=True)
    return server, Api(server.url, calm.work.token)


def child(server, word):
    children = psutil.Process(server.process.pid).children()
    return next(each for each in alive(children) if word in " ".join(each.cmdline()))


def kill(server, victim):
    """Returns once it is back. The web server is a thread of `serve`."""
    if victim == "serve":
        family = server.stop(signal.SIGKILL)
        wait_for(lambda: not alive(family))
        server.start()
    else:
        revivals = server.log.count("Starting it again")
        child(server, victim).kill()
        wait_for(lambda: server.log.count("Starting it again") > revivals and server.is_healthy)


@pytest.mark.long
@pytest.mark.parametrize("victim", VICTIMS)
def test_after_a_kill_every_job_resumes_and_gives_the_same_result(calm, tmp_path, victim):
    server, api = restored(calm, tmp_path)
    with server.start():
        jobs = calm.work.start_and_hold(server, api)
        kill(server, victim)
        assert calm.work.seen(api) == calm.during
        assert calm.work.finish(server, api, jobs) == calm.after
        assert sql(server, "SELECT FROM jobs_job WHERE attempt > 1") >= len(jobs)


@pytest.mark.long
def test_an_erasure_that_is_killed_among_its_files_finishes_by_itself(calm, tmp_path):
    server, api = restored(calm, tmp_path)
    project = calm.work.projects["erasure"]

    def ids_in_files():
        tables = map(pq.read_table, (server.home / project).rglob("*.parquet"))
        columns = (each["id"].drop_null() for each in tables if "id" in each.column_names)
        return {key for each in columns for key in each.to_pylist()}

    with server.start():
        kept = {*calm.work.ids}
        for victim, key in zip(VICTIMS, reversed(calm.work.ids), strict=False):
            start = partial(
                api.call, "POST", f"{project}erasures/", json={"source": "p", "id": key}
            )
            # It has committed and removed the old runs, and has yet to rewrite the publication.
            with stopped_at(server, "upkeep_refresh", start) as started:
                assert key not in api.call("GET", f"{project}exports/clusters.csv").text
                assert key in ids_in_files()
                kill(server, victim)
            assert api.wait(started.json()["id"]) == {"erased": 1}
            kept.remove(key)
            assert ids_in_files() == kept
        assert sql(server, "SELECT FROM jobs_job WHERE attempt > 1") == len(VICTIMS)
        assert api.call("GET", f"{project}exports/labels.csv").text.count("distinct") == 1


@pytest.mark.long
def test_a_learner_that_is_killed_at_work_loses_no_answer_and_ranks_again(calm, tmp_path):
    server, api = restored(calm, tmp_path)
    kind = "cluster run"
    project = calm.work.projects[kind]
    questions = f"FROM pairs_question WHERE project_id = {project.split('/')[1]}"
    with server.start():
        with stopped_at(server, "clusters_approval", lambda: calm.work.answer(api, kind, 2)):
            kill(server, "samewise_learner")
            assert api.call("POST", f"{project}questions/next/").status_code == 200
        sql(server, f"DELETE {questions}")
        calm.work.answer(api, kind, 3)
        wait_for(lambda: sql(server, f"SELECT {questions}"))
        assert api.call("GET", f"{project}exports/labels.csv").text.count("distinct") == 3


@pytest.mark.long
def test_the_compose_files_processes_outlast_kills_a_redis_restart_and_repeated_tasks(
    calm, tmp_path, database_url
):
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(tmp_path))
        server, api = restored(
            calm,
            tmp_path,
            DATABASE_URL=database_url,
            CELERY_BROKER_URL=redis.url,
            SAMEWISE_TRUSTED_PROXY=COMPOSE["x-samewise"]["environment"]["SAMEWISE_TRUSTED_PROXY"],
        )
        parts = {}
        for name in ("jobs", "learner", "beat"):
            command = [x.replace("/tmp/alive", name) for x in COMPOSE["services"][name]["command"]]
            parts[name] = subprocess.Popen(
                [server.program, *command], env=server.environment, cwd=tmp_path
            )
            stack.callback(parts[name].wait)
            stack.callback(parts[name].kill)
        stack.enter_context(server.start(command="web"))
        wait_for(lambda: all((tmp_path / name).exists() for name in parts))
        jobs = calm.work.start_and_hold(server, api)

        server.stop(signal.SIGKILL)
        for each in psutil.Process(parts["jobs"].pid).children():
            each.kill()
        redis.process.kill()
        server.start(command="web")
        assert calm.work.seen(api) == calm.during
        redis.start()
        with Celery(broker=redis.url, set_as_current=False) as sender:
            for job in jobs * 2:
                sender.send_task(RUN_TASK, [job], queue="samewise_jobs")
            assert calm.work.finish(server, api, jobs) == calm.after
            for job in jobs:
                sender.send_task(RUN_TASK, [job], queue="samewise_jobs")
        api.job(f"{calm.work.projects['cleaning']}cleanings/")
        assert calm.work.seen(api) == calm.after
        assert all(each.poll() is None for each in parts.values())


@pytest.mark.long
def test_a_backup_amid_runs_that_prune_their_files_restores_whole(calm, tmp_path):
    server, api = restored(calm, tmp_path)
    project, backup = calm.work.projects["publication"], tmp_path / "busy.zip"
    with server.start():
        expected = api.call("GET", f"{project}exports/clusters.csv").text
        command = [server.program, "backup", backup]
        with subprocess.Popen(command, env=server.environment) as backing_up:
            while backing_up.poll() is None:
                last = [api.call("POST", project + x) for x in ("pair-runs/", "cluster-runs/")][-1]
                api.wait(last.json()["id"])
        assert "empty database" in server.run("restore", backup).stderr
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    shutil.rmtree(server.home)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-999])
    assert "is damaged" in server.run("restore", tmp_path / "cut.zip").stderr
    server.run("restore", backup, check=True)
    with server.start():
        assert api.call("GET", f"{project}exports/clusters.csv").text == expected
        assert api.job(f"{project}publications/")


@pytest.fixture
def small_disk(tmp_path):
    """A command that runs Samewise with its home on a disk of its own, and the way into that."""
    home, program = tmp_path / "a home", tmp_path / "samewise"
    home.mkdir()
    script = 'mount -t tmpfs -o size=200m,mode=700 small "$0" && echo && read _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script, home], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("This machine allows no mount in a user namespace")
        enter = f"nsenter --target {holder.pid} --user --mount --preserve-credentials"
        program.write_text(f'#!/bin/sh\nexec {enter} {Server(tmp_path).program} "$@"\n')
        program.chmod(0o700)
        yield program, Path(f"/proc/{holder.pid}/root{home}")


def test_a_full_disk_is_named_changes_nothing_and_passes(tmp_path, small_disk, customer_files):
    program, home = small_disk
    with Server(tmp_path, program, SAMEWISE_JOB_SILENCE_SECONDS="10") as server:
        api = server.start().api()
        project = api.project_with_pairs(customer_files)
        api.job(f"{project}cluster-runs/")
        before = api.call("GET", f"{project}exports/clusters.csv").text
        filler = home / "filler"

        filler.write_bytes(bytes(shutil.disk_usage(home).free - 2**20))
        upload = requests.post(
            f"{server.url}/api/v1/{project}sources/",
            {"name": "large"},
            files={"file": ("large.csv", b"name\n" * 2**20)},
            headers={"Authorization": f"Token {api.token}"},
        )
        assert (upload.status_code, "disk is full" in upload.json()["detail"]) == (507, True)

        job = api.call("POST", f"{project}cluster-runs/").json()["id"]
        with pytest.raises(OSError, match="No space"), filler.open("ab", buffering=0) as file:
            file.writelines(iter(lambda: bytes(4096), None))
        wait_for(lambda: "the disk is full" in server.log.partition(f"Job {job} failed")[2])
        filler.unlink()
        wait_for(lambda: server.is_healthy)
        assert api.call("GET", f"{project}exports/clusters.csv").text == before
        assert api.call("GET", f"{project}sources/").json()["count"] == len(customer_files)
        api.job(f"{project}cluster-runs/")
        assert api.call("GET", f"{project}exports/clusters.csv").text == before
