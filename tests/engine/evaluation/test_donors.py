from collections import Counter

from benchmarks.evaluation.donors import generate_donors


def test_the_donors_totals_are_their_gifts_and_the_options_change_only_columns():
    made = generate_donors(100, seed=1)
    given = Counter()
    for gift in made.gifts.to_pylist():
        given[gift["donor_id"]] += made.cents_of_gift[gift["gift_id"]]
    assert all(given[key] == donor.cents for key, donor in made.truth.items())
    assert len(given.keys() - made.truth.keys()) == 1
    assert {each.kind for each in made.truth.values()} == {"person", "couple", "organisation"}
    assert {each.employer for each in made.truth.values()} & {*made.entity_of_winner.values()}

    other = generate_donors(100, seed=1, one_name_column=True, type_column=True)
    assert other.truth == made.truth
    assert other.donors.column_names[:4] == ["id", "type", "name", "employer"]
