import numpy as np
import pyarrow as pa
import pytest

from benchmarks.evaluation import steps
from mastering.engine import plan
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.comparing import index
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import gather
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.incremental.arrivals import Arrivals, Known
from mastering.engine.learning.model import Model
from mastering.engine.learning.trained import TrainedModel
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.prepare import prepare
from mastering.engine.settings import Matching, Method
from tests.engine.made_up import data_of

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "matching",
    [
        Matching(),
        Matching(rules=("clean(phone) AND last_name",)),
        Matching(Method.RULES, rules=("email OR clean(phone)", "(address OR city) AND dob")),
    ],
    ids=["model", "model and rule", "rules"],
)
def test_the_directory_gives_the_matches_that_all_the_records_would(monkeypatch, matching):
    monkeypatch.setattr(plan, "MANY_RECORDS", 100)
    sources = generate_customers(400, seed=2).sources
    arriving, sources["shop"] = sources["shop"][:25].drop_columns("id"), sources["shop"][25:]
    data = data_of(**{name: table.to_pydict() for name, table in sources.items()})
    blocking = BlockingModel(tuple(people_keys(data.prepared.schema)))
    candidates = steps.find_candidates(index.RecordIndex(data.prepared), blocking, 0)
    run = steps.resolve(candidates, Decisions({}), 0)
    model = TrainedModel(data.prepared.schema, blocking, candidates.unsupervised, run.model)
    model = model if matching.method is Method.LEARNER else None
    entity_of, prepared = run.clustering.cluster_of, prepare(data.originals)
    quick, whole = (
        Known(data.originals, entity_of, matching, model, lambda: prepared) for _ in range(2)
    )
    vars(whole)["directory"] = None
    assert quick.directory

    matched = 0
    for row in range(len(arriving)):
        placing = Placing.by_name(data.originals.schema, arriving[row : row + 1])
        found, expected = (Arrivals(x, placing).matches() for x in (quick, whole))
        scores = {each.entity: each.score for each in expected}
        assert {x.entity: x.score for x in found} == pytest.approx(scores, abs=0.05)
        assert {x.entity: x.rule for x in found} == {x.entity: x.rule for x in expected}
        matched += bool(found)
    assert 10 < matched < len(arriving)

    emails = data.originals.values["email"].to_pylist()
    for row in [row for row in range(0, len(emails), 200) if emails[row]]:
        placing = Placing.by_name(data.originals.schema, pa.table({"email": emails[row][:1]}))
        for arrivals in (Arrivals(x, placing) for x in (quick, whole)):
            assert entity_of[row] in [each.entity for each in arrivals.matches()]


def test_arrivals_whose_dates_show_their_order_are_read_in_it():
    data = data_of(p={"name": ["Ann", "Bo"], "dob": ["1990-03-04", "1990-04-03"]})
    settings = Matching(Method.RULES, rules=("clean(dob)",))
    known = Known(data.originals, np.arange(2), settings, None, lambda: prepare(data.originals))
    arriving = pa.table({"dob": ["03/04/1990", "25/12/1990"]})
    (match,) = Arrivals(known, Placing.by_name(data.originals.schema, arriving)).matches()
    assert match.entity == 1


def test_a_foreign_key_finds_its_entity_through_the_directory():
    columns = {"name": ["Ann", "Bo", "Cy"], "account": ["k1", "k2", None]}
    data = data_of(tags={"account": Tag.FOREIGN_KEY}, p=columns)
    settings = Matching(Method.RULES, rules=("name",))
    known = Known(data.originals, np.arange(3), settings, None, lambda: prepare(data.originals))
    arriving = pa.table({"name": ["Robert", "Di"], "account": ["k2", "k9"]})
    (match,) = Arrivals(known, Placing.by_name(data.originals.schema, arriving)).matches()
    assert known.directory
    assert (match.arrival, match.entity, match.rule) == (0, 1, "the foreign key account")


def test_an_arrival_matches_nobody_by_a_bad_value():
    data = data_of(p={"name": ["Ann", "Bo"], "email": ["N/A", "bo@x.org"]})
    settings = Matching(Method.RULES, rules=("email",))
    known = Known(data.originals, np.arange(2), settings, None, lambda: prepare(data.originals))
    arriving = pa.table({"name": ["Cy", "Robert"], "email": ["N/A", "bo@x.org"]})
    (match,) = Arrivals(known, Placing.by_name(data.originals.schema, arriving)).matches()
    assert (match.arrival, match.entity) == (1, 1)


@pytest.mark.parametrize("method", [Method.LEARNER, Method.RULES])
def test_a_separation_key_of_any_record_of_an_entity_bars_an_arrival(monkeypatch, method):
    monkeypatch.setattr(plan, "MANY_RECORDS", 100)
    crm = generate_customers(300, seed=2).sources["crm"].to_pydict()
    row = next(n for n, email in enumerate(crm["email"]) if email and n > 1)
    # The record that matches has no site. Another of its entity has, and a third has two sites.
    sites = [None] * len(crm["id"])
    sites[0] = "north"
    data = data_of(crm=crm | {"site": sites}, tags={"site": Tag.SEPARATION_KEY})
    data.originals.values["site"] = gather(
        np.array([0, 1, 1]), pa.array(["north", "north", "polar"]), len(sites)
    )
    prepared, entity_of = prepare(data.originals), np.arange(len(sites))
    entity_of[0] = row
    blocking = BlockingModel(tuple(people_keys(data.prepared.schema)))
    unsupervised = steps.find_candidates(index.RecordIndex(prepared.records), blocking).unsupervised
    model, matching = (
        TrainedModel(data.prepared.schema, blocking, unsupervised, Model()),
        Matching(),
    )
    if method is Method.RULES:
        model, matching = None, Matching(method, rules=("email",))
    known = Known(data.originals, entity_of, matching, model, lambda: prepared)

    same = {name: [values[row]] * 4 for name, values in crm.items() if name != "id"}
    arriving = pa.table(same | {"site": ["north", "south", None, "polar"]})
    for at, is_matched in enumerate([True, False, True, True]):
        found = Arrivals(
            known, Placing.by_name(data.originals.schema, arriving[at : at + 1])
        ).matches()
        assert (row in [each.entity for each in found]) == is_matched


def test_an_arrival_does_not_match_an_entity_with_a_record_of_its_household():
    columns = {"name": ["Ann Lee", "A. Lee"], "family": [None, "H1"]}
    data = data_of(tags={"family": Tag.IGNORE}, p=columns)
    settings = Matching(Method.RULES, rules=("name",))
    known = Known(data.originals, np.zeros(2, int), settings, None, lambda: prepare(data.originals))
    arriving = pa.table({"name": ["Ann Lee"] * 3, "family": ["H1", "H2", None]})
    placing = Placing.by_name(data.originals.schema, arriving)
    assert [each.arrival for each in Arrivals(known, placing).matches()] == [0, 1, 2]
    assert [each.arrival for each in Arrivals(known, placing, "family").matches()] == [1, 2]
