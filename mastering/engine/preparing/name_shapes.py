"""Tells what a name shows of who bears it.

A name's shape keeps the words that tell something, and has one small letter for each other word.
`Mrs. John Smith` is `MRS m x`. A million names have few shapes, and each is judged once.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.kinds import MayBe
from mastering.engine.core.schema import Lookup
from mastering.engine.preparing.lookups import Lookups, built_in
from mastering.engine.preparing.text import clean_text, replaced_where, without_dots

CONJUNCTIONS = ("AND", "UND", "ET", "OCH", "OG")
DOUBTFUL_CONJUNCTIONS = ("Y", "E", "I", "EN", "U")
"""These are also initials and parts of names, so they count only between given names or titles."""
FAMILY_WORDS = ("FAMILY", "HOUSEHOLD", "FAMILIE", "EHELEUTE", "FAMILLE", "FAMILIA", "FAMIGLIA")

_MANS_NAME, _GIVEN_NAME, _INITIAL, _OTHER = "m", "g", "i", "x"
_MISTER = "MR|MISTER|SIR|HERR|HERRN|MONSIEUR|SENOR|SIGNOR|SIGNORE|DHR|DE HEER"
_MISSUS = "MRS|MME|MADAME"
_MISS = "MS|MISS|DAME|FRAU|MLLE|MADEMOISELLE|SRA|SENORA|SRTA|SENORITA|SIGNORA|SIG RA|MEVR|MEVROUW"
_ALSO_SURNAMES = "CHURCH|TEMPLE|CHAPEL|PARISH|BANK|UNION|LODGE|GUILD|IGLESIA|CHIESA|KIRCHE"
_SURE_SHORT_FORMS = {"AG", "BV", "KG", "LP", "NV", "UG"}
_FORMS_THAT_ARE_NAMES = {"ASA", "CIA", "DOO", "IKE", "PAO", "SAS", "SAU", "SIA", "SPA", "TOV"}
_COMPOUNDS = (
    r"^\S+(STIFTUNG|VEREIN|VERBAND|GEMEINDE|SCHULE|VERENIGING|FORENING|公司|基金会|会社|財団|大学)$"
)
_GENERATIONS = {
    MayBe.SENIOR: re.compile(r" (SR|SNR|SENIOR)\b"),
    MayBe.JUNIOR: re.compile(r" (JR|JNR|JUNIOR|II|2ND)\b"),
    MayBe.THIRD: re.compile(r" (III|3RD|IV|4TH)\b"),
}
_LONG_WORD = 9


class Shapes:
    """Turns names into shapes, and tells what each shape may be."""

    def __init__(self, titles: Iterable[str], forms: Iterable[str], bodies: Iterable[str]) -> None:
        forms, bodies, trades = {*forms}, {*bodies}, _word_list("trade_words")
        doubtful = {x for x in forms if len(x) < 3} - _SURE_SHORT_FORMS | _FORMS_THAT_ARE_NAMES
        title = f"(?:{'|'.join(sorted({*titles, 'HERRN', 'SR'}, key=len, reverse=True))})"
        given = f"[{_MANS_NAME}{_GIVEN_NAME}]"
        strong, weak = "|".join(CONJUNCTIONS), "|".join(DOUBTFUL_CONJUNCTIONS)
        self._institution = re.compile(_any_of(bodies))
        self._company = re.compile(
            rf"{_any_of(trades)}| {_any_of(forms - doubtful)}|^(ООО|ОАО|ЗАО) "
        )
        self._perhaps_a_body = re.compile(rf"\b({_ALSO_SURNAMES})\b| {_any_of(doubtful)}$")
        self._titles = re.compile(rf"(?:{title} )+")
        self._couple = re.compile(
            rf"^(?:{title}|i) (?:{strong}|{weak}) {title}\b| (?:{strong}) {title} "
            rf"|\b{given} (?:\w )?(?:{strong}) (?:\w \w|{given})"
            rf"|^\w (?:\w )?(?:{strong}) {given} \w"
            rf"|^(?:{title} )?{given} (?:{weak}) {given} \w|^\w (?:{strong}) i \w"
            rf"|\b(?:{'|'.join(FAMILY_WORDS)})\b| ET UX$| AND (?:WIFE|HUSBAND|SPOUSE)\b"
        )
        self._two_names = re.compile(rf" (?:{strong}) ")

        telling = [*titles, *forms, *bodies, *trades, *CONJUNCTIONS, *DOUBTFUL_CONJUNCTIONS]
        telling += [*FAMILY_WORDS, *_ALSO_SURNAMES.split("|"), "HERRN UX WIFE HUSBAND SPOUSE"]
        telling += built_in(Lookup.NAME_SUFFIXES)
        codes = {
            **{typo: word for word in sorted(bodies) for typo in _typos(word)},
            **dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", _INITIAL),
            **dict.fromkeys(given_names(), _GIVEN_NAME),
            **dict.fromkeys(mens_names(), _MANS_NAME),
            **{word: word for phrase in telling for word in phrase.split()},
        }
        self._words, self._codes = pa.array(codes.keys()), pa.array(codes.values())

    def of(self, names: pa.Array) -> pa.Array:
        """Gives the shape of each name, as it was written."""
        text = pc.replace_substring(pc.replace_substring(names, "&", " and "), "+", " and ")
        words = pc.split_pattern(clean_text(without_dots(text)).fill_null(""), " ")
        distinct = words.values.dictionary_encode()
        spelled = distinct.dictionary
        is_compound = pc.match_substring_regex(spelled, _COMPOUNDS)
        spelled = replaced_where(spelled, is_compound, ".+", "STIFTUNG")
        codes = self._codes.take(pc.index_in(spelled, self._words)).fill_null(_OTHER)
        shapes = pa.ListArray.from_arrays(words.offsets, codes.take(distinct.indices))
        return pc.binary_join(shapes, " ")

    def may_be(self, shape: str) -> MayBe:
        if self._institution.search(shape):
            return MayBe.INSTITUTION
        if self._company.search(shape):
            return MayBe.ORGANISATION
        if " OF " in shape or " " not in shape:  # an earl of here and there, or a surname alone
            return MayBe.ANYTHING
        if self._couple.search(shape):
            return MayBe.COUPLE
        if both := self._two_names.search(shape):  # Johnson & Johnson, or people with rare names
            has_surname = " " in shape[both.end() :]
            return MayBe.COUPLE | MayBe.INSTITUTION if has_surname else MayBe.ORGANISATION
        generation = next((x for x, found in _GENERATIONS.items() if found.search(shape)), None)
        if titles := self._titles.match(shape):
            person = _by_title(titles[0], shape[titles.end() :])
            return generation if generation and generation in person else person
        if generation:
            return generation
        if self._perhaps_a_body.search(shape):
            return MayBe.PERSON | MayBe.ORGANISATION
        is_known = _MANS_NAME in shape or _GIVEN_NAME in shape
        return MayBe.PERSON if is_known else MayBe.PERSON | MayBe.COMPANY


def shapes_for(lookups: Lookups) -> Shapes:
    tables = (Lookup.TITLES, Lookup.COMPANY_SUFFIXES, Lookup.ORGANISATION_WORDS)
    return _shapes(*(tuple(lookups[each]) for each in tables))


_shapes = lru_cache(8)(Shapes)


@cache
def given_names() -> list[str]:
    """Lists the commonest given names of several languages, and the English nicknames."""
    nicknames = built_in(Lookup.NICKNAMES).items()
    english = {name for short, formal in nicknames for name in (short, *formal.split())}
    return sorted({*english, *_word_list("given_names"), *mens_names()})


@cache
def mens_names() -> list[str]:
    return _word_list("mens_names")


def _word_list(name: str) -> list[str]:
    text = (files(__package__) / "tables" / f"{name}.txt").read_text("utf-8")
    return re.split(r", |\n", text.strip().upper())


def _by_title(titles: str, name: str) -> MayBe:
    if re.search(rf"\b({_MISTER})\b", titles):
        return MayBe.MAN
    if re.search(rf"\b({_MISSUS})\b", titles):
        return MayBe.WIFE if name.startswith(f"{_MANS_NAME} ") else MayBe.WOMAN | MayBe.WIFE
    return MayBe.WOMAN if re.search(rf"\b({_MISS})\b", titles) else MayBe.PERSON


def _any_of(phrases: Iterable[str]) -> str:
    return rf"\b(?:{'|'.join(sorted(phrases))})\b"


def _typos(word: str) -> Iterator[str]:
    """Gives a long word with each letter dropped, doubled, or swapped with the next."""
    for at in range(1, len(word) - 1) if len(word) >= _LONG_WORD and " " not in word else ():
        one, other = word[at], word[at + 1]
        for typo in (other, one + one + other, other + one):
            yield word[:at] + typo + word[at + 2 :]
