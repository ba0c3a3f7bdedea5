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
        "5 DOCTOR MARTIN LUTHER KING DRIVE": ["5 Dr Martin Luther King Dr"],
        "2 WEST SAINT CLAIR AVENUE": ["2 W St Clair Ave", "2 West Saint Clair Avenue"],
        "SAINT CLAIR AVENUE EAST": ["St Clair Ave E"],
        "7 MAIN STREET EAST APARTMENT E": ["7 Main St E Apt E", "7 Main St. East #E"],
        "4 E STREET NORTHWEST SUITE N": ["4 E St NW Ste N"],
        "5A HAUPTSTRASSE": ["Hauptstr. 5a", "Hauptstraße 5 A", "Haupt-Str. 5a", "5a Hauptstrasse"],
        "12 VIA ROMA APARTMENT 3": ["Via Roma, 12 Apt 3", "Via Roma n. 12 Apt 3"],
        "5 CALLE MAYOR": ["C/ Mayor, 5", "Calle Mayor, n.º 5", "C. Mayor nº 5"],
        "8 ELM STREET APARTMENT E": ["Apt E, 8 Elm St"],
        "COUNTY HIGHWAY 9": ["County Hwy 9"],
    },
    Tag.ADDRESS_2: {"APARTMENT 3C": ["#3C", "# 3c", "Apt 3C", "Unit #3C"]},
    Tag.PHONE: {
        "3334445678": ["(333)-444-5678", "333.444.5678 ext. 12", "3334445678.0", "٣٣٣٤٤٤٥٦٧٨"],
        "4152905727": ["415 290 5727", "415-290-5727; 415-290-0000"],
        "9784256779": ["+1 (978) 425 6779"],
        "2224455": ["222 4455"],
        "2079460018": ["020 7946 0018", "+44 20 7946 0018"],
        "142685300": ["+33 1 42 68 53 00", "01 42 68 53 00", "0033 (0)1 42 68 53 00", "142685300"],
        "291234567": ["+61 2 9123 4567", "(02) 9123 4567", "011 61 2 9123 4567"],
        "22334455": ["+47 22 33 44 55", "22 33 44 55"],
        "93001234": ["+64 9 300 1234", "09-300 1234"],
        "669821234": ["+39 06 6982 1234", "06 6982 1234"],
        "1134960123": ["0113 496 0123", "+44 113 496 0123"],
        "4951234567": ["8 (495) 123-45-67", "+7 495 123 45 67"],
        None: ["call me", "4.15291E+09"],
    },
    Tag.EMAIL: {
        "DEREK@EXAMPLE.COM": [
            "derek+1234@example.com",
            "Derek <derek@example.com>",
            "derek @ example.com",
        ],
        "GARYSMITH@GMAIL.COM": [
            "gary.smith+123@gmail.com",
            "mailto:Gary.Smith@gmail.com",
            "g.ary.smith@googlemail.com",
        ],
        "GARY.SMITH@NOTGMAIL.COM": ["gary.smith@notgmail.com"],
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
        "1234567": ["1234567.0", "1.234567E+06"],
        None: ["---", "2.21E+16"],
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
        "LIMITED": ["Limited", "The Limited", "The Limited, Inc."],
    },
    Tag.GIVEN_NAME: {"ADA": ["Dr. Ada", "ada"], "MISS": ["Miss"]},
    Tag.SURNAME: {
        "ODOWD": [f"O{mark}Dowd" for mark in "'’‘ʼ`´′"],
        "REYES": ["Reyes, MD", "Reyes Ph.D.", "Reyes (deceased)"],
        "MA": ["Ma"],
    },
    Tag.FULL_NAME: {
        "PAUL REYES": [
            "Paul Reyes, MD",
            "Paul Reyes M.D.",
            "Reyes, Paul, MD",
            "Dr. Paul Reyes, Ph.D., MBA",
            "Paul Reyes, MA",
            "Capt. Paul Reyes (dup)",
            "Reyes, Paul - DO NOT USE",
            "**DO NOT USE** Paul Reyes",
        ],
        "MD ISLAM": ["Islam, Md", "Md Islam"],
        "LI NA MA": ["Li Na Ma", "Ma, Li Na"],
        "王小明": ["王 小明", "王小明", "王　小　明"],
        "ADA QUILL": ["Quill, Ada", "Prof. Ada Quill", "Quill, Dr Ada"],
        "TOM ONEIL JR": [
            "Tom O'Neil, Jr.",
            "O'Neil, Tom Jr",
            "O’Neil Jr., Tom",
            "O'Neil, Tom, Jr.",
            "Tom O'Neil, Jr., Esq.",
        ],
    },
    Tag.GENDER: {"F": ["female", "F"]},
    Tag.SUFFIX: {"JR": ["Junior", "jr."]},
    Tag.STATE: {"NY": ["New York", "N.Y."]},
    Tag.COUNTRY: {
        "US": ["U.S.A.", "United States", "États-Unis"],
        "NA": ["NA", "NAM", "Namibia"],
        "KR": ["South Korea", "Korea, Republic of"],
        "CI": ["Côte d'Ivoire", "CIV"],
        "GB": ["UK", "Vereinigtes Königreich"],
    },
    Tag.CITY: {"SAINT LOUIS": ["St. Louis"]},
    Tag.POSTAL_CODE: {"02134": ["02134", "02134-1234"], "SS165QW": ["ss16 5qw"]},
    Tag.URL: {"EXAMPLE.COM/A": ["https://www.example.com/a/", "example.com/a"]},
    Tag.IDENTIFIER: {"007AB": ["007-ab", "007 AB"]},
    Tag.FOREIGN_KEY: {"a-1B": ["a-1B"], "1234567": ["1234567.0"], None: ["2.21E+16", "2,21E+16"]},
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
            "25. Januar 1990",
            "jeudi 25 janvier 1990",
            "25 de enero de 1990",
            "25 stycznia 1990",
            "25 января 1990 г.",
            "25.I.1990",
        ],
        "19801203": ["3 Dezember 1980", "3. Dez. 1980", "3 déc. 1980", "3 dicembre 1980"],
        "20010907": ["7 września 2001", "7 Sept 2001"],
        "19540506": ["6 mai 1954", "mar. 6 mai 1954"],
        "19280315": ["03/15/28"],
        None: ["3 Brumaire 1980", "Q3 1980", "Jan-Mar 1980", "7 listopada 2001"],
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
    assert cleaned(Tag.DATE, "03/04/2020", column_format=DateOrder.DAY_FIRST) == ["20200403"]


def test_a_month_of_two_languages_is_read_in_that_of_its_column():
    assert cleaned(Tag.DATE, "7 listopada 2001", "1 września 2001")[0] == "20011107"
    assert cleaned(Tag.DATE, "7 listopada 2001", "1 siječnja 2001")[0] == "20011007"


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
        Lookup.ADDRESS_WORDS: parse_table(Lookup.ADDRESS_WORDS, "Gs., gss = Gasse\n\n"),
        Lookup.NICKNAMES: parse_table(Lookup.NICKNAMES, "Bob = Bohdan"),
    }
    assert cleaned(Tag.ADDRESS, "N Lange Gs. 4", lookups=added) == ["4 NORTH LANGE GASSE"]
    assert {"ROBERT", "BOHDAN"} <= set(Lookups(added).formal_names("BOB"))


@pytest.mark.parametrize(
    "lookup", sorted(set(Lookup) - {Lookup.NICKNAMES, Lookup.COUNTRIES, Lookup.COMPANY_ALIASES})
)
def test_a_table_reads_back_from_its_text(lookup):
    assert parse_table(lookup, table_text(built_in(lookup))) == built_in(lookup) != {}


@pytest.mark.parametrize(
    ("lookup", "text", "cause"),
    [
        (Lookup.STATES, "bavaria = by\nsaxony", "Line 2: .*needs ="),
        (Lookup.PLACEHOLDERS, "?!", "no letters"),
        (Lookup.DEGREES, "a = b", "takes no ="),
        (Lookup.ADDRESS_WORDS, "county rd = cr", "one word"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_line(lookup, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_table(lookup, text)
