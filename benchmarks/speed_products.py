"""Invents product titles in two shops: one column of free text, where keys do not help."""

import csv
from itertools import accumulate
from pathlib import Path
from random import Random
from string import ascii_uppercase

from mastering.engine.core.records import RecordRef

_SYLLABLES = [one + other for one in "bcdfgklmnprstvz" for other in ("a", "e", "i", "or", "un")]
_COLOURS = ["black", "white", "silver", "red", "blue", "green", "grey"]
_SIZES = ["8GB", "64GB", "256GB", "500ml", "2L", "13in", "27in", "40W", "3-pack", "XL"]
_PUFFS = ["New", "Genuine", "Free shipping", "Retail box", "Sale"]
_SOLD = 0.8
TITLES_A_PRODUCT = 2 * _SOLD


def write_products(count: int, folder: Path) -> dict[RecordRef, int]:
    """Returns the product of each record. One in four is another model of the one before it."""
    random = Random(0)
    brands, kinds, words = (_vocabulary(random, size) for size in (2_000, 500, 20_000))
    zipf = list(accumulate(1 / rank for rank in range(5, 20_005)))

    def common(choices: list[str], k: int = 1) -> list[str]:
        return random.choices(choices, cum_weights=zipf[: len(choices)], k=k)

    shops: dict[str, list[tuple[int, str]]] = {"north": [], "south": []}
    line: list[str] = []
    for product in range(count):
        if not line or random.random() > 0.25:
            line = [*common(brands), *common(words, random.randint(2, 4)), *common(kinds)]
        code = f"{''.join(random.choices(ascii_uppercase, k=2))}-{random.randrange(100, 99_999)}"
        parts = [*line, code, random.choice(_SIZES), random.choice(_COLOURS)]
        for listed in shops.values():
            if random.random() < _SOLD:
                listed.append((product, _title(random, parts)))

    folder.mkdir(parents=True, exist_ok=True)
    product_of = {}
    for shop, listed in shops.items():
        random.shuffle(listed)
        with (folder / f"{shop}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ((number, title) for number, (_, title) in enumerate(listed))
            csv.writer(file).writerows([("id", "title"), *rows])
        product_of |= {RecordRef(shop, str(n)): product for n, (product, _) in enumerate(listed)}
    return product_of


def _vocabulary(random: Random, size: int) -> list[str]:
    return ["".join(random.choices(_SYLLABLES, k=random.randint(2, 4))) for _ in range(size)]


def _title(random: Random, parts: list[str]) -> str:
    """Writes a title as a shop would: it drops words, moves one, and adds its own."""
    kept = [parts[0], *(part for part in parts[1:] if random.random() > 0.1)]
    if random.random() < 0.4:
        kept.append(kept.pop(random.randrange(len(kept))))
    if random.random() < 0.3:
        kept.append(random.choice(_PUFFS))
    title = " ".join(kept)
    return title.replace("-", "") if random.random() < 0.5 else title
