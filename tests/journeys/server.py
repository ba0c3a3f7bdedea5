"""A real `samewise serve`, with its own Postgres and workers, in a home of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import psycopg
import requests
from psycopg.conninfo import conninfo_to_dict

from mastering.site.postgres import EmbeddedPostgres

SAMEWISE = Path(sys.executable).with_name("samewise")
_OUR_SETTINGS = ("DATABASE_URL", "CELERY_BROKER_URL", "DJANGO_", "SAMEWISE_", "PYTHONPATH")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.1)
    return result


def alive(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]


class Server:
    def __init__(self, folder, program=SAMEWISE, **settings):
        self.folder, self.program, self.port = folder, program, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = folder / "a home"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_OUR_SETTINGS)}
        self.environment = {**inherited, "SAMEWISE_HOME": str(self.home), **settings}
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.stop()

    def start(self, *options, command="serve"):
        with (self.folder / "log").open("w") as log:
            arguments = [self.program, command, "--port", str(self.port), *options]
            self.process = subprocess.Popen(
                arguments, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        wait_for(lambda: "Samewise is at" in self.log or self.process.poll() is not None)
        assert requests.get(f"{self.url}/healthz").status_code == 200, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the processes that it had."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        self.process.wait(90)
        return family

    @property
    def is_healthy(self):
        return requests.get(f"{self.url}/healthz").ok

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def password(self):
        return re.search(r"Password: (\S+)", self.log)[1]

    def run(self, *arguments, **options):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            **options,
        )

    def api(self, username="admin"):
        return Api(self.url, self.run("token", username, check=True).stdout.removesuffix("\n"))


def connect(server, **options):
    if url := server.environment.get("DATABASE_URL"):
        return psycopg.connect(url, **options)
    with EmbeddedPostgres(server.home).available(may_share=True) as url:
        return psycopg.connect(url, **options)


def sql(server, statement):
    with connect(server, autocommit=True) as connection:
        return connection.execute(statement).rowcount


class Redis:
    def __init__(self, folder):
        self.folder, self.port, self.process = folder, free_port(), None
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def start(self):
        log = self.folder / "redis.log"
        if self.process:
            self.process.wait()
        log.write_text("")
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--logfile", log]
        self.process = subprocess.Popen(["redis-server", *options], cwd=self.folder)
        wait_for(lambda: "Ready to accept" in log.read_text())


@contextmanager
def pgbouncer(folder, database_url):
    """Gives an address that reaches the database through a pool in transaction mode."""
    behind, port, log = conninfo_to_dict(database_url), free_port(), folder / "pgbouncer.log"
    Path(behind["host"]).chmod(0o711)
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\npooled = {' '.join(map('='.join, behind.items()))}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "pool_mode = transaction\nserver_round_robin = 1\nauth_type = any\n"
    )
    not_as_root = [] if os.geteuid() else ["--user", "nobody"]
    command = ["/usr/sbin/pgbouncer", *not_as_root, folder / "pgbouncer.ini"]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
        try:
            wait_for(lambda: "process up" in log.read_text())
            yield f"postgresql://anyone@127.0.0.1:{port}/pooled"
        finally:
            process.kill()


class Api:
    def __init__(self, url, token):
        self.url, self.token = url, token

    def call(self, method, route, **options):
        headers = {"Authorization": f"Token {self.token}"}
        response = requests.request(
            method, f"{self.url}/api/v1/{route}", headers=headers, **options
        )
        assert response.ok, response.text
        return response

    def job(self, route, **options):
        return self.wait(self.call("POST", route, **options).json()["id"])

    def wait(self, job_id):
        def ended():
            job = self.call("GET", f"jobs/{job_id}/").json()
            return job["state"] not in ("queued", "running") and job

        job = wait_for(ended, seconds=600)
        assert job["state"] == "succeeded", job
        return job["result"]

    def project_with_pairs(self, files):
        project = f"projects/{self.call('POST', 'projects/', json={'name': 'Test'}).json()['id']}/"
        for path in files:
            form = {"name": path.stem, "id_column": "id"}
            self.job(
                f"{project}sources/", data=form, files={"file": (path.name, path.read_bytes())}
            )
        self.job(f"{project}blocking-model/suggest/")
        self.job(f"{project}pair-runs/")
        return project
