"""Keeps the leading zeros that a cell's number format shows, as Excel's for postcodes does.

Calamine gives no number formats, so such cells are turned into text before it sees them.
"""

import re
from xml.etree import ElementTree

_ZEROS = re.compile(r"0(?:\\?[- ]|0)*0")
_WHOLE_NUMBER = re.compile(rb'(<c r="\w{1,12}" s="(\d{1,9})")(?: t="n")?><v>(\d{1,20})</v>')


def padded_styles(styles: bytes) -> dict[int, int]:
    """Gives the number of digits of each cell style that pads with zeros."""
    root = ElementTree.fromstring(styles)
    digits = {
        each.get("numFmtId"): code.count("0")
        for each in root.iterfind("{*}numFmts/{*}numFmt")
        if _ZEROS.fullmatch(code := each.get("formatCode", ""))
    }
    used = (style.get("numFmtId") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {style: digits[key] for style, key in enumerate(used) if key in digits}


def with_zeros(sheet: bytes, styles: dict[int, int]) -> bytes:
    def padded(cell: re.Match[bytes]) -> bytes:
        digits = styles.get(int(cell[2]))
        return b'%s t="str"><v>%s</v>' % (cell[1], cell[3].zfill(digits)) if digits else cell[0]

    return _WHOLE_NUMBER.sub(padded, sheet) if styles else sheet
