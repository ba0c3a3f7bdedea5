"""Compares names of companies, word by word, and their legal forms.

One company's names differ in how words are written. Sister companies' differ in the words.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import LCSseq, Prefix
from rapidfuzz.process import cpdist

from mastering.engine.comparing.chinese_companies import are_translations
from mastering.engine.comparing.edits import edit_similarities, without
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.variants import Resemblance, Variant
from mastering.engine.core.arrays import Floats, Ints, Mask, slices_by_cost
from mastering.engine.core.encoding import decoded
from mastering.engine.core.pairs import Pairs, directed_keys, split_keys
from mastering.engine.core.records import Records
from mastering.engine.core.schema import legal_form_of
from mastering.engine.core.values import as_mask, codes_of, crossings, first, offsets_of

_LINKING_WORDS = r" (?:(?:AND|UND|U|ET|OF|THE|FOR|DE|DU|DES|DI|Y|E|I|EN|OG|И|ΚΑΙ) )+"
_FORMS = r"^(?:SPA|SL|AG|KG|AS|ASA|APS|SE|LDA|AE|ΑΕ|CO) "
"""Cleaning leaves these legal forms at the start of a name, where they may be initials too."""
_ARMS = (
    r" (?:HOLDINGS?|INVEST|INVESTMENTS?|INVERSIONES|FINANC\w+|LEASING|PROPERTIES|REAL ESTATE"
    r"|IMMOBIL\w+|INMOBILIARIA|VERWALTUNGS?|BETEILIGUNGS?|BEHEER|VASTGOED|EIENDOM|FASTIGHETER"
    r"|FOUNDATION|TRUST|NORTH|SOUTH|EAST|WEST|NORD|SUD|SUED|OST|II|III|IV)\b"
    r"| (?:ХОЛДИНГ|KHOLDING|ИНВЕСТ)(?: |$)|控股|投资|ホールディングス"
)
"""These words make a name another company's, as Logistics after a brand need not."""
_IDEOGRAPH = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_COUNTS = r"\d|^[IVX]+$"
_MOST_WORDS = 20
_BATCH_WORD_PAIRS = 2_000_000
_KEPT_IN_PARTS = 0.6
_FAINTLY_ALIKE = 0.25
_MISTYPED, _SHORTEST_WITH_A_TYPO = 0.75, 4
_SHORTEST_ACRONYM, _LONGEST_CONTRACTION = 3, 6

_IN_ENGLISH = {
    "OOO,TOV,OOD,EPE,IKE,YK,GK,유한회사,SP Z OO,SRO,KFT,DOO,UAB,LTDA": "LLC,LTD",
    "AO,PAO,ZAO": "JSC,PJSC,CJSC,AO",
    "KK,有限公司,股份有限公司,주식회사": "LTD,INC",
    "AE": "SA",
}
_TRANSLATIONS = {
    frozenset((form, english))
    for forms, renderings in _IN_ENGLISH.items()
    for form in forms.split(",")
    for english in renderings.split(",")
}


def compare_company_names(names: pa.Array, left: Ints, right: Ints) -> Resemblance:
    """Gives the share of the longer name's words that the other has too, in any spelling."""
    words, letters = _Words(names), pc.replace_substring(names, " ", "")
    by_letters = edit_similarities(letters, left, right)
    initials = codes_of(pc.utf8_slice_codeunits(names, 0, 1))
    at = np.flatnonzero((by_letters >= _FAINTLY_ALIKE) | (initials[left] == initials[right]))
    shares, variants = np.zeros(len(left)), np.zeros(len(left), np.int8)
    for batch in slices_by_cost((words.counts[left] * words.counts[right])[at], _BATCH_WORD_PAIRS):
        some = at[batch]
        shares[some], variants[some] = _by_words(names, words, left[some], right[some])
    is_whole = (by_letters == 1) | are_translations(letters, left, right)
    return Resemblance(np.where(is_whole, 1, shares), variants * (~is_whole | (shares == 1)))


def _by_words(names: pa.Array, words: "_Words", left: Ints, right: Ints) -> Resemblance:
    is_shorter = words.counts[left] <= words.counts[right]
    short, long = np.where(is_shorter, [left, right], [right, left])
    fewer, more = words.counts[short], words.counts[long]
    paired, abbreviated = words.paired(short, long)

    has_form, has_arm = (as_mask(pc.match_substring_regex(names, x)) for x in (_FORMS, _ARMS))
    is_whole = (paired == fewer) & (more - fewer == (has_form[long] & ~has_form[short]))
    is_split = (more > fewer) & (paired >= fewer - 1) & ~has_arm[long]
    is_split[is_split] = words.are_split(short[is_split], long[is_split])
    is_acronym = words.are_acronyms(short, long) | words.are_acronyms(long, short)
    variants = {
        Variant.ACRONYM: is_acronym,
        Variant.ABBREVIATION: is_whole & (abbreviated > 0),
        Variant.NONE: is_whole | is_split,
        Variant.SHORTENED: (paired == fewer) & (has_arm[short] == has_arm[long]),
    }
    shares = np.where(is_whole | is_split | is_acronym, 1, paired / more)
    return Resemblance(shares, np.select([*variants.values()], [*variants], Variant.NONE))


def legal_form_levels(records: Records, company: str, pairs: Pairs) -> Floats:
    """Compares two companies' legal forms.

    A form is close to its usual translation. It is NaN where either name has none.
    """
    if legal_form_of(company) not in records.values:
        return np.full(len(pairs), np.nan, np.float32)
    encoded = first(decoded(records.values[legal_form_of(company)])).dictionary_encode()
    forms, codes = encoded.dictionary.to_pylist(), encoded.indices.fill_null(-1).to_numpy()
    levels = np.full((len(forms) + 1, len(forms) + 1), np.nan, np.float32)
    levels[:-1, :-1] = [
        [
            Level.EQUAL if x == y else Level.CLOSE * (frozenset((x, y)) in _TRANSLATIONS)
            for x in forms
        ]
        for y in forms
    ]
    found: Floats = levels[codes[pairs.left], codes[pairs.right]]
    return found


class _Words:
    """Holds the words of some names. In a script without spaces, each character is one."""

    def __init__(self, names: pa.Array) -> None:
        texts = pc.replace_substring_regex(names, _LINKING_WORDS, " ")
        if pc.string_is_ascii(texts).false_count:
            texts = pc.replace_substring_regex(texts, _IDEOGRAPH, r" \0 ")
        lists = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts), max_splits=_MOST_WORDS)
        encoded = lists.flatten().dictionary_encode()
        self._words, self._codes = encoded.dictionary, encoded.indices.to_numpy()
        self._offsets = offsets_of(lists)
        self.counts = np.diff(self._offsets)
        self._lengths = pc.utf8_length(self._words).to_numpy()
        self._initials = codes_of(pc.utf8_slice_codeunits(self._words, 0, 1))
        self._is_count = as_mask(pc.match_substring_regex(self._words, _COUNTS))
        initials = pc.utf8_slice_codeunits(lists.flatten(), 0, 1)
        self._acronyms = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, initials), "")
        self._letters = pc.binary_join(lists, "")
        self._sizes = pc.utf8_length(self._letters).to_numpy()

    def paired(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """Counts the words that have a partner in the other name, and those abbreviated."""
        pair, mine, theirs = crossings(self._offsets, left, right)
        encoded = pa.array(
            directed_keys(self._codes[mine], self._codes[theirs])
        ).dictionary_encode()
        is_spelling, is_abbreviation = (
            each[encoded.indices.to_numpy()]
            for each in self._likenesses(*split_keys(encoded.dictionary.to_numpy()))
        )

        def count(is_partner: Mask) -> Ints:
            """Counts matched words in the name that has fewer, as no word is the partner of two."""
            sides = (
                np.unique(directed_keys(pair[is_partner], x[is_partner])) for x in (mine, theirs)
            )
            least: Ints = np.min(
                [np.bincount(split_keys(x)[0], minlength=len(left)) for x in sides], 0
            )
            return least

        spelled, every = count(is_spelling), count(is_spelling | is_abbreviation)
        # Some word must be written out, or a short name would fit any longer one.
        return every * (spelled > 0), every - spelled

    def are_acronyms(self, short: Ints, long: Ints) -> Mask:
        """Tells which short names are acronyms of the long ones.

        The last letter may stand for a Company or Corporation that cleaning took off.
        """
        letters, initials = self._letters.take(short), self._acronyms.take(long)
        fits = pc.or_(pc.equal(letters, initials), pc.equal(without(letters, "C$"), initials))
        is_enough = self._sizes[short] >= _SHORTEST_ACRONYM
        found: Mask = as_mask(fits) & is_enough & (self._sizes[long] > 2 * self.counts[long])
        return found

    def are_split(self, whole: Ints, split: Ints) -> Mask:
        """Tells where a compound is split or abbreviated, as Mach.fabr. is of Machinefabriek."""
        sides = (self._letters.take(each).to_pylist() for each in (whole, split))
        kept = cpdist(*sides, scorer=LCSseq.similarity)
        found: Mask = (kept == self._sizes[split]) & (kept >= _KEPT_IN_PARTS * self._sizes[whole])
        return found

    def _likenesses(self, one: Ints, other: Ints) -> tuple[Mask, Mask]:
        """Tells which pairs of words are one but for a typo, and which are one abbreviated."""
        is_shorter = self._lengths[one] <= self._lengths[other]
        short, long = np.where(is_shorter, [one, other], [other, one])
        shorter, longer = self._lengths[short], self._lengths[long]
        is_open = (short != long) & ~self._is_count[short] & ~self._is_count[long]

        is_typo = is_open & (longer >= _SHORTEST_WITH_A_TYPO) & (longer - shorter <= 2)
        similarities = edit_similarities(self._words, short[is_typo], long[is_typo])
        is_typo[is_typo] = (similarities >= _MISTYPED) | (
            (1 - similarities) * longer[is_typo] < 1.5
        )

        is_cut = is_open & (shorter >= 2) & (self._initials[short] == self._initials[long])
        parts, wholes = (self._words.take(each[is_cut]) for each in (short, long))
        sides = (parts.to_pylist(), wholes.to_pylist())
        kept = cpdist(*sides, scorer=LCSseq.similarity) == shorter[is_cut]
        opens = cpdist(*sides, scorer=Prefix.similarity) == shorter[is_cut]
        is_cut[is_cut] = opens | (kept & (shorter[is_cut] <= _LONGEST_CONTRACTION))
        return (short == long) | is_typo, is_cut
