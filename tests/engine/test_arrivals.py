import pytest

from mastering.engine import pipeline
from mastering.engine.arrivals import Arrivals, Known, Learnt
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.comparing import census, index
from mastering.engine.core.decisions import Decisions
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.preparing.prepare import prepare
from mastering.engine.settings import Matching
from tests.engine.made_up import data_of


def test_the_directory_gives_the_matches_that_all_the_records_would(monkeypatch):
    monkeypatch.setattr(census, "MANY_RECORDS", 100)
    sources = generate_customers(400, seed=2).sources
    arriving, sources["shop"] = sources["shop"][:25].drop_columns("id"), sources["shop"][25:]
    data = data_of(**{name: table.to_pydict() for name, table in sources.items()})
    blocking = BlockingModel(tuple(people_keys(data.prepared.schema)))
    candidates = pipeline.find_candidates(index.RecordIndex(data.prepared), blocking, 0)
    run = pipeline.resolve(candidates, Decisions({}), 0)
    learnt = Learnt(blocking, candidates.baseline, run.model, run.model.threshold)
    quick, whole = (
        Known(data.originals, run.clustering.cluster_of, x, learnt, lambda: prepare(data.originals))
        for x in (Matching(), Matching(rules=("email AND phone AND address AND birth_date",)))
    )
    assert (quick.directory is None, whole.directory is None) == (False, True)

    matched = 0
    for row in range(len(arriving)):
        found, expected = (Arrivals(x, arriving[row : row + 1]).matches() for x in (quick, whole))
        scores = {each.entity: each.score for each in expected}
        assert {x.entity: x.score for x in found} == pytest.approx(scores, abs=0.05)
        matched += bool(found)
    assert 10 < matched < len(arriving)
