"""Second parties: whose columns are whose, and that each party is matched among its own kind."""

import pyarrow as pa
import pytest
from msgspec.structs import replace

from benchmarks.evaluation.donors import generate_donors
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine import plan
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError
from mastering.engine.core.schema import Tag
from mastering.engine.pipeline import run
from mastering.engine.preparing.checking import checked_schema
from mastering.engine.settings.parties import Party, with_party, without_party
from tests.engine.made_up import inputs_of, records_of
from tests.engine.written import columns_of

OFFICERS = columns_of(
    "first_name|last_name|city|company|company_city|spouse_first_name|spouse_last_name",
    "Ann|Lee|Oslo|Acme Inc|Bergen|Tom|Lee",
)


def with_parties(schema, *texts):
    for text in texts:
        schema = with_party(schema, Party.parse(text, schema))
    return schema


def test_a_partys_columns_feed_the_attributes_that_they_would_in_a_source_of_their_own():
    before = records_of(a=OFFICERS, b={"vendor": ["Acme"], "town": ["Bergen"]}).schema
    schema = with_parties(before, "a:company", "a:spouse")
    assert checked_schema(schema, {"a": [*OFFICERS], "b": ["vendor", "town"]}) == schema
    assert {
        x.name: (x.kind, dict(zip(x.columns, x.feeds, strict=True))) for x in schema.parties
    } == {
        "a: company": ("organisation", {"company": "vendor", "company_city": "city"}),
        "a: spouse": (
            "person",
            {"spouse_first_name": "first_name", "spouse_last_name": "last_name"},
        ),
    }
    assert [schema.tag_of(name) for name in [*OFFICERS][3:]] == [Tag.TEXT, *[Tag.IGNORE] * 3]
    assert without_party(schema, "a: spouse").tag_of("spouse_last_name") is Tag.SURNAME


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("employer", "as in donors:employer"),
        ("b:company", 'no source "b"'),
        ("a:employer", "at least one column"),
        ("a:employer=firm", 'no column "firm"'),
        ("a:em/ployer=company", "letters, digits and spaces"),
    ],
)
def test_a_party_that_cannot_be_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        checked_schema(with_parties(records_of(a=OFFICERS).schema, text), {"a": [*OFFICERS]})


@pytest.mark.parametrize("most_by_neighbours", [10_000, 0], ids=["small", "as if large"])
def test_employers_are_linked_to_winners_while_the_donors_are_matched(
    monkeypatch, most_by_neighbours
):
    monkeypatch.setattr(plan, "MANY_RECORDS", most_by_neighbours)
    made = generate_donors(300, seed=100)
    tables, settings = inputs_of({"donors": made.donors, "winners": made.winners})
    schema = with_parties(settings.schema, "donors:employer")
    result = run(tables, replace(settings, schema=schema), Decisions({}))
    truths = {
        "donors": {key: each.entity for key, each in made.truth.items()},
        "donors: employer": {key: each.employer for key, each in made.truth.items()},
        "winners": made.entity_of_winner,
    }
    rows = pa.concat_tables(result.clusters()).to_pylist()
    for sources in (["donors"], ["donors: employer", "winners"]):
        own = [each for each in rows if each["source"] in sources]
        truth = [truths[each["source"]][each["id"]] for each in own]
        found = pairwise_accuracy([each["entity_id"] for each in own], truth)
        assert found.precision > 0.95
        assert found.recall > 0.85
    listed = pa.concat_tables(result.merge_list())
    assert {*listed["keep_source"].to_pylist(), *listed["drop_source"].to_pylist()} <= tables.keys()
