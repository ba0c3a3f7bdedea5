"""Turns into text the cells of which calamine would lose something, before it sees them.

It gives no number formats, so a postcode would lose the leading zeros that its format shows. And
it does not tell an empty cell from a formula that was never worked out.
"""

import re
from decimal import Decimal
from xml.etree import ElementTree

UNSAVED_RESULT = "\ufdd0"
"""This stands for a formula with no saved result. Unicode keeps this character out of text."""

_ZEROS = re.compile(r"0(?:\\?[- ]|0)*0")
_CELL = rb"<(?P<prefix>\w{1,20}:|)c(?P<attributes>\s[^<>]*+|)(?<!/)>\s*+"
_FORMULA = rb"<(?P=prefix)f\b[^<>]*+(?:(?<=/)>|>[^<>]*+</(?P=prefix)f>)\s*+"
_WHOLE_NUMBER = re.compile(
    _CELL
    + rb"(?:%s)?<(?P=prefix)v>(?P<number>\d{1,20}|\d\.\d{1,19}E\+?1?\d)(?:\.0+)?</(?P=prefix)v>"
    % _FORMULA
)
_NO_RESULT = re.compile(
    _CELL + _FORMULA + rb"(?P<empty><(?P=prefix)v(?: ?/>|></(?P=prefix)v>)\s*+)?(?=</(?P=prefix)c>)"
)
_STYLE = re.compile(rb"""\ss=["'](\d{1,9})["']""")
_TYPE = re.compile(rb"""\st=["'](\w*)["']""")
_ODS_NUMBER = re.compile(
    rb"<table:table-cell( [^<>]*+)>(?=\s*+<text:p>0(?:\d[- ]?){1,30}</text:p>)"
)
_ODS_VALUE = re.compile(rb' office:value(?:-type)?="[^"]*+"')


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
        style = _STYLE.search(cell["attributes"])
        if not (digits := style and styles.get(int(style[1]))) or _type_of(cell) != b"n":
            return cell[0]
        number = Decimal(cell["number"].decode())
        return _as_text(cell, b"%0*d" % (digits, int(number))) if number % 1 == 0 else cell[0]

    return _WHOLE_NUMBER.sub(padded, sheet) if styles else sheet


def with_unsaved_results_marked(sheet: bytes) -> bytes:
    def marked(cell: re.Match[bytes]) -> bytes:
        gave_empty_text = cell["empty"] and _type_of(cell) == b"str"
        return cell[0] if gave_empty_text else _as_text(cell, UNSAVED_RESULT.encode())

    return _NO_RESULT.sub(marked, sheet) if re.search(rb"f[ />]", sheet) else sheet


def ods_with_zeros(content: bytes) -> bytes:
    """Keeps the leading zeros of an ODS sheet.

    An ODS cell holds its text as shown, which is read once its number is taken away.
    """

    def as_shown(cell: re.Match[bytes]) -> bytes:
        if b'office:value-type="float"' not in cell[1]:
            return cell[0]
        return b'<table:table-cell office:value-type="string"%s>' % _ODS_VALUE.sub(b"", cell[1])

    return _ODS_NUMBER.sub(as_shown, content)


def _type_of(cell: re.Match[bytes]) -> bytes:
    stated = _TYPE.search(cell["attributes"])
    return stated[1] if stated else b"n"


def _as_text(cell: re.Match[bytes], text: bytes) -> bytes:
    prefix, attributes = cell["prefix"], _TYPE.sub(b"", cell["attributes"])
    return b'<%sc%s t="str"><%sv>%s</%sv>' % (prefix, attributes, prefix, text, prefix)
