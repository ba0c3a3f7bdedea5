"""Suggests a column's tag, from its header first and then from its values. Never a key."""

import re
from collections.abc import Iterable
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.names import visible
from mastering.engine.core.schema import Lookup, Tag
from mastering.engine.preparing.bad_values import is_placeholder
from mastering.engine.preparing.lookups import Lookups, built_in
from mastering.engine.preparing.text import any_of, clean_text, fold, without_dots

SAMPLED_VALUES = 1_000
_FEWEST_VALUES = 5
_LONGEST_NAME = 45
_TWO_NAMES = r"(?P<first>[A-Z]+) (?P<second>[A-Z]+)(?: [A-Z]+)?"
_STREET = r"^\d+[A-Z]? (\S+ ){1,4}(STREET|ST|AVENUE|AVE|ROAD|RD|DRIVE|DR|LANE|LN|BLVD|CT|PL|WAY)\b"
_ROW_NUMBER = re.compile(r"((rec|record|row|unique) ?)?(id|uuid|index|key)|row( n(o|umber))?")

# What a CRM notes about a row. Its owner is a member of staff, and holds many rows.
_STAFF = re.compile(
    r"\b(owner|(created|modified|updated) by|assigned to|sales ?(rep|person)|account manager)\b"
)
_BOOKKEEPING = re.compile(
    r"\b(opt(ed)? ?(in|out)|do ?not ?\w+|unsubscribed?|accepts \w+ marketing|bounced?|consent"
    r"|source file|system modstamp)\b"
)
_MOST_STAFF, _ROWS_AN_OWNER = 100, 4

# The first that fits wins: "email address" is an email, and "company name" a company.
_HEADERS = {
    Tag.EMAIL: r"e ?mail(adresse|adres|address)?|courriel|correo|smtp addr|e post",
    Tag.URL: r"url|web ?site|home ?page|ip address",
    Tag.PHONE: r"(tele|cell)?phone|tel|mobile|cell|fax|telefon(o|e|nummer)?"
    r"|telefoon|handy|mobil|telf",
    Tag.BIRTHDATE: r"dob|birth ?(date|day)|date of birth|born|geburtsdatum|naissance|nacimiento"
    r"|nascita|nascimento|geboortedatum|urodzenia",
    Tag.GIVEN_NAME: r"(first|given|fore|f) ?name|^(first|given)$|vorname|prenom|voornaam|imie",
    Tag.SURNAME: r"^(\w+ )?((last|family|sur|l) ?name)|^last$|nachname|apellidos?"
    r"|familienname|nom de famille|cognome|achternaam|sobrenome|nazwisko",
    Tag.FULL_NAME: r"(full|person|contact|customer|patient) ?name",
    Tag.TITLE: r"title|salutation|prefix|honorific",
    Tag.SUFFIX: r"suffix",
    Tag.GENDER: r"gender|sex",
    Tag.POSTAL_CODE: r"zip( ?code)?|post(al)? ?code|postal|plz|postleitzahl|postale|pstlz|pocztowy",
    Tag.CITY: r"city|town|suburb|ort|ville|ciudad|stadt|wohnort|citta|cidade|woonplaats|miasto",
    Tag.STATE: r"state|province",
    Tag.COUNTRY: r"country|^(land( 1)?|pays|pais|paese|kraj)$",
    Tag.IDENTIFIER: r"id|ssn|sku|isbn|issn|isrc|upc|ean|gtin|mpn|doi|vin|(street|house) n(o|umber)",
    Tag.ADDRESS_2: r"(addr(ess)?|street)( line)? [23]|apartment|apt|suite",
    Tag.ADDRESS: r"addr(ess)?|street|strasse|adresse|direccion"
    r"|stras|straat|adres|indirizzo|endereco|ulica",
    Tag.COMPANY: r"company|organi[sz]ation|employer|manufacturer|brand|vendor|supplier|firma"
    r"|firmenname|unternehmen|societe|entreprise|raison sociale|empresa|azienda|bedrijf",
    Tag.COORDINATES: r"lat(itude)?|lng|lon(gitude)?|coord(inate)?s",
    Tag.NUMBER: r"price|amount|cost|salary|revenue|weight",
    Tag.DATE: r"date|year",
}
_POINT = r"^\(?-?\d\d?\.\d{2,}[,; ]+-?\d{1,3}\.\d{2,}\)?$"
_VALUES = {
    Tag.EMAIL: r"^[^@\s]+@[^@\s]+\.\w+$",
    Tag.URL: r"^(https?://|www\.)\S+$",
    Tag.DATE: r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|\pL{3,9})[-/. ](\d\d)?\d\d"
    r"|\pL{3,9} \d\d?, \d{4})([ T]\d\d?:.*)?$",
    Tag.PHONE: r"^((\+\d{1,3}[ .-]?)?\(?\d{3}[) ./-]+\d{3}[ .-]\d{4}|\+[\d ()-]{9,})$",
    Tag.POSTAL_CODE: r"^(\d{5}-\d{4}|\pL\pL?\d[\pL\d]? \d\pL\pL|\pL\d\pL \d\pL\d)$",
    Tag.COORDINATES: _POINT,
    Tag.NUMBER: r"^([$€£] ?[\d.,]+|[\d.,]+ ?[$€£]|-?\d+[.,]\d\d?)$",
}
# Cleaning for these tags keeps little but digits, so a header alone is not enough.
_REQUIRED_SHAPES = {
    Tag.PHONE: r"(\d\D*){5}",
    Tag.NUMBER: r"^\D{0,4}[\d.,'\pZ]+\D{0,4}$",
    Tag.COORDINATES: rf"^-?[\d.,]+$|{_POINT}",
    Tag.DATE: r"^\D{0,22}\d.{0,35}$",
    Tag.BIRTHDATE: r"\d",
}


def header_words(header: str) -> str:
    """`FirstName`, `first_name` and `First name` all become `first name`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", visible(header))
    folded = fold(pa.array([spaced]))[0].as_py().lower()
    return " ".join(re.findall(r"[^\W\d_]+|\d+", folded)) or header


def suggest_tag(header: str, values: pa.ChunkedArray) -> Tag:
    words = header_words(header)
    if _ROW_NUMBER.fullmatch(words) and pc.count_distinct(values).as_py() == len(values):
        return Tag.IGNORE
    sample = values.drop_null()[:SAMPLED_VALUES].combine_chunks()
    sample = sample.filter(~is_placeholder(sample, Lookups()))
    is_few = len(sample.unique()) <= min(_MOST_STAFF, len(sample) / _ROWS_AN_OWNER)
    if (is_few and _STAFF.search(words)) or _BOOKKEEPING.search(words):
        return Tag.IGNORE
    for tag, pattern in _HEADERS.items():
        if re.search(rf"\b({pattern})\b", words) and _may_be(tag, sample):
            return tag
    by_shape = (tag for tag, shape in _VALUES.items() if len(sample) and _fits(sample, shape))
    return next(by_shape, None) or _by_words(sample) or Tag.TEXT


def _may_be(tag: Tag, sample: pa.Array) -> bool:
    if tag is Tag.EMAIL:  # not its status, or its format
        return _fits(sample, "@", 0.2) or len(sample) < _FEWEST_VALUES
    if tag is Tag.TITLE:  # books and products have titles too
        return _share_in(clean_text(sample), built_in(Lookup.TITLES)) >= 0.8
    return _fits(sample, _REQUIRED_SHAPES.get(tag, ""))


def _by_words(sample: pa.Array) -> Tag | None:
    texts = clean_text(without_dots(sample))
    if len(texts) < _FEWEST_VALUES or pc.mean(pc.utf8_length(texts)).as_py() > _LONGEST_NAME:
        return None
    titles = built_in(Lookup.TITLES)
    last_words = pc.replace_substring_regex(texts, r"^.* |^\S+$", "")
    # Of two or three words, the first; and the second, for lists that put the surname first.
    first, second = pc.extract_regex(texts, rf"^(?:{any_of(titles)} )?{_TWO_NAMES}$").flatten()
    signs = {
        Tag.GENDER: _share_in(texts, built_in(Lookup.GENDERS)) >= 0.95,
        Tag.TITLE: _share_in(texts, titles) >= 0.8,
        Tag.ADDRESS: _fits(texts, _STREET, 0.6),
        Tag.COMPANY: _share_in(last_words, built_in(Lookup.COMPANY_SUFFIXES)) >= 0.4,
        Tag.GIVEN_NAME: _share_in(texts, _given_names()) >= 0.6,
        Tag.FULL_NAME: max(_share_in(each, _given_names()) for each in (first, second)) >= 0.6,
    }
    return next((tag for tag, is_shown in signs.items() if is_shown), None)


@cache
def _given_names() -> list[str]:
    nicknames = built_in(Lookup.NICKNAMES).items()
    return sorted({name for short, formal in nicknames for name in (short, *formal.split())})


def _share_in(texts: pa.Array, entries: Iterable[str]) -> float:
    return float(pc.is_in(texts, pa.array([*entries])).true_count / max(len(texts), 1))


def _fits(values: pa.Array, pattern: str, share: float = 0.8) -> bool:
    return bool(pc.match_substring_regex(values, pattern).true_count >= share * len(values))
