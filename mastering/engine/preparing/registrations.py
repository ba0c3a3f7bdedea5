"""Cleans the numbers that a register gives to a company, a bank account or a product."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.schema import Tag
from mastering.engine.preparing.check_digits import fails_check
from mastering.engine.preparing.codes import as_code
from mastering.engine.preparing.text import fold, squeeze

_LABEL = (
    r"^(?:VAT|TVA|P\.? ?IVA|BTW|UST|UID|F?EIN|TIN|TAX|NIP|NIF|CIF|ABN|INN|ИНН|ΑΦΜ|LEI|DUNS|IBAN"
    r"|ISBN|EAN)(?:[ .-]*(?:ID|NO|NR|IDNR)\b)?[ .:#]+"
)
_SHORTEST_NUMBER = 4


def clean_registration(values: pa.Array, tag: Tag, unchecked: Collection[str]) -> pa.Array:
    """Drops a number's label, punctuation and leading zeros. It is null if it fails its check."""
    numbers = squeeze(_checked(values, tag, unchecked))
    # Words such as "pending" and "exempt" are no number.
    is_number = pc.match_substring_regex(numbers, rf"(\d\D*){{{_SHORTEST_NUMBER}}}")
    return _without_leading_zeros(pc.if_else(is_number, numbers, None))


def clean_tax_number(values: pa.Array, tag: Tag, unchecked: Collection[str]) -> pa.Array:
    """Cleans a tax number, and drops its country's prefix, which is left out at home."""
    numbers = clean_registration(values, tag, unchecked)
    is_prefixed = pc.match_substring_regex(numbers, r"^[A-Z]{2,4}\d{7}")
    national = pc.if_else(is_prefixed, pc.utf8_slice_codeunits(numbers, 2), numbers)
    return _without_leading_zeros(pc.replace_substring_regex(national, "(MWST|TVA|IVA|MVA)$", ""))


def clean_product_code(values: pa.Array, tag: Tag, unchecked: Collection[str]) -> pa.Array:
    """Cleans codes so that a UPC equals its EAN, and an ISBN its longer form."""
    codes = squeeze(_checked(values, tag, unchecked))
    may_be_isbn = pc.match_substring_regex(codes, r"^\d{9}[\dX]$").fill_null(False)
    if may_be_isbn.true_count:
        from stdnum import isbn

        short = codes.filter(may_be_isbn).to_pylist()
        long = [isbn.to_isbn13(each) if isbn.is_valid(each) else each for each in short]
        codes = pc.replace_with_mask(codes, may_be_isbn, pa.array(long, pa.string()))
    return _without_leading_zeros(codes)


def without_label(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(fold(as_code(values)), _LABEL, "")


def _checked(values: pa.Array, tag: Tag, unchecked: Collection[str]) -> pa.Array:
    numbers = without_label(values)
    return pc.if_else(pa.array(fails_check(numbers, tag, unchecked)), None, numbers)


def _without_leading_zeros(numbers: pa.Array) -> pa.Array:
    """Spreadsheets drop them. A number of zeros keeps one, to be known as a placeholder."""
    trimmed = pc.ascii_ltrim(numbers, "0")
    return pc.if_else(pc.and_(pc.equal(trimmed, ""), pc.not_equal(numbers, "")), "0", trimmed)
