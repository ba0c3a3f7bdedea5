"""Makes the typing mistakes in invented files."""

from random import Random


def mistyped(random: Random, text: str, rate: float) -> str:
    """At this rate, swaps two neighbouring characters, or drops or doubles a letter of a word."""
    if len(text) < 4 or random.random() >= rate:
        return text
    at = random.randrange(1, len(text) - 1)
    one, other = text[at], text[at + 1]
    typos = [other + one] if text.isdigit() else [other + one, other, one + one + other]
    return text[:at] + random.choice(typos) + text[at + 2 :]
