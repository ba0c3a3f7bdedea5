"""What the server does with a zip, a long body and an awkward name."""

import pytest
from django.core.files.base import ContentFile

from mastering.engine.core.errors import InputError
from mastering.projects.downloads import Export
from mastering.sources.models import Upload
from mastering.sources.services.zips import add_uploads
from tests.engine.reading.packed import zipped

PEOPLE = b"id,name\n1,Ada\n"


def test_each_file_in_a_zip_becomes_an_upload(manager, home):
    file = ContentFile(zipped({"2024/crm.csv": PEOPLE, "shop.csv": PEOPLE}), "all.zip")
    manager.page("sources/", {"uploads": [file]})
    added = Upload.objects.order_by("pk")
    assert [(x.name, x.path.read_bytes()) for x in added] == [("crm", PEOPLE), ("shop", PEOPLE)]
    assert Upload.objects.count() == len([*home.glob("projects/*/uploads/*")]) == 2


def test_a_refused_zip_leaves_nothing(manager, home):
    with pytest.raises(InputError, match="another zip"):
        add_uploads(manager.member, ContentFile(zipped({"a": zipped({"b": PEOPLE})}), "all.zip"))
    assert Upload.objects.count() == len([*home.glob("projects/*/uploads/*")]) == 0


@pytest.mark.parametrize(("mib", "message"), [(3, "no more than 100 char"), (17, "16 MiB")])
def test_a_json_body_may_have_16_mib(manager, mib, message):
    refused = manager.call("post", "sources/", {"name": "x" * mib * 2**20})
    assert (refused.status_code, message in refused.json()["detail"]) == (400, True)


def test_a_name_with_a_line_break_is_refused(manager):
    body = {"name": "a\nb", "file": ContentFile(PEOPLE, "a.csv")}
    assert "line break" in manager.call("post", "sources/", body, "multipart").json()["detail"]


def test_a_stored_name_with_a_line_break_can_be_downloaded(manager, rf):
    response = Export("a\nb", "", lambda _: b"").response(rf.get("/"), manager.member)
    assert response["Content-Disposition"] == 'attachment; filename="a b.csv"'
