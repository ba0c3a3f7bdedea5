import random

from mastering.engine.reading import dialect
from mastering.engine.reading.dialect import (
    Dialect,
    Misquoted,
    lines_before,
    split_columns,
    split_rows,
)

PIECES = ["a", "b", "é", " ", "\t", ",", ";", '"', "'", "\n", "\\", "\ufeff", "\x0c"]


def some_cell(rng, quote):
    text = "".join(rng.choices(PIECES, k=rng.randrange(4)))
    enclosed = quote + text.replace(quote, quote * 2) + quote if quote else "x"
    return rng.choices(
        [enclosed, "a", "", text, f" {enclosed}", f"{enclosed} "], [9, 5, 2, 1, 1, 1]
    )[0]


def test_the_quick_parser_declines_or_agrees_with_the_exact_one(monkeypatch):
    monkeypatch.setattr(dialect, "_BLOCK_BYTES", 32)  # so that rows and quotes cross blocks
    rng = random.Random(3)
    agreed = 0
    for _ in range(4000):
        chosen = Dialect(rng.choice(",;\t "), rng.choice(['"', '"', "'", ""]))
        width = rng.randint(1, 3)
        lines = [
            chosen.separator.join(some_cell(rng, chosen.quote) for _ in range(width))
            for _ in range(rng.randint(1, 6))
        ]
        text = ("\n".join(lines) + rng.choice(["", "\n", "\n\n"])).encode()
        if (columns := split_columns(text, chosen, width)) is None:
            continue
        starts, exact = zip(*split_rows(text, chosen, first_line=0), strict=True)
        assert lines_before(text, columns).tolist() == list(starts), text
        quick = zip(*(column.fill_null("").to_pylist() for column in columns), strict=True)
        assert not any(isinstance(cells, Misquoted) for cells in exact), text
        assert [[cell.strip() for cell in row] for row in quick] == [
            [cell.strip() for cell in cells or [""] * width] for cells in exact
        ], text
        agreed += 1
    assert agreed > 1000
