"""A project for each kind of job, and a way to catch all those jobs mid-way."""

import re
from contextlib import closing, contextmanager

import requests

from mastering.jobs.models import Kind
from tests.journeys.server import connect, sql, wait_for

SETTINGS = {"SAMEWISE_JOBS_AT_ONCE": str(len(Kind)), "SAMEWISE_JOB_SILENCE_SECONDS": "10"}
_STEPS = ("blocking-model/suggest/", "pair-runs/", "cluster-runs/", "publications/")
_SEEN = (
    *(f"exports/{x}.csv" for x in ("labels", "prepared", "pairs", "clusters", "published/golden")),
    "exports/related/gifts.csv",
    "exports/links.csv",
    "blocking-model/",
)
_COUNTED = ("sources/", "uploads/", "estimates/", "cluster-runs/", "publications/")
# A job's last write is its result. Stopped there, it has written its files and committed nothing.
_HOLD = """
    CREATE TABLE hold AS SELECT;
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN
        WHILE EXISTS (SELECT FROM hold) LOOP PERFORM pg_sleep(0.5); END LOOP; RETURN NULL; END';
    CREATE TRIGGER hold BEFORE UPDATE OF result ON jobs_job EXECUTE FUNCTION hold()"""


@contextmanager
def stopped_at(server, table, start):
    """Gives what `start` gave, once the work that it started waits to read the table."""
    with closing(connect(server)) as connection:
        connection.execute(f"LOCK {table}")
        started = start()
        waiting = f"SELECT FROM pg_locks WHERE relation = '{table}'::regclass AND NOT granted"
        wait_for(lambda: sql(server, waiting))
        yield started


class Work:
    def __init__(self, api, content, their_database):
        file, table = {"file": ("p.csv", content)}, {"url": their_database}
        self.ids = [line.split(",")[0] for line in content.splitlines()[1:]]
        fewer = {"file": ("p.csv", "\n".join(content.splitlines()[:-1]))}
        gifts = {"file": ("gifts.csv", f"gift,p_id,amount\ng1,{self.ids[0]},5.10\n")}
        self.requests = {
            Kind.QUERY: (0, "queries/", {"name": "q", "query": "SELECT 1 AS n", **table}, None),
            Kind.IMPORT: (0, "sources/", {"name": "more"}, file),
            Kind.RELATED_IMPORT: (0, "related-tables/", None, gifts),
            Kind.LIST_IMPORT: (0, "list/", None, file),
            Kind.LINK: (0, "links/file/", None, fewer),
            Kind.RESOLUTION: (0, "resolutions/", None, None),
            Kind.CLEANING: (0, "cleanings/", None, None),
            Kind.SUGGESTION: (0, "blocking-model/suggest/", None, None),
            Kind.TABLE_EXPORT: (
                0,
                "table-exports/",
                {"export": "labels", "table": "t", **table},
                None,
            ),
            Kind.ESTIMATE: (1, "estimates/", None, None),
            Kind.PAIR_RUN: (1, "pair-runs/", None, None),
            Kind.CLUSTER_RUN: (2, "cluster-runs/", None, None),
            Kind.PUBLICATION: (3, "publications/", None, None),
            Kind.MERGE_LIST: (3, "merge-list/", None, None),
            Kind.REFRESH: (3, "refreshes/", {"source": "p"}, fewer),
            Kind.ERASURE: (4, "erasures/", {"source": "p", "id": self.ids[-1]}, None),
            Kind.MATCH_FILE: (4, "match-files/", None, file),
        }
        # Only a large project derives by a job, which stores nothing but a folder to read from.
        assert self.requests.keys() == {*Kind} - {Kind.DERIVATION}
        self.token, self.projects, started = api.token, {}, []
        for kind in (*self.requests, "desk"):
            made = api.call("POST", "projects/", json={"name": kind}).json()
            self.projects[kind] = project = f"projects/{made['id']}/"
            form = {"name": "p", "id_column": "id"}
            started.append(api.call("POST", f"{project}sources/", data=form, files=file))
            api.wait(started[-1].json()["id"])
            self.answer(api, kind, 1)
            if kind is Kind.PUBLICATION:
                attaching = api.call("POST", f"{project}related-tables/", files=gifts)
                api.wait(attaching.json()["id"])
            if kind is Kind.LINK:
                started.append(api.call("POST", f"{project}list/", files=file))
            for step in _STEPS[: self.requests.get(kind, [0])[0]]:
                started.append(api.call("POST", project + step))
        for each in started:
            api.wait(each.json()["id"])

    def answer(self, api, kind, row):
        left, right = ({"source": "p", "id": self.ids[each]} for each in (0, row))
        body = {"left": left, "right": right, "verdict": "distinct", "verified": True}
        api.call("POST", f"{self.projects[kind]}labels/", json=body)

    def start_and_hold(self, server, api):
        sql(server, _HOLD)
        jobs = [
            api.call("POST", self.projects[kind] + route, data=data, files=files).json()["id"]
            for kind, (_, route, data, files) in self.requests.items()
        ]
        held = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        wait_for(lambda: sql(server, held) == len(jobs))
        self.answer(api, "desk", 2)
        return jobs

    def finish(self, server, api, jobs):
        sql(server, "DELETE FROM hold")
        for job in jobs:
            api.wait(job)
        return self.seen(api)

    def seen(self, api):
        """What users see of each project."""

        def get(route):
            return requests.get(
                f"{api.url}/api/v1/{route}", headers={"Authorization": f"Token {api.token}"}
            )

        projects = self.projects.items()
        texts = {(kind, x): get(project + x).text for kind, project in projects for x in _SEEN}
        # Each server is given the last answer at a time of its own.
        labels = "desk", "exports/labels.csv"
        texts[labels] = re.sub(r",[\d-]+T[\d:]+Z,", ",,", texts[labels])
        return texts | {
            (kind, x): get(project + x).json()["count"]
            for kind, project in projects
            for x in _COUNTED
        }
