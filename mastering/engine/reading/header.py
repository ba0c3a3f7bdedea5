"""Finds the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from mastering.engine.core.errors import quoted
from mastering.engine.core.names import visible
from mastering.engine.reading.findings import Findings, listed
from mastering.engine.reading.options import OptionError
from mastering.engine.reading.table import Row

SAMPLED_ROWS = 200
_LONGEST_PREAMBLE = 20
_LONGEST_NAME = 100
_USUAL_NAME = re.compile(
    r"(?:[a-z]+[ _-])?(?:id|(?:first|last|full|given|sur)?name|e-?mail|phone|address|zip|postcode)"
    r"|company|title|street|city|country|description",
    re.IGNORECASE,
)
_VALUE = re.compile(r"[-+(]?\d[\d ()/.:-]*|[^@\s]+@[^@\s]+\.\w+")


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def usual_names(cells: Sequence[str]) -> int:
    return sum(bool(_USUAL_NAME.fullmatch(visible(cell[:_LONGEST_NAME]))) for cell in cells)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths, key=lambda width: widths[width], default=1)


def header_position(rows: Sequence[Row]) -> int:
    """Finds the header below any titles and notes, which fill few of the table's columns.

    `rows` has no empty one.
    """
    width = usual_width(rows)
    counts = [filled(cells) for _, cells in rows]
    needed = max(2, min(width, max(counts)) // 2 + 1)
    top = range(min(len(rows), _LONGEST_PREAMBLE))

    def is_full(at: int) -> bool:
        cells = rows[at][1]
        is_comment = cells[0].startswith("# ") and len(cells) != width
        is_over_row_numbers = len(cells) == width == 2 and not cells[0]
        return (counts[at] >= needed and not is_comment) or is_over_row_numbers

    first = next(filter(is_full, top), 0)
    # Details such as "Exported, 1 May" fill enough of a narrow table, but less than its header.
    fuller = [at for at in top[first + 1 :] if counts[at] > max(counts[:at])]
    after_gaps = [at for at in top[1:] if rows[at][0] > rows[at - 1][0] + 1]
    if fuller and counts[first] == 2 and fuller[0] in after_gaps:
        first = fuller[0]
    candidates = [first, *top[:first], *(fuller if max(counts) > 1 else after_gaps[:1])]
    return max(candidates, key=lambda at: usual_names(rows[at][1]))


def no_such_header(row: int, findings: Findings) -> OptionError:
    return OptionError(
        f"The header cannot be {findings.unit} {row:,}: there is nothing there. "
        "Name another header row.",
        "header_row",
    )


def note_header(rows: Sequence[Row], above: Sequence[Row], findings: Findings) -> None:
    """Notes where the header was found. `rows` are the header and the first rows under it."""
    (line, titles), *below = rows
    if above:
        where = listed(findings.unit, [number for number, _ in above])
        words = quoted(" ".join(" ".join(above[0][1]).split()))
        findings.notes.append(f"Skipped {where} above the header, starting {words}.")
    if findings.options.header_row is None and _may_be_a_record(titles, below):
        findings.notes.append(
            f"{findings.unit.capitalize()} {line:,} was read as the header, though it looks like a "
            "record. If there is no header, make the header row 0."
        )
    findings.settle(header_row=line)


def _may_be_a_record(titles: Sequence[str], below: Sequence[Row]) -> bool:
    """Tells whether the titles hold a value, or are written just as the values under them are."""
    has_a_value = any(_VALUE.fullmatch(title.strip()) for title in titles)
    columns = zip_longest(titles, *(cells for _, cells in below), fillvalue="")
    shapes = ([_shape(cell) for cell in column] for column in columns)
    stands_out = any(title and any(rest) and title not in rest for title, *rest in shapes)
    signs_of_a_header = usual_names(titles) + stands_out
    return signs_of_a_header <= has_a_value


def _shape(cell: str) -> str:
    if not (text := cell.strip()):
        return ""
    if _VALUE.fullmatch(text):
        return "value"
    return "capitals" if text.isupper() else "small letters" if text.islower() else "mixed"
