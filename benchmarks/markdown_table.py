"""Tables as the benchmarks print them."""

from collections.abc import Iterable, Sequence


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def head(words: Sequence[str], figures: Sequence[str] = ()) -> str:
    """The columns of words come first and are set left, and those of figures are set right."""
    return f"{row([*words, *figures])}\n|{'---|' * len(words)}{'--:|' * len(figures)}"
