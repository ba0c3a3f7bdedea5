"""What must hold of a project after each step of random work."""

import json
from collections import Counter
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import pyarrow.parquet as pq
import pytest
from django.conf import settings
from django.db import connection
from hypothesis.stateful import invariant

from mastering.sources.queries import sources_of
from mastering.sources.store import load_table
from tests.app.people import named
from tests.stateful.work import Work, pair

pytestmark = pytest.mark.slow


class Project(Work):
    @invariant()
    def no_stored_value_changed_unless_a_step_asked(self):
        stored = {}
        for source in sources_of(self.manager.project):
            table = load_table(source)
            for key, row in zip(table.ids.to_pylist(), table.values.to_pylist(), strict=True):
                stored[source.name, key] = {"id": key} | {x: y or "" for x, y in row.items()}
        assert stored == self.town.rows
        assert self.manager.entities().keys() == self.town.rows.keys()
        assert self.results("published/") == self.frozen

    @invariant()
    def every_decision_is_obeyed_or_listed_with_what_beat_it(self):
        file, here = json.loads(self.manager.download("decisions.json")), self.town.rows.keys()
        kept = {
            pair(tuple(each["left"]), tuple(each["right"])): each["verdict"]
            for each in file["labels"] + file["implied_by_edits"]
        }
        in_force = {x: verdict for x, verdict in self.verdicts.items() if here >= {*x}}
        assert {x: kept.get(x) for x in in_force} == in_force
        if self.status("Clusters") != "done":
            return
        entities, lost = self.manager.entities(), self.get("cluster-runs/")["results"][0]
        listed = {pair(named(x["left"]), named(x["right"])) for x in lost["overruled"] if x["by"]}
        for (left, right), verdict in in_force.items():
            is_obeyed = (entities[left] == entities[right]) == (verdict == "match")
            assert is_obeyed or (left, right) in listed, (left, right, verdict)
        for locked in file["locked_clusters"]:
            pairs = {pair(*each) for each in combinations(map(tuple, locked), 2)}
            assert pairs & listed or all(entities[x] == entities[y] for x, y in pairs), locked

    @invariant()
    def every_override_is_shown_or_flagged(self):
        listed = {each["value"]: each for each in self.get("overrides/")["results"]}
        golden = {row["entity_id"]: row for row in self.manager.export("golden.csv")}
        groups = self.manager.groups()
        for value, (column, records) in self.overrides.items():
            if records & self.town.rows.keys() and not records & self.town.erased:
                own = listed[value]
                assert own["attribute"] == self.names[column]
                assert value in golden[own["entity_id"]].values() or own["flagged"]
                assert records & {*groups[own["entity_id"]]} or own["flagged"]

    @invariant()
    def every_published_id_leads_to_its_records(self):
        last = {x: {*records} for groups in self.publications for x, records in groups.items()}
        entities, town = self.manager.entities(), self.town
        live = {*entities.values()}
        for entity in live & last.keys():
            ever = {x for groups in self.publications for x in groups.get(entity, ())}
            if not ever & (town.erased | town.retired):
                assert entity in {entities.get(each) for each in ever}, entity
        for entity in sorted(last.keys() - live):
            records = last[entity]
            answer = self.manager.call("get", f"lookup/?entity_id={entity}")
            holders = Counter(entities[each] for each in records if each in entities)
            if answer.status_code == 404:
                # An erased person's id must not lead to a record that is now someone else's.
                assert not holders or entity in self.erased_ids, (entity, answer.content)
                assert "gone" in answer.json()["detail"]
                continue
            ever = {x for groups in self.publications for x in groups.get(entity, ())}
            found = answer.json()["entity_id"]
            if found == entity:  # a rollback has restored it
                assert entity in self.manager.download("published/clusters.csv")
            else:
                assert found in {entities.get(each) for each in ever}, entity

    @invariant()
    def nothing_of_an_erased_record_is_left(self):
        secrets = self.secrets.union(*(self.town.telltales[each] for each in self.town.erased))
        if secrets:
            assert not [(x, y) for x, text in self.everything() for y in secrets if y in text]

    def everything(self):
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():
                cursor.execute(f"SELECT string_agg(t::text, '') FROM \"{table}\" AS t")
                yield table, str(cursor.fetchone()).lower()
        for path in filter(lambda each: each.is_file(), settings.HOME.rglob("*")):
            is_table = path.suffix == ".parquet"
            content = pq.read_table(path).to_pydict() if is_table else path.read_bytes()
            yield path, str(content).lower()
        for export in self.get("exports/")["results"] if self.secrets_are_new else ():
            if not export["why_missing"]:
                yield export["files"][0], self.text_of(export["files"][0]).lower()
        self.secrets_are_new = False  # exports are made of what is stored, and slow to make

    def text_of(self, file_name):
        """Gives a download's text. A workbook or a zip is unpacked, or it would hide a secret."""
        if not file_name.endswith((".xlsx", ".zip")):
            return self.manager.download(file_name)
        content = self.manager.call("get", f"exports/{file_name}").getvalue()
        with ZipFile(BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode()

    @invariant()
    def a_publication_that_is_called_current_is(self):
        if self.status("Publish") == "done":
            assert self.status("Clusters") == "done"
            assert self.results() == self.results("published/")


def test_random_work_keeps_decisions_ids_erasures_values_and_stages_right(run_machine):
    run_machine(Project, examples=2, steps=20)
