"""Parts a company's name from its legal form, wherever and however that is written."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Mask
from mastering.engine.core.schema import Lookup
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import clean_text, without_dots

_ANY_COMPANY = "CO"
"""This form says nothing of which kind a company is."""
_LONGEST_INITIALS = 6
_FEW_TEXTS = 1_000
_NOTHING = "!"
"""No cleaned text holds it."""
_FIRST_UNSPACED_LETTER = "\u3040"
# Other forms of one or two letters, and these words, open or fill ordinary names too.
_WORDS = {"COMPANY", "COMP", "COMPAGNIE", "COMPANHIA", "CIA", "CORPORATION", "CORP", "LIMITED"}
_WORDS |= {"SPA", "SAS", "ASA", "IKE", "SIA", "DOO", "PAO", "TOV", "LDA", "APS", "SAU", "FZE"}
_ALSO_FIRST = {"AB", "OY", "SA", "SAS", "NV", "BV", "PT", "KK", "AO", "АО", "PAO", "TOV", "SIA"}
_ALSO_FIRST |= {"CORP", "株", "有", "주"}
_ALSO_INSIDE = {"AG", "KG", "BV", "NV", "OY"}


class NamesAndForms(NamedTuple):
    names: pa.Array
    forms: pa.Array
    """These are in their standard spelling, and null where a name has none."""


def company_words(values: pa.Array) -> pa.Array:
    """Cleans as text, with `G.m.b.H.` as one word and `&` as AND, and without The."""
    text = clean_text(without_dots(pc.replace_substring(values, "&", " and ")))
    return pc.replace_substring_regex(text, r"^THE | THE$", "")


def has_legal_form(values: pa.Array, lookups: Lookups) -> Mask:
    """Tells which of some written names have a legal form, and so are an organisation's."""
    texts = company_words(values)
    return as_mask(pc.not_equal(split_legal_forms(texts, lookups).names, texts))


def split_legal_forms(texts: pa.Array, lookups: Lookups) -> NamesAndForms:
    """Takes `company_words`. It looks at a name's end, or else its start, or else inside it."""
    table = {entry: form or entry for entry, form in lookups[Lookup.COMPANY_SUFFIXES].items()}
    present = _perhaps_in(texts, table)
    unspaced = _pattern(x for x in present if len(x) > 1 and x >= _FIRST_UNSPACED_LETTER)
    plain = {entry for entry in present if len(entry) > 2} - _WORDS
    more = rf"(?:(?: AND| UND| U| ET| Y| E)? {_pattern(present, spaced_out=True)}| ?{unspaced})"
    # Tabs go around the form. Marking a whole match is far quicker than capturing its parts.
    places = (
        rf"{more}+$",
        rf"^(?:{_pattern(plain | _ALSO_FIRST, spaced_out=True)} |{unspaced})",
        rf"(?: {_pattern(plain | _ALSO_INSIDE)}{more}* |{unspaced})",
    )
    names, written = texts, pa.nulls(len(texts), pa.string())
    for pattern in places:
        is_found = pc.and_(pc.match_substring_regex(names, pattern), written.is_null())
        if not is_found.true_count:
            continue
        is_found = is_found.fill_null(False)
        marked = pc.replace_substring_regex(
            names.filter(is_found), pattern, "\t\\0\t", max_replacements=1
        )
        before, form, after = (pc.list_element(pc.split_pattern(marked, "\t"), n) for n in range(3))
        name = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, " "))
        names = pc.replace_with_mask(names, is_found, pc.if_else(pc.equal(name, ""), form, name))
        written = pc.replace_with_mask(written, is_found, form)
    return NamesAndForms(names, _standard(written, table))


def without_cut_forms(texts: pa.Array, lookups: Lookups) -> pa.Array:
    """Drops what is left of a legal form at the end of names that a short field has cut off."""
    entries = lookups[Lookup.COMPANY_SUFFIXES] if len(texts) else {}
    starts = {entry[:end] for entry in entries for end in range(2, len(entry))} - entries.keys()

    def whole_part(text: str) -> str:
        spaces = (at for at, letter in enumerate(text) if letter == " ")
        return next((text[:at] for at in spaces if text[at + 1 :] in starts), text)

    return pa.array(map(whole_part, texts.to_pylist()), pa.string())


def _perhaps_in(texts: pa.Array, entries: Iterable[str]) -> list[str]:
    """Keeps the entries that a few texts could hold.

    For so few, a pattern of all the forms takes longer to compile than to run.
    """
    if len(texts) > _FEW_TEXTS:
        return [*entries]
    letters = "\n".join(texts.drop_null().to_pylist()).replace(" ", "")
    return [entry for entry in entries if entry.replace(" ", "") in letters]


def _pattern(entries: Iterable[str], *, spaced_out: bool = False) -> str:
    """Makes a pattern of the forms. Spaced out, it also finds spaced initials: S A R L."""

    def spelling(entry: str) -> str:
        letters = entry.replace(" ", "")
        return " ?".join(letters) if spaced_out and len(letters) <= _LONGEST_INITIALS else entry

    longest_first = sorted(entries, key=lambda entry: (-len(entry), entry))
    return f"(?:{'|'.join(map(spelling, longest_first)) or _NOTHING})"


def _standard(written: pa.Array, table: Mapping[str, str]) -> pa.Array:
    """Gives each form's standard spelling.

    Of several forms in a row the last one counts: a GmbH & Co. KG is a KG.
    """
    by_letters = {entry.replace(" ", ""): form for entry, form in table.items()}

    def form_of(text: str) -> str | None:
        words = text.split()
        for end in range(len(words), 0, -1):
            endings = (by_letters.get("".join(words[start:end])) for start in range(end))
            if (form := next(filter(None, endings), _ANY_COMPANY)) != _ANY_COMPANY:
                return form
        return None

    encoded = pc.utf8_slice_codeunits(written, -100).dictionary_encode()
    forms = pa.array(map(form_of, encoded.dictionary.to_pylist()), pa.string())
    return forms.take(encoded.indices)
