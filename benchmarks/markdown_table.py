"""Formats tables as the benchmarks print them."""

from collections.abc import Iterable, Sequence


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def head(words: Sequence[str], figures: Sequence[str] = ()) -> str:
    """Writes a header, with the columns of words first and set left, and figures set right."""
    return f"{row([*words, *figures])}\n|{'---|' * len(words)}{'--:|' * len(figures)}"
