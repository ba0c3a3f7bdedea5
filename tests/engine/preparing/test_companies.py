"""The names and numbers of companies, and the codes of products."""

import pyarrow as pa
import pytest

from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.preparing.cleaning import clean, clean_in_latin
from mastering.engine.preparing.companies import read_companies
from mastering.engine.preparing.company_lists import listed_company
from mastering.engine.preparing.lookups import Lookups, parse_table
from mastering.engine.preparing.prepare import prepare
from mastering.engine.preparing.tagging import suggest_tag
from tests.engine.made_up import records_of

NAMES = {
    ("MULLER", "GMBH"): [
        "Müller GmbH",
        "Müller G.m.b.H.",
        "GmbH Müller",
        "Müller Gesellschaft mit beschränkter Haftung",
        "Müller GmbH - Hamburg",
        "ZZ_Müller GmbH **DO NOT USE**",
    ],
    ("MULLER", "KG"): [
        "Müller GmbH & Co. KG",
        "Müller GmbH u. Co KG",
        "Müller Kommanditgesellschaft",
    ],
    ("KOALA", "LTD"): ["Koala Pty. Limited", "Koala P/L", "M/s Koala Pvt. Ltd."],
    ("DUPONT", "SARL"): ["S.A.R.L. Dupont", "Dupont S.à r.l.", "Dupont S. A. R. L."],
    ("NOWAK", "SP Z OO"): ["Nowak sp.z o.o.", "Nowak Spółka z ograniczoną odpowiedzialnością"],
    ("BIMBO", "SA"): ["Bimbo, S.A. de C.V.", "Bimbo Sociedad Anónima"],
    ("VOLVO", "AB"): ["AB Volvo", "Volvo AB (publ)", "Aktiebolaget Volvo"],
    ("NOVO", "AS"): ["Novo A/S", "Novo A.S."],
    ("РОМАШКА", "OOO"): [
        "ООО «Ромашка»",
        "Ромашка О.О.О.",
        'Общество с ограниченной ответственностью "Ромашка"',
    ],
    ("山田電機", "KK"): ["株式会社山田電機", "山田電機㈱", "(株)山田 電機"],
    ("ACME MANUFACTURING", "INC"): ["Acme Mfg. Corp.", "The Acme Mfg Co., Inc. dba Roadrunner"],
    ("ACME UK", "LTD"): ["Acme (UK) Ltd", "Acme UK Limited"],
    ("AB FOODS", "PLC"): ["AB Foods plc"],
    ("SPA HOTEL", None): ["Spa Hotel"],
    ("REMOTE DBA EXPERTS", None): ["Remote DBA Experts"],
    ("LIMITED", None): ["The Limited", "Limited, The"],
    ("WISNIEWSKI MEBLE", None): ["Wiśniewski Meble Spółka z ograniczoną odpowiedzialnością"[:35]],
}
NUMBERS = {
    (Tag.TAX_NUMBER, "136695976"): ["DE136695976", "de 136 695 976", "VAT: DE136695976"],
    (Tag.TAX_NUMBER, "42103594"): ["04-2103594", "042103594", "EIN 04-2103594", "42103594.0"],
    (Tag.TAX_NUMBER, "4495445B01"): ["NL004495445B01", "0044.95.445.B01"],
    (Tag.TAX_NUMBER, "E107787577"): ["CHE-107.787.577 MWST", "CHE107787577"],
    (Tag.TAX_NUMBER, None): ["DE136695977", "07-2103594", "pending", "2.21E+16"],
    (Tag.REGISTRATION_NUMBER, "213800KUD8LAJWSQ9D15"): ["2138 00kud8lajwsq9d15"],
    (Tag.REGISTRATION_NUMBER, "60704780"): ["06-070-4780", "60704780"],
    (Tag.REGISTRATION_NUMBER, None): ["213800KUD8LAJWSQ9D16"],
    (Tag.BANK_ACCOUNT, "DE89370400440532013000"): ["IBAN DE89 3704 0044 0532 0130 00"],
    (Tag.BANK_ACCOUNT, None): ["DE89370400440532013001"],
    (Tag.PRODUCT_CODE, "36000291452"): ["036000291452", "0036000291452", "36000291452"],
    (Tag.PRODUCT_CODE, "9780306406157"): ["0-306-40615-2", "ISBN 978-0-306-40615-7"],
    (Tag.PRODUCT_CODE, "KXTG10"): ["kx-tg10"],
    (Tag.PRODUCT_CODE, None): ["036000291453"],
}


@pytest.mark.parametrize("filler", [0, 1_000], ids=["few", "many"])
def test_a_name_is_parted_from_its_legal_form(filler):
    expected = {written: parts for parts, spellings in NAMES.items() for written in spellings}

    names, forms = read_companies(pa.array([*expected, *["X"] * filler]), Lookups())

    found = zip(names.to_pylist(), forms.to_pylist(), strict=True)
    assert dict(zip(expected, found, strict=False)) == expected


def test_a_form_is_found_in_the_latin_spelling_too():
    written = pa.array(NAMES["РОМАШКА", "OOO"])
    assert set(clean_in_latin(written, Tag.COMPANY, Lookups()).to_pylist()) == {"ROMASHKA"}


def test_a_project_adds_aliases_forms_and_abbreviations():
    added = {
        Lookup.COMPANY_ALIASES: "Facebook Inc, FB = Meta Platforms Inc.",
        Lookup.COMPANY_SUFFIXES: "SCCL = SCoop\nKommandiittiyhtio",
        Lookup.COMPANY_WORDS: "Whse = Warehouse",
    }
    lookups = Lookups({lookup: parse_table(lookup, text) for lookup, text in added.items()})
    written = ["Facebook, LLC", "fb", "Sol Whse S.C.C.L.", "Aho Kommandiittiyhtiö"]

    names, forms = read_companies(pa.array(written), lookups)

    assert names.to_pylist() == ["META PLATFORMS", "META PLATFORMS", "SOL WAREHOUSE", "AHO"]
    assert forms.to_pylist() == [None, None, "SCOOP", "KOMMANDIITTIYHTIO"]


@pytest.mark.parametrize(("tag", "expected"), NUMBERS)
def test_a_number_is_normalised_and_checked(tag, expected):
    for written in NUMBERS[tag, expected]:
        assert clean(pa.array([written]), tag, Lookups()).to_pylist() == [expected], written


def test_a_failing_number_is_a_bad_value_unless_its_column_is_of_another_scheme():
    columns = {
        "vat": ["DE136695976", "DE136695977", "999999999", None, None, None],
        "sku": [f"10000000000{n}" for n in range(6)],
    }

    ignored = prepare(records_of(a=columns)).ignored.select(["value", "reason"]).to_pylist()

    assert [tuple(each.values()) for each in ignored] == [
        ("DE136695977", "not a valid number"),
        ("999999999", "placeholder"),
    ]


@pytest.mark.parametrize(
    ("header", "values", "tag"),
    [
        *((x, ["DE136695976"], Tag.TAX_NUMBER) for x in ("VAT No.", "USt-IdNr.", "STCEG")),
        ("EIN", ["04-2103594"], Tag.TAX_NUMBER),
        ("VAT", ["19.00", "7.50"], Tag.NUMBER),
        ("D-U-N-S Number", ["060704780"], Tag.REGISTRATION_NUMBER),
        ("x", ["DE136695976", "ATU13585627", "NL004495445B01"], Tag.TAX_NUMBER),
        ("x", ["DE89370400440532013000", "NO9386011117947", "BE31435411161155"], Tag.BANK_ACCOUNT),
        ("x", ["036000291452", "9780306406157", "4006381333931"], Tag.PRODUCT_CODE),
        ("Part Number", ["KX-TG10"], Tag.PRODUCT_CODE),
        ("Vendor No", ["V1001"], Tag.IDENTIFIER),
        ("Vendor Group", ["Raw materials"], Tag.TEXT),
    ],
)  # fmt: skip
def test_a_tag_is_suggested_by_header_or_by_check_digits(header, values, tag):
    assert suggest_tag(header, pa.chunked_array([values])) is tag


@pytest.mark.parametrize(
    ("headers", "company"),
    [
        ("company,address", "company"),
        ("vendor,address,first_name,last_name", "vendor"),
        ("company,contact_name,address", "company"),
        ("first_name,last_name,company,address", None),
        ("title,vendor,url", None),
        ("manufacturer,url", None),
        ("company", None),
    ],
)
def test_a_list_of_companies_is_told_from_one_that_mentions_them(headers, company):
    found = listed_company(records_of(a={x: ["Acme"] for x in headers.split(",")}).schema)
    assert (found and found.name) == company
