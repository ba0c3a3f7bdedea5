"""Invents reference lists, and other names for their rows, in many shapes.

Each seed draws a world: how its names are built, how many are siblings of another, how a name
varies when it is written again, and how many of the file's rows are not in the list.
"""

from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import NamedTuple

_ONSETS = [*"bcdfghjklmnprstvwz", "br", "ch", "cl", "dr", "gr", "pl", "sh", "st", "th", "", ""]
_VOWELS = [*"aaeeiioou", "ai", "ea", "ia", "ou", "y"]
_CODAS = [*"nrlstm", "nd", "rt", "ck", "ng", "x", *[""] * 12]
_GENERIC = ("kind", "joining", "descriptor")
_NUMBERS = ("year", "number", "roman")
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
_CARELESS = 0.1


class Word(NamedTuple):
    text: str
    slot: str


class Name(NamedTuple):
    words: tuple[Word, ...]
    qualifier: tuple[Word, ...] = ()


@dataclass(frozen=True)
class NameList:
    reference: list[str]
    rows: list[str]
    truth: list[int]
    """Each row has its place in the list, or -1."""


def generate_name_list(seed: int, rows: int = 200, size: int | None = None) -> NameList:
    random = Random(seed)
    size = size or round(10 ** random.triangular(0.7, 4, 3.6))
    world = _World(random, size)
    unlisted_share = random.choice([0, 0.1, 0.3, 0.5, 0.7])
    names = world.names(size + size // 3 + 20)
    random.shuffle(names)
    truth = [
        random.randrange(size, len(names))
        if random.random() < unlisted_share
        else random.randrange(size)
        for _ in range(rows)
    ]
    reference = [world.written(each) for each in names[:size]]
    place_of = {_letters(name): place for place, name in enumerate(reference)}

    def written_again(place: int) -> str:
        """Writes a name again. A writer seldom picks the very name of another row."""
        while True:
            text = world.varied(names[place])
            if place_of.get(_letters(text), place) == place or random.random() < _CARELESS:
                return text

    return NameList(reference, [*map(written_again, truth)], [x if x < size else -1 for x in truth])


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.upper()))


class _Pool:
    """Holds words that are drawn by Zipf's law."""

    def __init__(self, words: list[str], exponent: float, random: Random) -> None:
        self.words, self._random = words, random
        self._weights = list(accumulate(rank**-exponent for rank in range(1, len(words) + 1)))

    def draw(self) -> str:
        return self._random.choices(self.words, cum_weights=self._weights)[0]


class _World:
    def __init__(self, random: Random, size: int) -> None:
        self._random = random

        def coined(count: float, exponent: float) -> _Pool:
            return _Pool([self._coin() for _ in range(int(count) + 2)], exponent, random)

        self._endings = [self._syllable() + self._syllable() for _ in range(random.randint(5, 60))]
        self._ending_share = random.choice([0, 0.1, 0.3, 0.6])
        self._pools = {
            "kind": coined(random.uniform(2, 25), random.uniform(1, 2)),
            "descriptor": coined(random.uniform(20, 300), 1),
            "place": coined(size * random.uniform(0.05, 0.5), 0.7),
            "joining": _Pool(["of", "the", "and", "de", "for"], 1.5, random),
            "year": _Pool([str(2015 - n) for n in range(random.randint(10, 90))], 0.3, random),
            "number": _Pool(
                [str(n) for n in range(1, random.choice([10, 100, 3000]))], 0.5, random
            ),
            "roman": _Pool(_ROMAN, 1, random),
            "sponsor": coined(30, 1.2),
        }
        self._of_products = self._chance(0.12)
        self._templates = [self._template() for _ in range(random.randint(1, 6))]
        self._siblings = random.choice([0.02, 0.05, 0.1, 0.2, 0.4, 0.7])
        self._phrases = [
            tuple(self._word(random.choice(_GENERIC)) for _ in range(random.randint(1, 3)))
            for _ in range(random.randint(2, 10))
        ]
        self._phrased = random.choice([0.05, 0.2, 0.5])
        self._qualified = random.choice([0, 0.03, 0.1, 0.3])
        self._more_changes = random.uniform(0.1, 0.45)
        usual = {
            self._unchanged: 4,
            self._misspelt: 1.2,
            self._shortened: 2,
            self._lengthened: 2,
            self._reworded: 2,
            self._rephrased: 2,
            self._renamed_in_part: 0.7,
            self._reordered: 0.7,
            self._abbreviated: 0.4,
            self._as_acronym: 0.4,
            self._requalified: 2,
            self._respaced: 0.5,
            self._renamed: 1.5,
        }
        if self._of_products:
            usual |= {self._redescribed: 25}
        self._changes = {x: random.gammavariate(1, weight) for x, weight in usual.items()}

    def names(self, count: int) -> list[Name]:
        names: list[Name] = []
        seen = set()
        while len(names) < count:
            is_sibling = names and self._chance(self._siblings)
            name = self._sibling(self._random.choice(names)) if is_sibling else self._new()
            if (self._text(name.words), ()) in seen and not name.qualifier:
                name = name._replace(qualifier=self._qualifier())
            if (key := (self._text(name.words), name.qualifier)) not in seen:
                seen.add(key)
                names.append(name)
        return names

    def written(self, name: Name) -> str:
        if not name.qualifier:
            return self._text(name.words)
        layout = self._random.choice(["{} ({})", "{} ({})", "{}, {}"])
        return layout.format(self._text(name.words), self._text(name.qualifier))

    def varied(self, name: Name) -> str:
        while True:
            (change,) = self._random.choices([*self._changes], [*self._changes.values()])
            name = change(name)
            if not self._chance(self._more_changes):
                return self.written(name).lower() if self._chance(0.3) else self.written(name)

    # How names are built.

    def _template(self) -> list[str]:
        if self._of_products:
            return ["sponsor", *["descriptor"] * self._random.randint(2, 5), "kind", "code"]
        slots = {"own": 5, "place": 4, "descriptor": 3, "year": 0.6, "number": 0.5, "roman": 0.3}
        count = self._random.choice([1, 1, 2, 2, 2, 3, 3, 4])
        template = self._random.choices([*slots], [*slots.values()], k=count)
        if not {"own", "place"} & {*template}:
            template.append(self._random.choice(["own", "place"]))
        for slot, chance in (("kind", 0.7), ("kind", 0.25), ("joining", 0.2)):
            if self._chance(chance):
                template.insert(self._random.choice([0, len(template), len(template)]), slot)
        return template

    def _new(self) -> Name:
        words = tuple(map(self._word, self._random.choice(self._templates)))
        if not self._of_products and self._chance(self._phrased):
            words += self._random.choice(self._phrases)
        return Name(words, self._qualifier() if self._chance(self._qualified) else ())

    def _sibling(self, name: Name) -> Name:
        """Invents another thing whose name is much the same."""
        roll, at = self._random.random(), self._place(name, numbers=6, generic=0.5)
        if self._of_products:
            line = name.words[-1].text[: -self._random.randint(1, 3)]
            name = self._with(name, -1, Word(line + str(self._random.randrange(1000)), "code"))
            return (
                self._with(name, at, self._word("descriptor")) if at < len(name.words) - 1 else name
            )
        word = name.words[at]
        if roll < 0.01:
            return self._with(name, at, Word(word.text.upper(), word.slot))
        if roll < 0.6:
            return self._with(name, at, self._word(word.slot))
        if roll < 0.67 and word.slot == "own":
            return self._with(
                name, at, Word(word.text[: len(word.text) // 2 + 1] + self._syllable(), "own")
            )
        if roll < 0.8:
            return name._replace(qualifier=self._qualifier())
        slot = self._random.choice(["descriptor", "own", "own", "place", "number", "roman"])
        return self._with(name, at, word, self._word(slot))

    def _qualifier(self) -> tuple[Word, ...]:
        slots = [
            ["place"],
            ["place"],
            ["place", "place"],
            ["kind"],
            ["descriptor", "kind"],
            ["year"],
        ]
        return tuple(map(self._word, self._random.choice(slots)))

    # How a name varies.

    def _unchanged(self, name: Name) -> Name:
        return name

    def _misspelt(self, name: Name) -> Name:
        at = self._place(name, numbers=0.01)
        text, slot = name.words[at]
        cut, letter = self._random.randrange(len(text)), self._random.choice("aeiouyhkcsnl")
        start, end = text[:cut], text[cut + 1 :]
        forms = [
            start + end or text,
            start + letter + end,
            start + text[cut] + letter + end,
            start + end[:1] + text[cut] + end[1:],
            text + "s",
            text[:-1] + self._syllable(),
        ]
        return self._with(name, at, Word(self._random.choice(forms), slot))

    def _shortened(self, name: Name) -> Name:
        at = self._place(name, generic=5, numbers=0.2)
        return self._with(name, at) if len(name.words) > 1 else name

    def _lengthened(self, name: Name) -> Name:
        slots = {"kind": 4, "descriptor": 2, "sponsor": 1.5, "own": 1, "place": 1, "joining": 1}
        count = self._random.choice([1, 1, 1, 2, 2, 3])
        more = map(self._word, self._random.choices([*slots], [*slots.values()], k=count))
        at = self._random.choice([0, len(name.words), self._random.randint(0, len(name.words))])
        return name._replace(words=(*name.words[:at], *more, *name.words[at:]))

    def _reworded(self, name: Name) -> Name:
        at = self._place(name, generic=1000, numbers=0.01)
        if name.words[at].slot not in _GENERIC:
            return self._lengthened(name)
        slots = self._random.choice([["kind"], ["kind"], ["descriptor"], ["descriptor", "kind"]])
        return self._with(name, at, *map(self._word, slots))

    def _rephrased(self, name: Name) -> Name:
        """Swaps the common words at a name's end for others, or for none."""
        words = name.words
        while len(words) > 1 and words[-1].slot in _GENERIC and self._chance(0.75):
            words = words[:-1]
        return name._replace(words=words + self._random.choice(self._phrases) * self._chance(0.6))

    def _redescribed(self, name: Name) -> Name:
        """Describes a product as another shop would: its brand, mostly its code, some words."""
        brand, *others = name.words
        words = [x for x in others if self._chance(0.85 if x.slot == "code" else 0.6)]
        words += [self._word("descriptor") for _ in range(self._random.randint(0, 4))]
        self._random.shuffle(words)
        return Name((brand, *words))

    def _renamed_in_part(self, name: Name) -> Name:
        slot = self._random.choice(["own", "own", "sponsor", "place"])
        return self._with(name, self._place(name, numbers=0.1), self._word(slot))

    def _reordered(self, name: Name) -> Name:
        at, joining = self._random.randrange(len(name.words)), [self._word("joining")]
        between = joining * self._chance(0.3)
        return name._replace(words=(*name.words[at:], *between, *name.words[:at]))

    def _abbreviated(self, name: Name) -> Name:
        at = self._place(name, generic=4, numbers=0.01)
        text, slot = name.words[at]
        forms = [text[0] + ".", text[:3], text[:4], text[0] + text[-1], text[0] + text[-2:]]
        return self._with(name, at, Word(self._random.choice(forms), slot))

    def _as_acronym(self, name: Name) -> Name:
        if len(name.words) < 3:
            return name
        start = self._random.randrange(len(name.words) - 1)
        stop = self._random.randint(start + 2, len(name.words))
        initials = Word("".join(each.text[0] for each in name.words[start:stop]).upper(), "own")
        return name._replace(words=(*name.words[:start], initials, *name.words[stop:]))

    def _requalified(self, name: Name) -> Name:
        if not name.qualifier:
            return name._replace(qualifier=self._qualifier())
        more = (*name.qualifier, self._word(self._random.choice(["place", "kind"])))
        forms = [Name(name.words), Name(name.words + name.qualifier), Name(name.words, more)]
        return self._random.choice([*forms, Name(name.words, self._qualifier())])

    def _respaced(self, name: Name) -> Name:
        at = self._random.randrange(len(name.words))
        text, slot = name.words[at]
        if at + 1 < len(name.words):
            joined = Word(text + name.words[at + 1].text.lower(), slot)
            return name._replace(words=(*name.words[:at], joined, *name.words[at + 2 :]))
        return self._with(name, at, Word(f"{text[:3]}-{text[3:]}", slot))

    def _renamed(self, name: Name) -> Name:
        return self._new()

    # Parts.

    def _place(self, name: Name, generic: float = 1, numbers: float = 1) -> int:
        weights = [
            generic if each.slot in _GENERIC else numbers if each.slot in _NUMBERS else 1
            for each in name.words
        ]
        return self._random.choices(range(len(weights)), weights)[0]

    def _with(self, name: Name, at: int, *words: Word) -> Name:
        return name._replace(words=(*name.words[:at], *words, *name.words[at:][1:]))

    def _word(self, slot: str) -> Word:
        if slot == "code":
            letters = self._coin()[: self._random.randint(2, 4)].upper()
            return Word(f"{letters}{self._random.randrange(100, 10_000)}", slot)
        return Word(self._coin() if slot == "own" else self._pools[slot].draw(), slot)

    def _coin(self) -> str:
        """Coins a word. Many of one field end alike, as the names of towns and of drugs do."""
        if self._chance(self._ending_share):
            return (self._syllable() + self._random.choice(self._endings)).title()
        count = self._random.choice([2, 2, 2, 3, 3])
        return "".join(self._syllable() for _ in range(count)).title()

    def _syllable(self) -> str:
        return "".join(map(self._random.choice, (_ONSETS, _VOWELS, _CODAS)))

    def _text(self, words: tuple[Word, ...]) -> str:
        return " ".join(each.text for each in words)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
