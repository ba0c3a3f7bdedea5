from collections import Counter, defaultdict
from dataclasses import replace
from hashlib import sha256
from itertools import combinations, islice
from random import Random

import pytest

from mastering.engine.evaluation import vocabulary
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.evaluation.gazetteer import LongLists
from mastering.engine.evaluation.people import Town
from mastering.engine.evaluation.world import Blanks, Country, Spread, World


def test_the_usual_world_gives_the_files_that_it_always_has(tmp_path):
    files = generate_customers(300, seed=0).write(tmp_path)
    digest = sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    assert digest.startswith("6a5316a76fc4c406")


def test_a_seed_always_draws_the_same_world_and_customers():
    one, other = (generate_customers(100, 1, World.drawn(4)) for _ in range(2))
    assert one == other
    assert World.drawn(4) != World.drawn(5)


@pytest.mark.parametrize(
    ("stock", "spread"),
    [
        pytest.param(vocabulary.MEN_IN_FULL, "given_names", id="men"),
        pytest.param(vocabulary.WOMEN_IN_FULL, "given_names", id="women"),
        pytest.param(vocabulary.SURNAMES_IN_FULL, "surnames", id="surnames"),
        pytest.param(vocabulary.STREETS_IN_FULL, "streets", id="streets"),
        pytest.param(vocabulary.TOWNS_IN_FULL, "towns", id="towns"),
    ],
)
def test_there_are_names_enough_for_any_world(stock, spread):
    most = max(getattr(World.drawn(seed).country, spread).size for seed in range(1_000))
    assert len(set(stock.first(most, Random(0)))) == most


def test_even_in_one_crowded_town_few_homes_share_a_phone_or_an_address():
    few = Spread(20, 1)
    lists = LongLists(Random(0), Country(Spread(1, 1), 10, 1, few, few, few))
    homes = [lists.home() for _ in range(20_000)]
    assert len({home.phone for home in homes}) > 0.995 * len(homes)
    assert len({(home.number, home.street, home.kind) for home in homes}) > 0.995 * len(homes)
    assert all(len(home.phone) == 10 and home.phone[1] == "9" for home in homes)


def test_a_world_has_twins_namesakes_and_changed_surnames():
    world = replace(World.drawn(0), twins=0.2, namesakes=0.2, changed_surnames=0.03)
    people = list(islice(Town(Random(0), world).people(), 5_000))
    households = defaultdict(list)
    for person in people:
        households[person.home].append(person)
    relatives = [pair for each in households.values() for pair in combinations(each, 2)]
    alike = Counter((a.given_name == b.given_name, a.born == b.born) for a, b in relatives)
    assert alike[False, True] > 10
    assert alike[True, False] > 10
    assert not alike[True, True]
    assert 100 < sum(person.former_surname is not None for person in people) < 200


def test_half_the_birthdates_can_be_blank():
    customers = generate_customers(1_000, 0, World(blanks=Blanks(birthdate=2.6)))
    dates = [each for table in customers.sources.values() for each in table.columns[-1].to_pylist()]
    unknown = sum(each is None or "1900" in each for each in dates)
    assert unknown / len(dates) == pytest.approx(0.5, abs=0.04)
