import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from mastering.engine.core.records import RecordRef
from mastering.sources.models import Row, SchemaVersion, Source, Upload
from mastering.sources.queries.records import record_values
from tests.app.people import run_jobs

MESSY = "Customer list\n\nID;Name;Zip\n007;Ada;02134\n008;Bo\n007;Ada Q;02135\n009;Cy;60617\n"


def upload_on_page(manager, **files):
    uploads = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return manager.page("sources/", {"uploads": uploads})


def preview_path(upload):
    return f"sources/uploads/{upload.pk}/"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        ("id,name\n1,Ada\n2,Bo\n1,Cy\n", "line 4"),
        ("key,name\n1,Ada\n", 'no column "id"'),
    ],
)
def test_a_bad_file_gets_its_cause_and_changes_nothing(manager, home, content, cause):
    assert cause in manager.upload("people", content, expect="failed", id_column="id")["error"]
    assert not any(each.objects.exists() for each in (Source, Row, SchemaVersion, Upload))
    assert not [path for path in home.rglob("*") if path.is_file() and path.read_bytes()]


def test_a_name_is_used_once(manager):
    manager.upload("people", "name\nAda\n")
    body = {"name": "people", "file": SimpleUploadedFile("a.csv", b"name\nBo\n")}
    assert (
        "already has a source"
        in manager.call("post", "sources/", body, "multipart").json()["detail"]
    )


def test_every_character_of_a_value_is_stored(manager):
    odd = ['{"a",NULL}', "\\N", "NULL", "tab\there", "two\nlines", "é漢🙂", "\\."]
    quoted = (value.replace('"', '""') for value in odd)
    manager.upload(
        "odd",
        "id,text,empty\n" + "".join(f'"{each}","{each}",\n' for each in quoted),
        id_column="id",
    )
    stored = record_values(manager.project, [RecordRef("odd", value) for value in odd])
    assert [record.values for record in stored] == [{"text": value, "empty": ""} for value in odd]
    manager.job("cleanings/")
    assert {row["id"] for row in manager.export("prepared.csv")} == set(odd)


def test_the_preview_shows_the_reading_and_its_problems_before_anything_is_imported(manager):
    page = upload_on_page(manager, **{"crm.csv.gz": gzip.compress(MESSY.encode())}).text
    assert 'placeholder=";"' in page
    assert "<td>02134</td>" in page
    assert "Line 5" in page
    assert (Upload.objects.get().name, Source.objects.count()) == ("crm", 0)


def test_a_failed_import_keeps_its_file_and_choices_for_another_try(manager, home):
    upload_on_page(manager, **{"crm.csv": MESSY.encode()})
    path, form = (
        preview_path(Upload.objects.get()),
        {"name": "crm", "id_column": "ID", "import": ""},
    )
    manager.page(path, form)
    run_jobs()
    assert "1 row is ragged" in manager.page("sources/").text
    assert '<option value="ID" selected>' in manager.page(path).text
    assert "The last import failed" in manager.page(path).text

    manager.page(path, {**form, "ragged_rows": "set-aside", "repeated_ids": "set-aside"})
    run_jobs()
    source = Source.objects.get()
    assert "Download the 2 rows set aside" in manager.page("sources/").text
    lines = (
        manager.call("get", f"sources/{source.pk}/set-aside.csv").getvalue().decode().splitlines()
    )
    assert [line.split(",")[0] for line in lines] == ["line", "5", "6"]
    assert lines[2].endswith("007,Ada Q,02135")
    assert (source.record_count, Upload.objects.count()) == (2, 0)
    assert not list(home.glob("projects/*/uploads/*"))
    assert "imported or discarded already" in manager.page(path).text, "as after Back"


def test_rows_that_share_an_id_can_be_one_record(manager):
    options = {"id_column": "id", "ragged_rows": "set-aside", "repeated_ids": "combine"}
    assert manager.upload("crm", MESSY, **options)["result"]["records"] == 2
    (record,) = record_values(manager.project, [RecordRef("crm", "007")])
    assert record.values == {"Name": "Ada | Ada Q", "Zip": "02134 | 02135"}
    manager.job("cleanings/")
    assert manager.export("prepared.csv")[0]["Zip"] == "02134 | 02135"


def test_several_files_are_previewed_in_turn_and_one_can_be_discarded(manager, home):
    upload_on_page(manager, **{"a.csv": b"id,name\n1,Ada\n", "b.csv": b"name\nBo\n"})
    first, second = Upload.objects.order_by("pk")
    assert '<option value="id" selected>' in manager.page(preview_path(first)).text
    landed = manager.page(preview_path(first), {"name": "a", "import": ""})
    assert landed.redirect_chain[-1][0].endswith(preview_path(second))
    manager.page(f"{preview_path(second)}discard/", {})
    run_jobs()
    assert [source.name for source in Source.objects.all()] == ["a"]
    assert not list(home.glob("projects/*/uploads/*"))


def test_a_wrong_option_is_explained_and_kept(manager):
    upload_on_page(manager, **{"a.csv": b"name\nAda\n"})
    page = manager.page(
        preview_path(Upload.objects.get()), {"name": "a", "encoding": "klingon", "import": ""}
    )
    assert "is not known" in page.text
    assert 'value="klingon"' in page.text


def test_a_program_previews_an_upload_with_its_own_options_and_imports_it(manager):
    body = {"name": "a", "file": SimpleUploadedFile("a", b"Ada%Leeds\nBo%York\n")}
    upload = manager.call("post", "uploads/", body, "multipart").json()["id"]
    options = {"separator": "%", "header_row": 0}
    assert manager.call("get", f"uploads/{upload}/", options).json()["rows"][0] == ["Ada", "Leeds"]
    assert (
        manager.job("sources/", {"upload": upload, "name": "a", **options})["result"]["records"]
        == 2
    )


def test_a_source_can_be_removed_and_uploaded_again(manager, with_pairs, customer_files):
    last = Source.objects.order_by("pk").last()
    assert manager.call("delete", f"sources/{last.pk}/").status_code == 204
    assert last.name not in dict(manager.question())
    assert manager.page("label/").status_code == 200
    assert not Row.objects.filter(source=last.pk).exists()
    manager.upload(last.name, customer_files[-1].read_bytes(), id_column="id")
    assert manager.job("pair-runs/")["result"] == with_pairs


def test_a_source_that_people_have_answered_about_stays(manager):
    manager.upload("people", "name\nAda\nBo\n")
    manager.answer((("people", "1"), ("people", "2")), "distinct")
    page = manager.page(f"sources/{Source.objects.get().pk}/remove/", {})
    assert "Replace them with another file" in page.text
    refusal = manager.call("delete", f"sources/{Source.objects.get().pk}/")
    assert "their answers must stay" in refusal.json()["detail"]
    assert Source.objects.exists()


def test_a_sources_country_reads_the_phones_of_rows_that_name_none(manager):
    manager.upload("hu", "name,phone\nAda Toth,06 1 234 5678\n")
    refused = manager.page("sources/settings/", {'["country", "hu"]': "Hungary"})
    assert "two-letter code" in refused.text
    manager.page("sources/settings/", {'["country", "hu"]': "hu"})
    assert '<option value="HU" selected>Hungary' in manager.page("sources/").text
    manager.job("cleanings/")
    assert manager.export("prepared.csv")[0]["phone"] == "12345678"


@pytest.mark.parametrize(
    ("text", "found"),
    [("(617)", ["1"]), ("6175550142", ["1"]), ("ada street", ["1"]), ("bo 6175550142", [])],
)
def test_a_search_finds_values_as_written_and_as_cleaned(manager, text, found):
    manager.upload("p", "name,phone,address\nAda,(617) 555-0142,1 Elm St\nBo,,2 Oak Rd\n")
    manager.job("cleanings/")
    assert [ref.id for ref, _ in manager.page(f"cleaning/?q={text}").context["page"]] == found
