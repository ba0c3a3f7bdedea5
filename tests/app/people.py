"""A person who uses one project, through the API and through its pages."""

import csv
import io
from collections import defaultdict
from urllib.parse import urlencode

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from mastering.engine.core.decisions import PAIR_COLUMNS
from mastering.jobs.models import Job, State
from mastering.jobs.runner import run_job
from mastering.projects.queries import member_or_404
from mastering.projects.services.tokens import create_token
from mastering.site.celery import app
from tests.app.contract import CheckedClient


def run_jobs():
    """Do a worker's work here, through the same runner."""
    app.loader.init_worker()
    for job in Job.objects.filter(state=State.QUEUED).order_by("pk"):
        run_job(job.pk)


def named(record):
    return (record["source"], record["id"])


def record_json(record):
    return {"source": record[0], "id": record[1]}


def pair_form(pair):
    return dict(zip(PAIR_COLUMNS, (*pair[0], *pair[1]), strict=True))


def pair_query(pair):
    return urlencode(pair_form(pair))


def pair_of(question):
    return named(question["left"]), named(question["right"])


class Person:
    def __init__(self, user, project):
        self.user, self.project = user, project
        self.api = CheckedClient(headers={"Authorization": f"Token {create_token(user.username)}"})
        self.browser = Client()
        self.browser.force_login(user)

    @property
    def member(self):
        return member_or_404(self.user, self.project.pk)

    def call(self, method, route, body=None, format="json"):
        path = f"/api/v1/projects/{self.project.pk}/{route}"
        return getattr(self.api, method)(path, body, format=format)

    def page(self, path, form=None):
        url = f"/projects/{self.project.pk}/{path}"
        if form is None:
            return self.browser.get(url, follow=True)
        return self.browser.post(
            url, form, follow=True, headers={"Referer": f"/projects/{self.project.pk}/"}
        )

    def take_offer(self, path, form=None):
        """Presses the button with which a large project's page leaves its work to a job."""
        url, pressed = f"/projects/{self.project.pk}/{path}", {"HX-Trigger-Name": "work_out"}
        return (self.browser.post if form else self.browser.get)(url, form, headers=pressed)

    def job(self, route, body=None, format="json", expect="succeeded"):
        started = self.call("post", route, body, format)
        assert started.status_code == 202, started.content
        run_jobs()
        job = self.api.get(f"/api/v1/jobs/{started.json()['id']}/").json()
        assert job["state"] == expect, job
        return job

    def upload(self, name, content, expect="succeeded", file_name="upload.csv", **options):
        file = SimpleUploadedFile(
            file_name, content.encode() if isinstance(content, str) else content
        )
        return self.job("sources/", {"name": name, "file": file, **options}, "multipart", expect)

    def refresh(self, source, content, expect="succeeded", **options):
        file = SimpleUploadedFile("new.csv", content.encode())
        body = {"source": source, "file": file, **options}
        return self.job("refreshes/", body, "multipart", expect)

    def link(self, rows, listed=None):
        """Matches a file to the project's list, or to a new one."""
        for route, text in (("list/", listed), ("links/file/", rows)):
            if text:
                file = SimpleUploadedFile("rows.csv", text.encode())
                result = self.job(route, {"file": file}, "multipart")["result"]
        return result

    def question(self):
        response = self.call("post", "questions/next/")
        return None if response.status_code == 204 else pair_of(response.json())

    def answer(self, pair, verdict, **options):
        return self.about("labels/", pair, verdict=verdict, **options)

    def about(self, route, pair, **more):
        left, right = map(record_json, pair)
        return self.call("post", route, {"left": left, "right": right, **more})

    def download(self, file_name):
        response = self.call("get", f"exports/{file_name}")
        assert response.status_code == 200
        return response.getvalue().decode()

    def export(self, file_name):
        return list(csv.DictReader(io.StringIO(self.download(file_name), newline="")))

    def entities(self):
        return {named(row): row["entity_id"] for row in self.export("clusters.csv")}

    def groups(self):
        found = defaultdict(list)
        for record, entity in self.entities().items():
            found[entity].append(record)
        return dict(found)

    def results(self, route):
        return self.call("get", route).json()["results"]

    def edit(self, entity, action, records=None, expect=201, **more):
        body = {"records": [*map(record_json, records)], **more} if records else more
        response = self.call("post", f"clusters/{entity}/{action}/", body)
        assert response.status_code == expect, response.content
        return response.json()

    def set_rules(self, **parts):
        saved = self.call("get", "rules/").json()
        response = self.call("put", "rules/", saved | parts)
        assert response.status_code == 200, response.content
