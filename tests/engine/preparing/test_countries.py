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
