from itertools import zip_longest

import pyarrow as pa
import pytest
from msgspec.structs import replace

from mastering.engine.core.decisions import Decisions
from mastering.engine.core.own_columns import without_certainty
from mastering.engine.core.schema import Feed, Tag
from mastering.engine.pipeline import run
from mastering.engine.preparing.mapping import with_columns, without_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.tagging import suggest_tag, suggest_tags
from mastering.engine.settings import Matching, Method
from tests.engine.made_up import inputs_of, records_of


@pytest.mark.parametrize(
    ("header", "values", "tag"),
    [
        ("FirstName", ["Ada"], Tag.GIVEN_NAME),
        ("Prénom", ["Zoé"], Tag.GIVEN_NAME),
        ("E-mail address", ["x@example.org", "x"], Tag.EMAIL),
        ("Email Opt Out", ["TRUE", "FALSE"], Tag.FLAG),
        ("donotemail", ["0", "1"], Tag.FLAG),
        ("Email Status", ["valid", "risky"], Tag.IGNORE),
        ("Owner Email", ["rep@example.org"], Tag.IGNORE),
        ("Created By", ["Robert Quill"], Tag.IGNORE),
        ("Entered By", ["Robert Quill"], Tag.IGNORE),
        ("Became a Lead Date", ["2020-01-02"], Tag.IGNORE),
        ("ZTERM", ["N030"], Tag.IGNORE),
        ("Company Domain Name", ["acme.example"], Tag.URL),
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


def test_a_few_people_beside_the_rows_own_names_are_staff_under_any_header():
    staff = ["Robert Quill", "Mary Tern"] * 10
    firms = [f"Firm {n} Ltd" for n in range(20)]
    assert suggest_tags(pa.table({"name": firms, "Buyer": staff}))["Buyer"] is Tag.IGNORE
    assert suggest_tags(pa.table({"Buyer": staff}))["Buyer"] is Tag.FULL_NAME
    assert suggest_tags(pa.table({"name": staff, "company": firms}))["name"] is Tag.FULL_NAME


def test_a_full_name_gives_the_surnames_that_it_may_hold():
    names = ["Ana Ruiz Gil", "Tom J. Tern", "Tom Tern Jr", "Jan de Wit", "山田晃", "王小明"]
    records = records_of(a={"first_name": ["Al"], "last_name": ["Ma"]}, b={"full_name": names})
    surnames = prepare(records).records.values["last_name"].to_pylist()[1:]
    assert surnames == [["GIL", "RUIZ GIL"], ["TERN"], ["TERN"], ["DE WIT"], ["山田"], ["王"]]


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


def test_pooled_columns_stay_attributes_and_are_compared_as_one():
    records = records_of(
        a={
            "email1": ["a@x.org", None, "c@x.org"],
            "Lng": ["4.3", "0", None],
            "Lat": ["52.1", "0", None],
            "email2": ["b@x.org", "b@x.org", "C@x.org"],
        }
    )
    assert all(feed == Feed((name,)) for name, feed in records.schema.sources[0].feeds.items())
    cleaned = prepare(records).records.values
    assert {each.name: cleaned[each.name].to_pylist() for each in records.schema.compared} == {
        "email1": [["A@X.ORG", "B@X.ORG"], ["B@X.ORG"], ["C@X.ORG"]],
        "Lat": [["52.1 4.3"], [], []],
    }


def test_every_column_reaches_the_golden_record_under_its_own_name():
    columns = {
        "name": ["Ada Quill", "Ada Quill"],
        "home_phone": ["01 74 86 82 39", None],
        "mobile_phone": ["06 66 73 26 43", None],
        "Other Phone": [None, "+33 6 66 73 26 43"],
        "Email": [None, "ada@example.org"],
        "Owner Email": ["rep@example.com", None],
        "Status": [None, "Active"],
    }
    tables, settings = inputs_of({"crm": pa.table({"id": ["1", "2"], **columns})})
    matching = Matching(method=Method.RULES, rules=("clean(home_phone)",))
    (golden,) = run(tables, replace(settings, matching=matching), Decisions({})).golden()
    expected = {name: one or other for name, (one, other) in columns.items()}
    assert without_certainty(golden).drop_columns("entity_id").to_pylist() == [expected]


def test_a_column_meets_only_one_of_its_own_kind():
    phone, city = ["202 555 0100"], ["York"]
    schema = records_of(
        a={"Home Phone": phone, "Fax": phone, "Assistant Phone": phone, "Billing City": city},
        b={"Handy": phone, "Telefon privat": phone, "Ort": city},
        c={"Cell": phone, "Shipping City": city},
    ).schema
    assert [
        {name: x.columns[0] for name, x in each.feeds.items()} for each in schema.sources[1:]
    ] == [
        {"Home Phone": "Telefon privat", "Handy": "Handy", "Billing City": "Ort"},
        {"Handy": "Cell", "Shipping City": "Shipping City"},
    ]
    assert schema.pools == {"Home Phone": ["Handy"], "Billing City": ["Shipping City"]}
    assert without_source(schema, "a").pools == schema.pools


def test_a_column_that_a_refresh_adds_is_not_folded_into_another():
    before = {"phone": ["202 555 0100"]}
    after = pa.table(before | {"tel": ["202 555 0101"]})
    schema = with_columns(records_of(a=before).schema, "a", after)
    assert schema.sources[0].feeds == {"phone": Feed(("phone",)), "tel": Feed(("tel",))}
    assert schema.pools == {"phone": ["tel"]}


_VALUES = {
    Tag.GIVEN_NAME: "Zoltan", Tag.SURNAME: "Quill", Tag.EMAIL: "zq@example.org", Tag.TITLE: "Mr",
    Tag.PHONE: "0301234567", Tag.BIRTHDATE: "19800102", Tag.FULL_NAME: "Zoltan Quill",
}  # fmt: skip
_TAGS = (
    *(Tag.GIVEN_NAME, Tag.SURNAME, Tag.EMAIL, Tag.PHONE, Tag.ADDRESS, Tag.CITY, Tag.POSTAL_CODE),
    *(Tag.COUNTRY, Tag.COMPANY),
)


@pytest.mark.parametrize(
    "headers",
    [
        "FirstName,LastName,Email,MobilePhone,MailingStreet,MailingCity,MailingPostalCode,"
        "MailingCountry,Account Name,OwnerId,LeadSource,SystemModstamp,Owner Email,ReportsToId",
        "firstname,lastname,email,mobilephone,Street Address,city,zip,Country/Region,"
        "Associated Company,Contact owner,Create Date,lifecyclestage,Associated Company IDs",
        "firstname,lastname,emailaddress1,telephone1,address1_line1,address1_city,"
        "address1_postalcode,address1_country,parentcustomeridname,statecode,createdon,ownerid",
        "First Name,Last Name,Email,Business Phone,Address 1: Street 1,Address 1: City,"
        "Address 1: ZIP/Postal Code,Address 1: Country/Region,Company Name,(Do Not Modify) Contact",
        "NAME_FIRST,NAME_LAST,SMTP_ADDR,TELF1,STRAS,ORT01,PSTLZ,LAND1,NAME_ORG1,ERDAT,ERNAM,MANDT",
        "First Name,Last Name,Email,Default Address Phone,Default Address Address1,"
        "Default Address City,Default Address Zip,Default Address Country Code,"
        "Default Address Company,Note",
        "Vorname,Name,E-Mail-Adresse,Handy,Straße,Ort,PLZ,Land,Firma,Erstellt am,Betreuer",
        "Prénom,Nom,Adresse e-mail,Téléphone,Adresse,Ville,Code postal,Pays,Société,Créé le",
        "Nombre,Apellidos,Correo electrónico,Móvil,Dirección,Población,C.P.,País,Empresa,Notas",
        "Nome,Cognome,E-mail,Cellulare,Indirizzo,Città,CAP,Paese,Azienda,Data creazione",
        "Voornaam,Achternaam,E-mailadres,Telefoonnummer,Straat,Plaats,Postcode,Land,Bedrijf,Bron",
        "Imię,Nazwisko,Adres e-mail,Telefon,Ulica,Miejscowość,Kod pocztowy,Kraj,Firma,Uwagi",
        "Имя,Фамилия,Почта,Телефон,Адрес,Город,Индекс,Страна,Компания,Дата создания",
    ],
    ids=lambda headers: headers.split(",")[4],
)
def test_the_headers_of_usual_exports_and_languages_are_known(headers):
    expected = dict(zip_longest(headers.split(","), _TAGS, fillvalue=Tag.IGNORE))
    table = pa.table({header: [_VALUES.get(tag, "x")] for header, tag in expected.items()})
    assert suggest_tags(table) == expected


@pytest.mark.parametrize(
    ("others", "tag"),
    [
        ({}, Tag.TEXT),
        ({"Email": ["zoltan.q@example.org"]}, Tag.FULL_NAME),
        ({"Email": ["info@zoltan.example"]}, Tag.TEXT),
        ({"Geburtsdatum": ["1.2.1980"]}, Tag.FULL_NAME),
        ({"First Name": ["Zoltan"]}, Tag.FULL_NAME),
    ],
)
def test_the_other_columns_tell_whether_a_name_is_a_persons(others, tag):
    assert suggest_tags(pa.table({"Name": ["Zoltan Quill"], **others}))["Name"] == tag


def test_a_list_of_owners_is_about_its_owners():
    table = pa.table({"Owner Full Name": ["Ada Quill", "Bo Marsh"], "Parcel": ["1", "2"]})
    assert suggest_tags(table)["Owner Full Name"] == Tag.FULL_NAME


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
