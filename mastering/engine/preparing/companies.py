"""Cleans the names of companies."""

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Lookup
from mastering.engine.core.values import as_mask
from mastering.engine.preparing.legal_forms import (
    NamesAndForms,
    company_words,
    split_legal_forms,
    without_cut_forms,
)
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.remarks import REMARKS
from mastering.engine.preparing.text import clean_name, translated, words_translated

_REMARKS = "|".join([
    REMARKS,
    r"^(?:M/S\.?|MESSRS\.?|FA\.) ",  # how a letter to a firm is addressed
    r" (?:C/O|ATTN|D/B/A|F/K/A|T/A|TRADING AS)\b.*",
    r"(\b(?:INC|LLC|LTD|CORP)\b|,)[.,]* \(?(?:DBA|FKA|AKA)\b.*",
])  # fmt: skip
_SAP_FIELD_SIZES = pa.array([35, 40])
_NOTE = r" [-–] .*| \([^()]*\)?$"


def clean_company(values: pa.Array, lookups: Lookups) -> pa.Array:
    return read_companies(values, lookups).names


def read_companies(values: pa.Array, lookups: Lookups) -> NamesAndForms:
    """Parts names from their legal forms.

    An alias becomes the name that it stands for, and loses its own legal form.
    """
    names, forms = _read(values, lookups)
    if aliases := lookups[Lookup.COMPANY_ALIASES]:
        others, meant = (_read(pa.array([*x]), lookups).names for x in (aliases, aliases.values()))
        renamed = translated(names, dict(zip(others.to_pylist(), meant.to_pylist(), strict=True)))
        return NamesAndForms(renamed, pc.if_else(pc.equal(renamed, names), forms, None))
    return NamesAndForms(names, forms)


def _read(values: pa.Array, lookups: Lookups) -> NamesAndForms:
    written = _legal_names(pc.replace_substring_regex(values, _REMARKS, r"\1 "), lookups)
    names, forms = split_legal_forms(company_words(written), lookups)
    may_be_cut = pc.and_(pc.is_in(pc.utf8_length(written), _SAP_FIELD_SIZES), forms.is_null())
    whole = without_cut_forms(names.filter(may_be_cut), lookups)
    names = pc.replace_with_mask(names, may_be_cut, whole)
    written_out = words_translated(names.fill_null(""), lookups[Lookup.COMPANY_WORDS])
    return NamesAndForms(clean_name(written_out), forms)


def _legal_names(values: pa.Array, lookups: Lookups) -> pa.Array:
    """Drops a note after a legal form, set off by a dash or bracket: Acme GmbH - Hamburg."""
    has_note = as_mask(pc.match_substring_regex(values, _NOTE))
    before = pc.replace_substring_regex(values.filter(has_note), _NOTE, "")
    is_whole = split_legal_forms(company_words(before), lookups).forms.is_valid()
    has_note[has_note] = as_mask(is_whole)
    return pc.replace_with_mask(values, pa.array(has_note), before.filter(is_whole))
