import random

import numpy as np
import pytest
from msgspec.structs import replace

from mastering.engine import pipeline
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.people_keys import people_keys
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.records import Records
from mastering.engine.matching import Data, match_by_learning
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.differences import rows_with
from mastering.engine.refreshing import Carried, carry_pairs, match_again
from mastering.engine.settings import Matching
from tests.engine.made_up import data_of


@pytest.mark.parametrize(("seed", "group_identical"), [(0, False), (1, True), (2, True)])
def test_carried_pairs_are_those_of_a_full_run(customers, seed, group_identical):
    chance, sources = random.Random(seed), {x: t.to_pydict() for x, t in customers.sources.items()}
    for name, cells in sources["crm"].items():
        cells += [f"copy{n}" for n in range(20)] if name == "id" else cells[:10] * 2
    everyone = data_of(**sources)
    schema, crm = everyone.originals.schema, everyone.tables()["crm"]
    gone, late = (crm.ids.take(chance.sample(range(len(crm)), 12)) for _ in range(2))
    old = Records.union(schema, {**everyone.tables(), "crm": rows_with(crm, late, invert=True)})
    new = old.patched("crm", gone, rows_with(rows_with(crm, late), gone, invert=True))
    whole = Records.union(schema, {**everyone.tables(), "crm": rows_with(crm, gone, invert=True)})
    assert (new.ids, new.values) == (whole.ids, whole.values)

    before, after = (Data(each, prepare(each).records, dict) for each in (old, new))
    model = replace(BlockingModel(tuple(people_keys(schema))), group_identical=group_identical)
    index = RecordIndex(before.prepared)
    generated = pipeline.find_pairs(index, model)
    candidates = pipeline.weigh_pairs(index, generated, 0)
    carried = Carried(before.prepared, after.prepared)
    found, refreshed = carry_pairs(carried, generated, candidates, model)
    expected = pipeline.find_pairs(RecordIndex(after.prepared), model)
    assert np.array_equal(found.pairs.keys, expected.pairs.keys)
    assert np.array_equal(found.clauses, expected.clauses)

    nothing = Decisions({})
    earlier = match_by_learning(before, candidates, Matching(), nothing, 0)
    scored, learnt = (earlier.pairs, earlier.scores), earlier.learnt.model
    again = match_again(after, refreshed, carried, scored, learnt, Matching(), nothing, 0)
    full = match_by_learning(after, refreshed, Matching(), nothing, 0)
    agreeing = again.pairs.share(again.clustering.cluster_of) == again.pairs.share(
        full.clustering.cluster_of
    )
    assert agreeing.mean() > 0.99
