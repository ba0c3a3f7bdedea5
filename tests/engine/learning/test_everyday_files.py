"""Files with few duplicates or none, and with groups whose members share much. No labels."""

from itertools import product
from random import Random

import numpy as np
import pytest

from benchmarks.evaluation import steps
from benchmarks.evaluation.pair_counts import PairCounts
from mastering.engine.core.decisions import Decisions
from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.evaluation.world import World
from tests.engine.made_up import candidates_of, index_of

pytestmark = pytest.mark.slow

NAMES = [*vocabulary.MEN, *vocabulary.WOMEN]
BIRTHDATES = ((1940, 2004), (1, 12), (1, 28))
TRADES = ["Freight Services", "Capital Partners", "Dental Practice", "Software"]
TOPICS = "soil rivers trade glass tides bells salt maps wool coins ferries orchards kilns lace tin"


def counts_of(rows):
    """Each row is its entity and its columns."""
    columns = {name: [row.get(name) for _, row in rows] for name in rows[0][1]}
    candidates = candidates_of(index_of(file=columns))
    matches = steps.resolve(candidates, Decisions({}), seed=0)
    truth = np.unique([str(entity) for entity, _ in rows], return_inverse=True)[1]
    return PairCounts.of(matches.clustering.cluster_of, truth)


def mistyped(text):
    return text[:2] + text[3] + text[2] + text[4:]


def with_repeats(rows, count, column):
    return [*rows, *((key, row | {column: mistyped(row[column])}) for key, row in rows[:count])]


def someone(random):
    given, surname = random.choice(NAMES), random.choice(vocabulary.SURNAMES)
    city, postal_code, area = random.choice(vocabulary.CITIES[:6])
    return {
        "first_name": given,
        "last_name": surname,
        "dob": "{}-{:02}-{:02}".format(*(random.randint(*x) for x in BIRTHDATES)),
        "address": f"{random.randint(1, 9000)} {random.choice(vocabulary.STREETS)} Road",
        "city": city,
        "zip": f"{postal_code}{random.randint(1, 20):02}",
        "phone": f"{area}555{random.randrange(10_000):04}",
    }


def another_name(random, person):
    return random.choice([x for x in NAMES if not set(x[:3]) & set(person["first_name"][:3])])


def twin(random, person):
    return [person | {"first_name": another_name(random, person)}]


def partner(random, person):
    return [person | {"first_name": another_name(random, person), "dob": someone(random)["dob"]}]


def son(random, person):
    year = int(person["dob"][:4]) - 27
    return [person | {"dob": f"{year}-{int(person['dob'][5:7]) % 12 + 1:02}-30"}]


def residents(random, person):
    names = zip(random.sample(NAMES, 11), random.sample(vocabulary.SURNAMES, 11), strict=True)
    return [person | {"first_name": given, "last_name": surname} for given, surname in names]


@pytest.mark.parametrize("repeats", [0, 8, 40])
@pytest.mark.parametrize("others", [twin, partner, son, residents])
def test_people_who_share_a_home_stay_apart_and_repeated_ones_meet(others, repeats):
    random = Random(0)
    people = [someone(random) for _ in range(160)]
    people += [each for person in people[-6:] for each in others(random, person)]

    counts = counts_of(with_repeats([*enumerate(people)], repeats, "address"))

    assert (counts.claimed, counts.right) == (repeats, repeats)


@pytest.mark.parametrize("repeats", [0, 10])
def test_colleagues_stay_apart(repeats):
    random, people = Random(1), []
    for firm in vocabulary.SURNAMES[110:135]:
        office = {x: y for x, y in someone(random).items() if x in ("address", "city", "phone")}
        for given in random.sample(NAMES, random.randint(1, 12)):
            surname = random.choice(vocabulary.SURNAMES)
            email = f"{given}.{surname}@{firm}.example".lower()
            names = {"first_name": given, "last_name": surname, "email": email}
            people.append(names | office | {"company": f"{firm} Ltd", "title": "Engineer"})

    counts = counts_of(with_repeats([*enumerate(people)], repeats, "address"))

    assert (counts.claimed, counts.right) == (repeats, repeats)


@pytest.mark.parametrize("repeats", [0, 40])
def test_the_chapters_of_a_book_stay_apart(repeats):
    random, chapters = Random(2), []
    for number, topic in enumerate(TOPICS.split()):
        book = {
            "book": f"A short history of {topic}",
            "authors": f"{random.choice(NAMES)} {random.choice(vocabulary.SURNAMES)}",
            "isbn": f"978{random.randrange(10**10):010}",
            "year": str(1990 + number),
        }
        for place in random.sample(vocabulary.STREETS, 10):
            chapters.append({"title": f"The {topic} of {place} and {random.choice(NAMES)}"} | book)
    random.shuffle(chapters)

    counts = counts_of(with_repeats([*enumerate(chapters)], repeats, "book"))

    assert (counts.claimed, counts.right) == (repeats, repeats)


def test_firms_that_share_only_a_trade_stay_apart():
    random = Random(3)
    firms = [f"{name} {random.choice(TRADES)}" for name in vocabulary.SURNAMES[:60]]
    again = [(key, {"company": f"{firm}, LLC"}) for key, firm in enumerate(firms[:8])]

    counts = counts_of([*((key, {"company": firm}) for key, firm in enumerate(firms)), *again])

    assert (counts.claimed, counts.right) == (8, 8)


def test_the_flats_of_a_building_stay_apart_however_they_are_written():
    random = Random(4)
    homes = [{x: someone(random)[x] for x in ("address", "city")} for _ in range(150)]
    flats = [
        home | {"address": f"{home['address']} Apt {flat}"}
        for home, flat in product(homes[:5], ["1A", "1B", "2A", "3C", "12", "21"])
    ]
    again = [
        (n, flats[n] | {"address": flats[n]["address"].replace("Apt ", "#")}) for n in (0, 9, 20)
    ]

    counts = counts_of([*enumerate(flats + homes[5:]), *again])

    assert (counts.claimed, counts.right) == (3, 3)


def test_the_branches_of_a_chain_stay_apart():
    random = Random(5)
    names = [f"{name} Bakery" for name in vocabulary.SURNAMES[:120]] + ["Corner Crust"] * 12
    shops = [
        {"name": name} | {x: y for x, y in someone(random).items() if x in ("address", "phone")}
        for name in names
    ]

    counts = counts_of(with_repeats([*enumerate(shops)], 6, "name"))

    assert (counts.claimed, counts.right) == (6, 6)


def test_a_file_of_25_rows_has_its_five_repeats_found():
    random = Random(6)

    counts = counts_of(with_repeats([(n, someone(random)) for n in range(20)], 5, "last_name"))

    assert (counts.claimed, counts.right) == (5, 5)


@pytest.mark.parametrize("dated", ["Created", "Joined", "Datum der Bestellung"])
def test_columns_that_identify_nothing_change_nothing(dated):
    random = Random(7)
    rows = with_repeats([(n, someone(random)) for n in range(200)], 6, "address")
    cluttered = [
        (key, row | {
            dated: f"2021-{random.randint(1, 12):02}-{random.randint(1, 28):02}",
            "Owner": random.choice(["Dana Reed", "Omar Fox"]),
            "Ticket id": str(random.randrange(10**8)),
            "Tier": random.choice("ABC"),
        })
        for key, row in rows
    ]  # fmt: skip

    assert counts_of(cluttered) == counts_of(rows) == (206, 6, 6, 6)


def test_someone_who_has_moved_is_known_by_name_birthdate_and_email():
    random = Random(8)
    people = [
        someone(random) | {"email": f"{random.randrange(10**9)}@a.example"} for _ in range(300)
    ]
    own = ("first_name", "last_name", "dob", "email")
    moved = someone(random) | {name: people[-1][name] for name in own}

    counts = counts_of([*with_repeats([*enumerate(people)], 30, "address"), (299, moved)])

    assert (counts.claimed, counts.right) == (31, 31)


@pytest.mark.parametrize("has_moved", [False, True])
def test_partners_who_share_an_email_stay_apart(has_moved):
    random = Random(10)
    people = [
        someone(random) | {"email": f"{random.randrange(10**9)}@a.example"} for _ in range(300)
    ]
    for person in people[-3:]:
        (other,) = partner(random, person)
        shared = {name: other[name] for name in ("first_name", "last_name", "email")}
        people.append((someone(random) if has_moved else other) | shared | {"dob": None})

    counts = counts_of(with_repeats([*enumerate(people)], 40, "address"))

    assert (counts.claimed, counts.right) == (40, 40)


@pytest.mark.parametrize("world", [0, 3])
def test_customers_with_no_duplicates_get_next_to_none(world):
    customers = generate_customers(3_000, world, World.drawn(world))
    rows = {
        person: {name: cell for name, cell in row.items() if name != "id"}
        for row in customers.sources["crm"].to_pylist()
        for person in [customers.person_of["crm", row["id"]]]
    }

    assert counts_of([*rows.items()]).false_per_thousand <= 3


@pytest.mark.parametrize(
    "columns",
    [
        {"name": ["Ada"]},
        {"name": [None, None]},
        {"name": ["Ada", "Zoltan"]},
        {"n": ["1.5", "70.5"]},
    ],
    ids=["one row", "no values", "two rows", "only numbers"],
)
def test_the_smallest_files_have_no_duplicates(columns):
    ((name, cells),) = columns.items()

    assert counts_of([(key, {name: cell}) for key, cell in enumerate(cells)]).claimed == 0


@pytest.mark.parametrize("rows", [2, 3, 40])
def test_a_file_of_one_record_over_and_over_is_one_entity(rows):
    counts = counts_of([(0, someone(Random(9)))] * rows)

    assert counts.right == counts.real
