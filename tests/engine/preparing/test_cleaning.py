import pyarrow as pa
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import DateOrder, Lookup, Tag
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.lookups import Lookups, built_in, parse_table, table_text
from mastering.engine.preparing.names import name_parts

# For each tag, what a prepared value is, and the ways to write it.
SPELLINGS = {
    Tag.ADDRESS: {
        "123 WEST ELM STREET": [
            "123 W. Elm St.",
            "123 West Elm St.",
            "123 W Elm St",
            "123 West Elm Street",
        ],
        "44 HOLIDAY DRIVE": ["44 holiday dr.", "44 Holiday Dr.", "44 Holiday Drive"],
        "1000 FIRST AVENUE SUITE 1960": ["1000 1st Ave. Ste. 1960", "1000 1st Ave Ste #1960"],
        "8 ELM ROAD APARTMENT 3C": [
            "8 Elm Rd Apt 3C",
            "8 Elm Rd #3C",
            "8 Elm Rd, # 3-C",
            "8 Elm Rd Apt. #3C",
            "8 Elm Rd Unit 3C",
            "#8 Elm Rd Flat 3C",
        ],
        "PO BOX 12": ["P.O. Box #12", "POB #12"],
        "555 PUGET AVENUE PO BOX 555": [
            "555 Puget Ave P.O. Box 555",
            "555 Puget Av, P. O. Box 555",
        ],
        "9 SAINT JAMES STREET NORTHWEST": ["9 St. James St. N.W."],
    },
    Tag.ADDRESS_2: {"APARTMENT 3C": ["#3C", "# 3c", "Apt 3C", "Unit #3C"]},
    Tag.PHONE: {
        "3334445678": ["(333)-444-5678", "333.444.5678 ext. 12", "3334445678.0", "٣٣٣٤٤٤٥٦٧٨"],
        "4152905727": ["415 290 5727", "415-290-5727; 415-290-0000"],
        "9784256779": ["+1 (978) 425 6779"],
        "2224455": ["222 4455"],
        "2079460018": ["020 7946 0018", "+44 20 7946 0018"],
        None: ["call me", "4.15291E+09"],
    },
    Tag.EMAIL: {
        "DEREK@EXAMPLE.COM": [
            "derek+1234@example.com",
            "Derek <derek@example.com>",
            "derek @ example.com",
        ],
        "GARY.SMITH@GMAIL.COM": ["gary.smith+123@gmail.com", "mailto:Gary.Smith@gmail.com"],
    },
    Tag.TEXT: {
        "STRASSE OL LODZ": ["Straße Øl Łódź", "STRASSE  öl, lodz"],
        "KXTG10 PHONE": ["KX-TG10 phone", "ＫＸＴＧ１０ Phone"],
        "ОЛЕГ": ["Олег"],
        "ΟΔΟΣ": ["οδός"],
        "ガス 東京": ["ｶﾞｽ、東京"],
        "김민수": ["김민수"],
        "محمد": ["مُحَمَّد"],
        "राहुल": ["राहुल"],
        None: ["---"],
    },
    Tag.COMPANY: {
        "ACME": ["The Acme Co., Inc.", "ACME G.m.b.H. & Co. KG", "Acme N.V."],
        "ACME OIL": [
            "Acme Oil Comp",
            "Acme Oil Limited Liability Company",
            "Acme Oil Limited Liability Comp",
            "Acme Oil Public Limited Company",
            "Acme Oil Open Joint-Stock Company",
            "Acme Oil JSC",
            "Acme Oil Société Anonyme",
        ],
        "ACME STOCK": ["Acme Stock Company"],
        "A AND B": ["A&B Ltd"],
        "LIMITED": ["Limited"],
    },
    Tag.GIVEN_NAME: {"ADA": ["Dr. Ada", "ada"], "MISS": ["Miss"]},
    Tag.FULL_NAME: {
        "ADA QUILL": ["Quill, Ada", "Prof. Ada Quill", "Quill, Dr Ada"],
        "TOM ONEIL JR": [
            "Tom O'Neil, Jr.",
            "O'Neil, Tom Jr",
            "O’Neil Jr., Tom",
            "O'Neil, Tom, Jr.",
        ],
    },
    Tag.GENDER: {"F": ["female", "F"]},
    Tag.SUFFIX: {"JR": ["Junior", "jr."]},
    Tag.STATE: {"NY": ["New York", "N.Y."]},
    Tag.COUNTRY: {"US": ["U.S.A.", "United States"]},
    Tag.CITY: {"SAINT LOUIS": ["St. Louis"]},
    Tag.POSTAL_CODE: {"02134": ["02134", "02134-1234"], "SS165QW": ["ss16 5qw"]},
    Tag.URL: {"EXAMPLE.COM/A": ["https://www.example.com/a/", "example.com/a"]},
    Tag.IDENTIFIER: {"007AB": ["007-ab", "007 AB"]},
    Tag.FOREIGN_KEY: {"a-1B": ["a-1B"]},
    Tag.NUMBER: {
        "1234.5": ["$1,234.50", "1.234,50 €", "1 234,5", "Rs. 1234.5", "1.2345E+03"],
        "-12": ["-12", "(12.00)", "12-", "−12"],
        None: ["free"],
    },
    Tag.COORDINATES: {
        "-33.9 -4.3": ["-33.9, -4.3", "(-33.900001,-4.3)", "33.9°S 4.3°W", "-33,9, -4,3"]
    },
    Tag.BIRTHDATE: {
        "19900125": [
            "1990-01-25",
            "1990/1/25",
            "19900125",
            "25.01.1990",
            "1/25/1990",
            "1/25/90",
            "25-Jan-90",
            "January 25th, 1990",
            "Thursday, 25 January 1990",
            "1990-01-25T00:00:00Z",
            "1990 1 25",
            "1/25/1990 12:00 AM",
            "32898",
            "25011990",
            "1990年1月25日",
            "1990-Jan-25",
        ],
        "19361315": ["19361315"],
        "1990": ["1990", "1990.0"],
        "199001": ["Jan 1990", "01/1990", "1990-01"],
    },
}


def cleaned(tag, *values, lookups=None, **options):
    return clean(pa.array(values, pa.string()), tag, Lookups(lookups), **options).to_pylist()


@pytest.mark.parametrize(
    ("tag", "written", "prepared"),
    [
        (tag, written, prepared)
        for tag, values in SPELLINGS.items()
        for prepared, spellings in values.items()
        for written in spellings
    ],
)
def test_each_spelling_is_prepared_as_one_value(tag, written, prepared):
    assert cleaned(tag, written) == [prepared]


@pytest.mark.parametrize("tag", Tag)
def test_any_tag_takes_any_text_and_an_empty_column(tag):
    odd = ["?", "0", "9" * 5_000, "1/2/3/4", "May Jun", "-", ".", "a\nb", "1e999", "🙂", "JAN", ","]
    assert len(cleaned(tag, *odd)) == len(odd)
    assert cleaned(tag) == []


def test_one_plain_date_settles_the_order_of_its_column():
    assert cleaned(Tag.DATE, "03/04/2020", "25/04/2020") == ["20200403", "20200425"]
    assert cleaned(Tag.DATE, "03/04/2020", "04/25/2020") == ["20200304", "20200425"]
    assert cleaned(Tag.DATE, "03/04/2020", habit=DateOrder.DAY_FIRST) == ["20200403"]


def test_a_lost_zero_returns_only_among_longer_postal_codes():
    assert cleaned(Tag.POSTAL_CODE, "2134", "60617", "60618")[0] == "02134"
    assert cleaned(Tag.POSTAL_CODE, "2134", "4011", "60618")[0] == "2134"


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("ADA QUILL", ["ADA", "QUILL", None]),
        ("TOM J ONEIL JR", ["TOM", "ONEIL", "JR"]),
        ("ANNA VAN DER BERG", ["ANNA", "VAN DER BERG", None]),
        ("QUILL", [None, "QUILL", None]),
    ],
)
def test_a_full_name_is_parted(name, parts):
    assert [each[0].as_py() for each in name_parts(pa.array([name]), Lookups()).values()] == parts


def test_a_projects_entries_extend_the_tables():
    added = {
        Lookup.ADDRESS_WORDS: parse_table(Lookup.ADDRESS_WORDS, "Str., strs = Straße\n\n"),
        Lookup.NICKNAMES: parse_table(Lookup.NICKNAMES, "Bob = Bohdan"),
    }
    assert cleaned(Tag.ADDRESS, "N Lange Str. 4", lookups=added) == ["NORTH LANGE STRASSE 4"]
    assert {"ROBERT", "BOHDAN"} <= set(Lookups(added).formal_names("BOB"))


@pytest.mark.parametrize("lookup", sorted(set(Lookup) - {Lookup.NICKNAMES}))
def test_a_table_reads_back_from_its_text(lookup):
    assert parse_table(lookup, table_text(built_in(lookup))) == built_in(lookup) != {}


@pytest.mark.parametrize(
    ("lookup", "text", "cause"),
    [
        (Lookup.STATES, "bavaria = by\nsaxony", "Line 2: .*needs ="),
        (Lookup.PLACEHOLDERS, "?!", "no letters"),
        (Lookup.COMPANY_SUFFIXES, "a = b", "takes no ="),
        (Lookup.ADDRESS_WORDS, "county rd = cr", "one word"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line(lookup, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_table(lookup, text)
