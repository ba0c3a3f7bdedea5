"""Random work on a project's data, ids and decisions, beside a plain account of what was asked."""

import json
from functools import partial
from itertools import product

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponse
from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from mastering.projects.services.accounts import create_user
from mastering.projects.services.projects import create_project
from tests.app.people import Person, run_jobs
from tests.app.test_refresh import as_csv
from tests.stateful.town import COLUMNS, SOURCES, Town

CHANCE = st.randoms(use_true_random=True)
RESULTS = ("clusters.csv", "golden.csv")


def step(method):
    return rule(rng=CHANCE)(method)


def pair(left, right):
    return tuple(sorted((left, right)))


class Manager(Person):
    """Reads a route once between writes, since the checks share most of what they read."""

    def __init__(self):
        member = create_project(create_user("manager", None), "Town")
        super().__init__(member.user, member.project)
        self._read = {}

    def call(self, method, route, body=None, format="json"):
        if method != "get":
            self._read.clear()
            return super().call(method, route, body, format)
        if route not in self._read:
            response = super().call(method, route)
            self._read[route] = HttpResponse(response.getvalue(), status=response.status_code)
            self._read[route].json = partial(json.loads, self._read[route].content)
        return self._read[route]


class Work(RuleBasedStateMachine):
    """The steps. Each keeps the account of what it asked for."""

    def __init__(self):
        super().__init__()
        self.manager, self.town = Manager(), Town()
        self.names = {column: column for column in COLUMNS[1:]}
        self.verdicts, self.overrides, self.erased_ids = {}, {}, set()
        self.publications, self.live_publications, self.frozen = [], [], None
        self.secrets, self.secrets_are_new, self.has_kept_its_model = set(), False, False

    def get(self, route):
        response = self.manager.call("get", route)
        assert response.status_code == 200, (route, response.content)
        return response.json()

    def status(self, title):
        return next(x["status"] for x in self.get("stages/")["results"] if x["title"] == title)

    def results(self, folder=""):
        return [self.manager.download(folder + name) for name in RESULTS]

    def say(self, *what):
        note(f"    {what}")

    @initialize(rng=CHANCE)
    def start(self, rng):
        self.upload(rng, "crm")
        if rng.random() < 0.5:
            self.upload(rng, "shop")
        if rng.random() < 0.7:
            self.manager.set_rules(matching={"method": "rules", "rules": ["clean(email)"]})
        self.manager.job("blocking-model/suggest/")
        self.run(rng)
        self.publish(rng)

    def upload(self, rng, source):
        rows = []
        while len(rows) < 4:
            rows = self.town.newcomers(rng, source, 0.7)
        self.manager.upload(source, as_csv(rows), id_column="id")
        self.town.store(source, rows)

    @precondition(lambda self: not any(source == "shop" for source, _ in self.town.telltales))
    @step
    def add_a_source(self, rng):
        self.upload(rng, "shop")
        schema = self.get("schema/")
        feeds = {name: {"columns": [column]} for column, name in self.names.items()}
        schema["attributes"] = [x for x in schema["attributes"] if x["name"] in feeds]
        schema["sources"] = [each | {"feeds": feeds} for each in schema["sources"]]
        self.save_schema(schema)
        self.run(rng)

    def save_schema(self, schema):
        response = self.manager.call("put", "schema/", schema)
        assert response.status_code == 200, response.content

    def source(self, rng):
        return rng.choice([each for each in SOURCES if self.town.keys(each)])

    def refresh(self, source, rows, mode):
        self.say(source, rows)
        file = SimpleUploadedFile("new.csv", as_csv(rows).encode())
        body = {"source": source, "file": file, "mode": mode}
        job = self.manager.call("post", "refreshes/", body, "multipart").json()["id"]
        run_jobs()
        if self.get("refreshes/")["results"][0]["halted"]:
            self.manager.job(f"refreshes/{job}/confirm/")
        else:
            ended = self.manager.api.get(f"/api/v1/jobs/{job}/").json()
            assert ended["state"] == "succeeded", ended
        self.town.store(source, rows)
        self.has_kept_its_model = self.get("rules/")["matching"]["method"] == "learner"

    @step
    def replace(self, rng):
        source, town = self.source(rng), self.town
        first, *others = town.keys(source)
        kept = [first, *(key for key in others if rng.random() < 0.85)]
        rows = [
            town.row(rng, source, key) if rng.random() < 0.2 else town.rows[source, key]
            for key in kept
        ] + town.newcomers(rng, source, 0.3)
        rng.shuffle(rows)
        town.drop(source, keep=kept)
        self.refresh(source, rows, "replace")

    @step
    def upsert(self, rng):
        source, town = self.source(rng), self.town
        columns = ["id", *rng.sample(COLUMNS[1:], rng.randint(1, 4))]
        rows = [town.row(rng, source, x) for x in rng.sample(town.keys(source), 1)]
        rows += town.newcomers(rng, source, 0.15)
        self.refresh(source, [{x: row[x] for x in columns} for row in rows], "upsert")

    @step
    def rename(self, rng):
        column, schema = rng.choice(COLUMNS[1:]), self.get("schema/")
        old, new = self.names[column], f"{column}_{rng.randrange(1000)}"
        self.say(old, new)
        for attribute in schema["attributes"]:
            attribute["name"] = new if attribute["name"] == old else attribute["name"]
        for source in schema["sources"]:
            source["feeds"][new] = source["feeds"].pop(old)
        self.save_schema(schema)
        self.names[column] = new

    @step
    def set_matching(self, rng):
        rules = [f"clean({self.names[rng.choice(['email', 'name', 'city'])]})"]
        learner = {"method": "learner", "threshold": rng.choice([None, 0.1, 0.95])}
        matching = rng.choice([{"method": "rules", "rules": rules}, learner])
        self.say(matching)
        self.manager.set_rules(matching=matching)
        if rng.random() < 0.7:
            self.run(rng)

    @step
    def label(self, rng):
        chosen = pair(*rng.sample(sorted(self.town.rows), 2))
        if rng.random() < 0.5:
            group = rng.choice(sorted(self.manager.groups().values()))
            chosen = pair(*rng.sample(group, 2)) if len(group) > 1 else chosen
        verdict = rng.choice(["match", "distinct"])
        self.say(chosen, verdict)
        comment = f"Going by {self.town.rows[chosen[0]]['note']}"
        response = self.manager.answer(chosen, verdict, verified=True, comment=comment)
        assert response.status_code == 201, response.content
        self.verdicts[chosen] = verdict

    @step
    def split(self, rng):
        groups = sorted(x for x in self.manager.groups().items() if len(x[1]) > 1)
        if groups:
            entity, records = rng.choice(groups)
            leaving = rng.sample(records, rng.randrange(1, len(records)))
            self.say(entity, leaving)
            self.manager.edit(entity, "split", leaving, replace=True)
            self.decide(product(leaving, {*records} - {*leaving}), "distinct")

    @step
    def merge(self, rng):
        groups = self.manager.groups()
        if len(groups) > 1:
            entity, target = rng.sample(sorted(groups), 2)
            self.say(entity, target)
            self.manager.edit(entity, "merge", target=target, replace=True)
            self.decide(product(groups[entity], groups[target]), "match")

    def decide(self, pairs, verdict):
        entities = self.manager.entities()
        for left, right in pairs:
            assert (entities[left] == entities[right]) == (verdict == "match")
            self.verdicts[pair(left, right)] = verdict

    @step
    def approve(self, rng):
        entity = rng.choice(sorted(self.manager.groups()))
        response = self.manager.call("post", f"clusters/{entity}/approval/")
        self.say(entity, response.status_code)
        assert response.status_code in (201, 400, 409), response.content

    @step
    def override(self, rng):
        entity, records = rng.choice(sorted(self.manager.groups().items()))
        column, value = rng.choice(["name", "city"]), self.town.word()
        self.say(entity, column, value)
        listed = self.get("overrides/")["results"]
        body = {"attribute": self.names[column], "value": value}
        response = self.manager.call("post", f"entities/{entity}/overrides/", body)
        assert response.status_code == 201, response.content
        for each in listed:
            if (each["entity_id"], each["attribute"]) == (entity, self.names[column]):
                self.overrides.pop(each["value"], None)
        self.overrides[value] = (column, {*records})

    @step
    def run(self, rng):
        # A refresh keeps its model on purpose, so training again may score otherwise.
        is_current = self.status("Clusters") == "done" and not self.has_kept_its_model
        before, self.has_kept_its_model = self.results() if is_current else None, False
        if self.status("Blocking") != "done":
            self.manager.job("pair-runs/")
        self.manager.job("cluster-runs/")
        assert self.status("Clusters") == "done"
        assert before in (None, self.results()), "It was called current, and a run changed it"

    @step
    def publish(self, rng):
        if self.status("Clusters") != "done":
            self.run(rng)
        self.manager.job("publications/")
        number = self.get("publications/")["results"][0]["number"]
        self.frozen = self.results("published/")
        assert self.frozen == self.results()
        assert self.status("Publish") == "done"
        self.publications.append(self.manager.groups())
        if number not in dict(self.live_publications):
            self.live_publications.append((number, self.frozen))

    @precondition(lambda self: len(self.live_publications) > 1)
    @step
    def roll_back(self, rng):
        number, _ = self.live_publications[-1]
        response = self.manager.call("post", f"publications/{number}/rollback/")
        if response.status_code == 400 and "no longer" in response.text:
            return
        assert response.status_code == 200, response.content
        self.live_publications.pop()
        self.frozen = self.live_publications[-1][1] or self.results("published/")

    @precondition(lambda self: len(self.town.keys("crm")) > 5)
    @step
    def erase(self, rng):
        town, (entity, records) = self.town, rng.choice(sorted(self.manager.groups().items()))
        if len(town.keys("crm")) - len(records) < 3:
            return
        if rng.random() < 0.3:
            erased = {rng.choice(records)}
            body = dict(zip(("source", "id"), *erased, strict=True))
        else:
            dropped = {*self.publications[-1].get(entity, ())} - town.rows.keys()
            erased, body = {*records, *dropped}, {"entity_id": entity}
            self.erased_ids.add(entity)
            town.retired |= town.telltales.keys() - town.rows.keys() - erased - town.erased
        self.say(body, erased)
        self.manager.job("erasures/", body)
        self.has_kept_its_model = self.get("rules/")["matching"]["method"] == "learner"
        self.secrets_are_new = True
        town.erased |= erased
        town.rows = {record: row for record, row in town.rows.items() if record not in erased}
        self.secrets |= {x for x, (_, theirs) in self.overrides.items() if theirs <= town.erased}
        self.frozen = self.results("published/")
        self.live_publications = [(number, None) for number, _ in self.live_publications]
