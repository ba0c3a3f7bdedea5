import pytest

from benchmarks.evaluation.contacts import generate_contacts
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.records import RecordRef
from mastering.engine.pipeline import run
from tests.engine.made_up import inputs_of


@pytest.fixture(scope="module")
def contacts():
    return generate_contacts(1_500, seed=7)


def test_a_seed_gives_the_same_contacts_of_whom_one_in_eight_repeats(contacts):
    assert contacts.sources == generate_contacts(1_500, seed=7).sources
    people = contacts.person_of.values()
    assert 1 - len(set(people)) / len(people) == pytest.approx(1 / 8, abs=0.025)


def test_colleagues_and_compatriots_are_told_from_duplicates_with_no_settings(contacts):
    (clusters,) = run(*inputs_of(contacts.sources), Decisions({})).clusters()
    refs = map(RecordRef, clusters["source"].to_pylist(), clusters["id"].to_pylist())
    truth = [contacts.person_of[ref] for ref in refs]
    found = pairwise_accuracy(clusters["entity_id"].to_pylist(), truth)
    assert min(found.precision, found.recall) > 0.9
