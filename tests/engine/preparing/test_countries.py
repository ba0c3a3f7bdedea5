import dataclasses

import pytest
from msgspec.structs import replace

from mastering.engine.preparing.prepare import prepare
from tests.engine.made_up import records_of


def prepared(attribute, **columns):
    return prepare(records_of(a=columns)).records.values[attribute].to_pylist()


@pytest.mark.parametrize(
    ("column", "one", "other"),
    [
        ("last_name", "Müller", "Mueller"),
        ("last_name", "Mu\N{COMBINING DIAERESIS}ller", "MUELLER"),
        ("last_name", "Müller", "Muller"),
        ("last_name", "Sørgård", "Soergaard"),
        ("last_name", "Παπαδόπουλος", "Papadopoulos"),
        ("full_name", "Щербакова, Ольга", "Olga Shcherbakova"),
        ("address", "ул. Ленина 5", "Ulitsa Lenina 5"),
        ("city", "Köln", "Koeln"),
    ],
)
def test_a_name_is_kept_in_both_its_forms(column, one, other):
    forms, (plain,) = prepared(column, **{column: [one, other]})
    assert (plain in forms, len(forms)) == (True, 2)


def test_names_that_sound_alike_in_chinese_stay_apart():
    assert prepared("full_name", full_name=["王伟", "王薇"]) == [["王伟"], ["王薇"]]


BUDAPEST = ["06 1 234 5678", "36 1 234 5678"]


def test_a_phones_country_is_its_rows():
    found = prepared("phone", phone=[*BUDAPEST, BUDAPEST[0]], country=["Hungary", "HU", "France"])
    assert found == [["12345678"], ["12345678"], ["612345678"]]


def test_a_phones_country_is_else_its_sources_and_else_that_of_the_other_numbers():
    assert prepared("phone", phone=[*BUDAPEST, "+36 1 234 5678"]) == [["12345678"]] * 3
    records = records_of(a={"phone": [*BUDAPEST, "+33 1 42 68 53 00"]})
    assert prepare(records).records.values["phone"][0].as_py() == ["612345678"]
    sources = (replace(records.schema.sources[0], country="HU"),)
    records = dataclasses.replace(records, schema=replace(records.schema, sources=sources))
    assert prepare(records).records.values["phone"][:2].to_pylist() == [["12345678"]] * 2


@pytest.mark.parametrize(
    ("column", "forms"),
    [
        ("phone", "+61 2 9374 4000|0011 61 2 9374 4000"),
        ("phone", "030/1234567|030 1234567 DW 12|+49 30 1234567 / +49 171 7654321"),
        ("phone", "+1 800 356 9377|1-800-FLOWERS|8003569377|800.356.9377|(800) 356-9377"),
        ("phone", "+55 21 96123-4567|(21) 96123-4567|55 21 96123 4567"),
        ("dob", "03/15/28|03/15/2028|1928-03-15"),
        ("full_name", "Paul Reyes|Reyes MD, Paul|Paul Reyes (MD)|Ing. Paul Reyes|Sr. Paul Reyes"),
        ("full_name", "Ann O'Dowd|Ann O' Dowd"),
        ("full_name", "王伟|王, 伟|王伟先生"),
        ("address", "Hauptstr. 5|Hauptstrasse Nr. 5"),
        ("address", "Kerkstraat 12|Kerkstr. 12"),
        ("address", "Storgata 3|Storgt. 3"),
        ("address", "12, rue St Martin|r. Saint-Martin 12"),
        ("address", "Calle Mayor 5|C/ Mayor, nº 5"),
        ("address", "ul. Polna 5/2|5 ulica Polna 2"),
        ("address", "ул. Ленина, д. 5|улица Ленина 5"),
        ("address", "Flat 2, 5 High St|5 High Street, Flat 2"),
        ("email", "jo.ann@gmail.com.|joann@googlemail.com"),
        ("member_id", "1234567|1234567.00|1234567,0"),
        ("country", "GR|Ελλάδα"),
    ],
)
def test_the_ways_to_write_one_value_are_cleaned_alike(column, forms):
    one, *others = prepared(column, **{column: forms.split("|")})
    assert one
    assert others == [one] * len(others)


def test_what_only_looks_alike_stays_apart():
    sao_paulo, rio = prepared("phone", phone=["+55 11 96123-4567", "+55 21 96123-4567"])
    assert sao_paulo != rio
    assert prepared("email", email=["-", "..."]) == [[], []]
    assert prepared("surname", surname=["Unbekannt", "Ka"]) == [[], ["KA"]]


def test_a_chinese_full_name_meets_its_parts():
    parts = {"first_name": ["小明"], "surname": ["王"]}
    values = prepare(records_of(a={"full_name": ["王小明"]}, b=parts)).records.values
    assert all(each[0] == each[1] for each in values.values())
