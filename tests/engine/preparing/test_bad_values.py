import pytest

from mastering.engine.core.schema import Lookup, Schema, ValueRule
from mastering.engine.preparing.prepare import prepare
from tests.engine.made_up import records_of

NAMES = [f"Name{letter}{other}" for letter in "abcdefg" for other in "abcdef"]


def left_out(schema=None, **columns):
    ignored = prepare(records_of(schema=schema, a=columns)).ignored
    return dict(zip(ignored["value"].to_pylist(), ignored["reason"].to_pylist(), strict=True))


def test_placeholders_and_junk_count_as_missing_and_are_listed():
    records = records_of(
        a={"email": ["test@goaway.com", "N/A", "No.Reply+1@shop.com", "ada@example.com"]}
    )
    prepared = prepare(records)
    assert prepared.records.values["email"].to_pylist() == [[], [], [], ["ADA@EXAMPLE.COM"]]
    assert prepared.ignored["reason"].to_pylist() == [
        "junk email name",
        "placeholder",
        "junk email name",
    ]
    assert prepared.usable(records).values["email"].to_pylist() == [[], [], [], ["ada@example.com"]]
    assert records.values["email"][1].as_py() == ["N/A"]


def test_each_kind_of_value_has_its_fillers():
    assert left_out(
        dob=["1/1/1900", "1970-01-01"],
        phone=["000-000-0000", "202-555-0100"],
        first_name=["NaN", "Nan"],
    ) == {"1/1/1900": "placeholder", "000-000-0000": "placeholder", "NaN": "placeholder"}


@pytest.mark.parametrize(
    ("column", "value", "most"),
    [
        ("email", "desk@example.com", 20),
        ("phone", "555-555-5555", 20),
        ("address", "1 Main St", 40),
    ],
)
def test_a_value_is_bad_once_too_many_different_people_share_it(column, value, most):
    def shared_by(names):
        return left_out(first_name=names, **{column: [value] * len(names)})

    assert shared_by(NAMES[:most] * 3) == {}
    assert shared_by(NAMES[: most + 1]) == {value: "shared by many people"}


def test_sharers_are_counted_across_sources_and_spellings():
    records = records_of(
        a={"full_name": [f"{name} Quill" for name in NAMES[:11]], "phone": ["202-555-0100"] * 11},
        b={"first_name": NAMES[11:21], "phone": ["(202) 555 0100"] * 10},
    )
    assert len(prepare(records).ignored) == 21


def test_a_manager_marks_values_and_patterns_and_allows_flagged_ones():
    schema = Schema(
        value_rules=(
            ValueRule("phone", "(202) 555-0100"),
            ValueRule(None, "*@spam_.co?", is_pattern=True),
            ValueRule("email", "INFO@acme.com", allowed=True),
        ),
        lookups={Lookup.PLACEHOLDERS: {"KEINE ANGABE": ""}},
    )
    assert left_out(
        schema,
        phone=["202.555.0100", "202-555-0101", "202-555-0102", "202-555-0103", "keine Angabe"],
        email=["ada@spam_.com", "bo@spamx.com", "info@acme.com", "info@other.com", None],
    ) == {
        "202.555.0100": "marked as bad",
        "ada@spam_.com": "marked as bad",
        "info@other.com": "junk email name",
        "keine Angabe": "placeholder",
    }


def test_a_word_is_a_placeholder_by_its_tag_and_its_column():
    assert left_out(last_name=["Blank", "(blank)"], city=["Oslo", "Blank"]) == {
        "(blank)": "placeholder",
        "Blank": "placeholder",
    }
    assert left_out(last_name=["Blank", "Null"], country=["NA", "ZA"]) == {}
    assert left_out(country=["NA", "Norway"]) == {"NA": "placeholder"}
    assert left_out(country=["N/A", "Namibia"]) == {"N/A": "placeholder"}


def test_a_code_that_a_spreadsheet_rounded_is_named_so():
    assert left_out(member_id=["2.21E+16", "22100000000000001"], phone=["4.15E+09", None]) == {
        "2.21E+16": "rounded by a spreadsheet",
        "4.15E+09": "rounded by a spreadsheet",
    }


def test_a_birthdate_that_many_rows_have_is_a_default_and_a_common_one_is_not():
    names = [*NAMES] * 50
    days = [f"1980-{n % 7 + 1:02}-{n % 11 + 1:02}" for n in range(len(names))]
    assert left_out(first_name=names, dob=days) == {}
    days[::8] = ["2000-01-01"] * len(days[::8])
    assert left_out(first_name=names, dob=days) == {"2000-01-01": "shared by many people"}


def test_a_name_that_stands_for_nobody_is_no_evidence_and_its_parts_still_are():
    parts = {"first_name": ["John", "John", "Ada"], "last_name": ["DOE", "Ray", "Doe"]}
    values = prepare(records_of(a=parts)).records.values
    assert values["first_name"].to_pylist() == [[], ["JOHN"], ["ADA"]]
    assert values["last_name"].to_pylist() == [[], ["RAY"], ["DOE"]]
    whole = ["Doe, Jane", "Anonymous Donor", "anonymous"]
    assert left_out(full_name=[*whole, "Ada Doe"]) == dict.fromkeys(whole, "placeholder")
