import pyarrow as pa
import pytest

from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.pairing.attributes import Placing
from mastering.engine.pairing.columns import paired_by_name
from mastering.engine.pairing.rows import ids_by_content
from mastering.engine.pairing.set_aside import stood_for
from mastering.engine.pairing.upserts import overlaid
from mastering.engine.preparing.mapping import with_source
from mastering.engine.reading.options import RaggedRows, ReadOptions
from mastering.engine.reading.sources import read_source
from tests.engine.made_up import data_of

HOME = {"address": "12 Elm Street", "city": "Salem", "zip": "97301", "phone": "503 555 0181"}
ANN = {"first_name": "Ann", "last_name": "Lee", "dob": "1980-04-17", **HOME}
UNDATED = {"first_name": "Mario", "last_name": "Lee", **HOME}
FIRM = {"company": "Acme Tools", **HOME}


def table(ids, **columns):
    return SourceTable(pa.array([*ids]), pa.table(columns))


@pytest.mark.parametrize(
    ("old", "change", "is_same"),
    [
        (ANN, {"phone": "503 555 0999"}, True),
        (ANN, {"last_name": "Ray"}, True),
        (ANN, {"first_name": "Anne"}, True),
        (ANN, {"first_name": "ANN", "dob": "17 April 1980"}, True),
        (ANN, {"first_name": "Bob", "dob": "1978-02-20"}, False),
        (ANN, {"first_name": "Eve"}, False),
        (ANN, {"dob": "2004-09-30"}, False),
        (UNDATED, {"first_name": "Maria"}, False),
        ({"name": "Ngozi Eze", **HOME}, {"name": "Chidi Eze"}, False),
        (FIRM, {"company": "Borg Paints"}, False),
        (FIRM, {"phone": "503 555 0999"}, True),
    ],
    ids=[
        "phone",
        "married",
        "typo",
        "respelled",
        "spouse",
        "twin",
        "child",
        "namesake",
        "untagged",
        "tenant",
        "firm",
    ],
)
def test_a_row_without_an_id_takes_only_its_own_earlier_one(old, change, is_same):
    before, after = (pa.Table.from_pylist([each]) for each in (old, old | change))
    schema = with_source(Schema(), "p", before, duplicate_free=False)
    ids = ids_by_content(SourceTable(pa.array(["1"]), before), after, 1, (schema, "p"))
    assert ids.to_pylist() == ["1" if is_same else "2"]


def test_rows_with_no_rare_value_keep_their_ids_under_a_new_date():
    old, new = (
        pa.Table.from_pylist([ANN | {"exported": day}] * 30) for day in ("2020-01-01", "2021-01-01")
    )
    ids, schema = (
        pa.array([*map(str, range(30))]),
        with_source(Schema(), "p", old, duplicate_free=False),
    )
    assert ids_by_content(SourceTable(ids, old), new, 30, (schema, "p")) == ids


@pytest.mark.parametrize(
    ("text", "id_column"),
    [
        ("name,city\nCy Ox,Rome\nAnn Lee,Oslo,Norway\nDi Ng,Bonn\n", ""),
        ("name,city,id\nCy Ox,Rome,3\nSomeone,Else,2,1\nDi Ng,Bonn,4\n", "id"),
        ('{"id": 3, "name": "Cy Ox"}\n{"id": 1, "na\n', "id"),
        ('{"name": "Cy Ox", "city": "Rome"}\n{"name": "Ann Lee", "city": "Os\n', ""),
    ],
)
def test_a_ragged_row_stands_for_its_own_record_and_not_its_neighbour(tmp_path, text, id_column):
    (path := tmp_path / "file").write_text(text)
    reading = read_source(path, ReadOptions(id_column=id_column, ragged_rows=RaggedRows.SET_ASIDE))
    gone = table("12", name=["Ann Lee", "Bo Lee"], city=["Oslo", "Oslo"])
    assert stood_for(reading, gone).to_pylist() == ["1"]


def test_an_upsert_keeps_the_other_columns_of_all_a_records_rows():
    old = table("112", email=["a", "b", "c"], phone=["1", "2", "3"])
    new = overlaid(old, table("13", phone=["9", "8"]), {})
    assert new.ids.to_pylist() == ["1", "3", "1"]
    assert new.values.to_pydict() == {"email": ["a", None, "b"], "phone": ["9", "8", None]}


def test_the_closest_spelling_and_a_columns_own_name_come_first():
    ours = {name: name for name in ("a b", "a_b", "First name", "city")}
    paired = paired_by_name(["A_B", "A B", "FirstName", "town", "city"], ours, {"town": "city"})
    assert paired == {"A_B": "a_b", "A B": "a b", "FirstName": "First name", "city": "city"}


def test_a_name_in_parts_is_looked_up_as_a_full_name():
    known = data_of(p={"full name": ["Ann Lee"], "city": ["Oslo"]}).originals
    values = pa.table({"Nachname": ["Lee"], "Vorname": ["Ann"]})
    records = Placing.by_name(known.schema, values).with_guesses(known).records(pa.array(["1"]))
    assert records.values["full name"].to_pylist() == [["Ann Lee"]]
