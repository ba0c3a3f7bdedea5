"""A few people whose records come, change and go, and a plain account of what a project holds."""

from dataclasses import dataclass, field
from itertools import count

SOURCES = ("crm", "shop")
COLUMNS = ("id", "name", "email", "city", "note")
_NAMES = (
    *("Ann Abara", "Bob Brandt", "Cyra Cole", "Dev Dumas"),
    *("Eli Engel", "Fay Fujii", "Gus Gomez", "Hal Hruby"),
)
_CITIES = ("Oslo", "Rome", "Bern", "Lyon", "")
_RECORDS_A_PERSON = 2


@dataclass
class Town:
    rows: dict = field(default_factory=dict)
    """What the project should hold, by source and id."""
    telltales: dict = field(default_factory=dict)
    """For each record, the words that no other has ever had."""
    erased: set = field(default_factory=set)
    retired: set = field(default_factory=set)
    """Gone for good: whether an erasure took them too is left open."""
    _numbers: count = field(default_factory=count)

    def word(self):
        return f"zq{next(self._numbers):03}qz"

    def keys(self, source):
        return sorted(key for own, key in self.rows if own == source)

    def row(self, rng, source, key):
        """Mostly like the person's other rows, and at times like someone else's."""
        person = int(key[2])
        name, other = _NAMES[person], rng.choice(_NAMES)
        email = rng.choice([name] * 5 + [other]).replace(" ", ".").lower() + "@example.org"
        note = self.word()
        self.telltales.setdefault((source, key), {key}).add(note)
        return {
            "id": key,
            "name": rng.choice([name, name, name.upper(), name[:-1]]),
            "email": rng.choice([email, email, email, ""]),
            "city": rng.choice([_CITIES[person % 4]] * 3 + [*_CITIES]),
            "note": note,
        }

    def newcomers(self, rng, source, share):
        """They include erased records, which must be kept out."""
        keys = (
            f"k{source[0]}{person}{n}qk"
            for person in range(len(_NAMES))
            for n in range(_RECORDS_A_PERSON)
        )
        absent = [x for x in keys if (source, x) not in {*self.rows, *self.retired}]
        return [self.row(rng, source, key) for key in absent if rng.random() < share]

    def store(self, source, rows):
        for row in rows:
            if (record := (source, row["id"])) not in self.erased:
                self.rows[record] = self.rows.get(record, dict.fromkeys(COLUMNS, "")) | row

    def drop(self, source, keep=()):
        self.rows = {x: row for x, row in self.rows.items() if x[0] != source or x[1] in keep}
