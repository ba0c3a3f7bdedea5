import json
from itertools import combinations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.app.forms import form_in

A, B, C, D = (("people", str(number)) for number in range(1, 5))
HEADER = "left_source,left_id,right_source,right_id,verdict\n"
pytestmark = pytest.mark.usefixtures("with_four_records")


def preview(person, text, **options):
    file = SimpleUploadedFile("labels", text.encode())
    return person.call("post", "label-imports/", {"file": file, **options}, "multipart").json()


def verdicts(person):
    return {row["right_id"]: row["verdict"] for row in person.export("labels.csv")}


@pytest.mark.parametrize(("replace", "kept"), [(False, "match"), (True, "distinct")])
def test_an_import_is_previewed_and_overrules_only_when_told_to(verifier, replace, kept):
    verifier.answer((A, B), "match", verified=True)
    rows = "".join(f"people,1,people,{other},distinct\n" for other in (2, 4, 99))
    plan = preview(verifier, HEADER + rows)
    assert (plan["new"], len(plan["conflicts"]), len(plan["unknown"])) == (1, 1, 1)
    assert "no record &quot;99&quot;" in verifier.page(f"verify/import/{plan['id']}/").text
    assert verdicts(verifier) == {"2": "match"}
    verifier.call("post", f"label-imports/{plan['id']}/", {"replace": replace})
    assert verdicts(verifier) == {"2": kept, "4": "distinct"}


@pytest.mark.parametrize("file_name", ["labels.csv", "training.json"])
def test_an_export_imports_as_the_same_labels(verifier, file_name):
    verifier.answer((A, B), "match", verified=True)
    verifier.answer((C, D), "distinct", verified=True)
    plan = preview(verifier, verifier.download(file_name))
    assert (plan["new"], plan["known"], plan["conflicts"], plan["unknown"]) == (0, 2, [], [])


def test_dedupes_own_file_is_matched_to_records_by_their_values(verifier):
    def pair(*names):
        return {"__class__": "tuple", "__value__": [{"name": x, "city": "oslo"} for x in names]}

    file = {"match": [pair("ann lee", "anne lee")], "distinct": [pair("ann lee", "nobody")]}
    plan = preview(verifier, json.dumps(file))
    assert (plan["new"], len(plan["unknown"])) == (1, 1)
    verifier.call("post", f"label-imports/{plan['id']}/")
    assert verdicts(verifier) == {"3": "match"}


def test_labels_from_a_source_of_another_name_are_imported_once_it_is_named(verifier):
    text = HEADER + "last year,1,last year,2,match\nlast year,1,last year,4,distinct"
    plan = preview(verifier, text)
    assert plan["new"] == 0
    assert plan["other_sources"] == [{"name": "last year", "suggested": "people", "same_as": None}]
    assert preview(verifier, text, sources='{"last year": "people"}')["new"] == 2
    assert "no source" in preview(verifier, text, sources='{"last year": "nobody"}')["detail"]

    page = verifier.page("verify/import/", {"file": SimpleUploadedFile("labels", text.encode())})
    assert "Bo Lee" in page.text
    path = page.request["PATH_INFO"]
    verifier.browser.post(path, form_in(page, path))
    assert verdicts(verifier) == {"2": "match", "4": "distinct"}


def test_an_imported_label_keeps_who_first_decided_it_and_their_note(verifier):
    header = HEADER.replace("\n", ",decided_by,decided_at,note\n")
    plan = preview(verifier, header + "people,1,people,2,match,kim,2020-01-02,A typo")
    verifier.call("post", f"label-imports/{plan['id']}/")
    (row,) = verifier.export("labels.csv")
    assert row["decided_by"] == "verifier"
    assert row["note"] == "A typo (first decided by kim, 2020-01-02)"


def test_a_discarded_import_cannot_be_finished(verifier):
    route = f"label-imports/{preview(verifier, HEADER + 'people,1,people,2,match')['id']}/"
    assert verifier.call("delete", route).status_code == 204
    assert (verifier.call("post", route).status_code, verdicts(verifier)) == (404, {})


def test_imported_labels_finish_the_labelling_stage(verifier):
    def status():
        return next(x["status"] for x in verifier.results("stages/") if x["title"] == "Label")

    rows = (f"people,{x},people,{y},distinct\n" for x, y in combinations("1234", 2))
    plan = preview(verifier, HEADER + "".join(rows))
    assert status() == "to do"
    verifier.call("post", f"label-imports/{plan['id']}/")
    assert status() == "done"
