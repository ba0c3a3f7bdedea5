"""Shows small tables, as text for a terminal and as HTML for a notebook."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple


class Summary(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in self.rows)
        return "\n".join([self.title, *lines, *self.notes])

    def html(self) -> str:
        def cells(row: Sequence[str]) -> str:
            return "".join(f'<td style="text-align: left">{escape(each)}</td>' for each in row)

        rows = "".join(f"<tr>{cells(row)}</tr>" for row in self.rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p><strong>{escape(self.title)}</strong></p><table>{rows}</table>{notes}"
