import pyarrow as pa
import pytest

from mastering.engine.core.schema import Feed, Tag
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.tagging import suggest_tag
from tests.engine.made_up import records_of


@pytest.mark.parametrize(
    ("header", "values", "tag"),
    [
        ("FirstName", ["Ada"], Tag.GIVEN_NAME),
        ("Prénom", ["Zoé"], Tag.GIVEN_NAME),
        ("E-mail address", ["x@example.org", "x"], Tag.EMAIL),
        ("Email Opt Out", ["TRUE", "FALSE"], Tag.IGNORE),
        ("donotemail", ["0", "1"], Tag.IGNORE),
        ("Email Status", ["valid", "risky"], Tag.TEXT),
        ("Owner Email", ["rep@example.org"], Tag.IGNORE),
        ("Created By", ["Robert Quill"], Tag.IGNORE),
        ("Postleitzahl", ["10115"], Tag.POSTAL_CODE),
        ("Cognome", ["Rossi"], Tag.SURNAME),
        ("LAND1", ["DE"], Tag.COUNTRY),
        ("title", ["Mr", "Dr.", "Ms"], Tag.TITLE),
        ("title", ["Rule languages", "Locking in trees"], Tag.TEXT),
        ("Address Line 2", ["Flat 4"], Tag.ADDRESS_2),
        ("phone type", ["mobile", "home"], Tag.TEXT),
        ("customer_id", ["1", "2"], Tag.IDENTIFIER),
        ("rec_id", ["1", "2"], Tag.IGNORE),
        ("year", ["1999"], Tag.DATE),
        ("name", ["Robert Quill", "Mary Tern", "Dr John A Marsh"], Tag.FULL_NAME),
        ("name", ["Acme Inc.", "Bolt GmbH", "Zed"], Tag.COMPANY),
        ("name", ["Black cordless phone", "Portable dishwasher"], Tag.TEXT),
        ("column 1", ["ada@example.com", "N/A"], Tag.EMAIL),
        ("column 1", ["(202) 555-0100"], Tag.PHONE),
        ("column 1", ["12 Elm St", "4 N Holiday Drive"], Tag.ADDRESS),
        ("column 1", ["5 Jan 1990"], Tag.DATE),
        ("column 1", ["52.08, 4.31"], Tag.COORDINATES),
        ("column 1", ["F", "male"], Tag.GENDER),
        ("column 1", ["$48.00"], Tag.NUMBER),
        ("column 1", [None], Tag.TEXT),
    ],
)
def test_a_tag_is_suggested_from_the_header_and_the_values(header, values, tag):
    repeats = 1 if header.endswith("id") else 5
    assert suggest_tag(header, pa.chunked_array([values * repeats], pa.string())) == tag


def test_a_second_source_maps_by_name_by_tag_and_by_meaning():
    schema = records_of(
        a={"Title": ["x"], "Zip": ["1"], "fax": ["2025550100"], "colour": ["red"]},
        b={"product name": ["x"], "postcode": ["1"], "tel": ["2025550100"], "size": ["L"]},
    ).schema
    assert {name: feed.columns for name, feed in schema.sources[1].feeds.items()} == {
        "Title": ("product name",),
        "Zip": ("postcode",),
        "tel": ("tel",),
        "size": ("size",),
    }


def test_two_emails_are_two_values_and_two_coordinates_are_one():
    records = records_of(
        a={
            "email1": ["a@x.org", None, "c@x.org"],
            "Lng": ["4.3", "0", None],
            "Lat": ["52.1", "0", None],
            "email2": ["b@x.org", "b@x.org", "C@x.org"],
        }
    )
    assert records.schema.sources[0].feeds == {
        "email1": Feed(("email1", "email2")),
        "coordinates": Feed(("Lat", "Lng"), joined=True),
    }
    assert {name: each.to_pylist() for name, each in prepare(records).records.values.items()} == {
        "email1": [["A@X.ORG", "B@X.ORG"], ["B@X.ORG"], ["C@X.ORG"]],
        "coordinates": [["52.1 4.3"], [], []],
    }


def test_someone_elses_email_is_not_pooled_with_the_records_own():
    own = {"Email": ["a@x.org"], "Assistant Email": ["b@x.org"], "Other Email": ["c@x.org"]}
    sources = records_of(a=own, b={"Owner Email": ["d@x.org"]}).schema.sources
    assert [{name: x.columns for name, x in each.feeds.items()} for each in sources] == [
        {"Email": ("Email", "Other Email"), "Assistant Email": ("Assistant Email",)},
        {"Owner Email": ("Owner Email",)},
    ]


def test_rows_that_share_an_id_are_one_record():
    records = records_of(
        a={"id": ["10", "2", "10", "10"], "city": ["York", "Bath", "Leeds", "York"]}
    )
    assert records.ids.to_pylist() == ["2", "10"]
    assert records.values["city"].to_pylist() == [["Bath"], ["York", "Leeds"]]


def test_full_names_and_their_parts_are_inferred_from_each_other():
    records = records_of(
        a={"full_name": ["Quill, Ada"]}, b={"first_name": ["Bo"], "surname": ["Marsh"]}
    )
    assert {name: each.to_pylist() for name, each in prepare(records).records.values.items()} == {
        "full_name": [["ADA QUILL"], ["BO MARSH"]],
        "first_name": [["ADA"], ["BO"]],
        "surname": [["QUILL"], ["MARSH"]],
    }


def test_ambiguous_dates_are_named_unless_another_column_settles_them():
    (doubt,) = prepare(records_of(a={"dob": ["03/04/1990", "05/05/1990"]})).date_doubts
    assert "03/04/1990" in str(doubt)
    settled = prepare(records_of(a={"dob": ["03/04/1990"], "date": ["25/12/2020"]}))
    assert (settled.date_doubts, settled.records.values["dob"].to_pylist()) == ([], [["19900403"]])
