"""The pairs to review are the same in parts as in memory."""

from random import Random

import numpy as np
import pyarrow as pa

from mastering.engine import review
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import gather
from mastering.engine.spread.review import review_tables
from mastering.engine.spread.spread_records import Some, SpreadRecords
from tests.engine.made_up import records_of


def test_the_command_writes_the_same_file(
    town_folder, written, small_parts, as_if_large, monkeypatch
):
    monkeypatch.setattr(review, "LOWEST_REVIEW_SCORE", 0)
    arguments = "--id-column id --decisions decisions.json --duplicate-free crm --threshold 0.9"
    tables, said = written(town_folder, f"{arguments} --no-golden")
    assert len(tables["review.csv"]) > 20
    assert written(town_folder, f"{arguments} --no-golden --memory-limit 1GB") == (tables, said)


def test_a_far_record_with_two_separation_keys_counts(workers):
    random, size = Random(0), 600
    records = records_of(a={"site": ["x"] * size}, tags={"site": Tag.SEPARATION_KEY})
    owners = np.array(sorted(random.choices(range(size), k=400)))
    sites = pa.array([str(random.randrange(120)) for _ in owners])
    records.values["site"] = gather(owners, sites, size)
    # As in a run, the records of a cluster have one class of keys between them.
    has_site = np.isin(np.arange(size), owners)
    first_of = np.maximum.accumulate(np.where(has_site, np.arange(size), 0))
    left = np.array(random.sample(range(size // 2), 200))
    pairs = Pairs.of(left, left + size // 2)
    scored = Scored(pairs, np.array([random.choice([0.1, 0.3, 0.6]) for _ in left]))
    nothing = Decisions({})
    whole = review.pairs_to_review(records, scored, first_of, nothing.among(records), 0.7)
    assert 10 < len(whole.keys) < (scored.scores > 0.2).sum()

    homes = np.array_split(np.arange(size), 4)
    spread = SpreadRecords.of(workers, workers.spread(Some(x, records.take(x)) for x in homes))
    pieces = workers.spread(scored.take(np.arange(n, len(pairs), 7)) for n in range(7))
    firsts = workers.spread(first_of[x] for x in homes)
    tables = review_tables(spread, pieces, firsts, nothing, 0.7).collect()
    assert pa.concat_tables(tables) == whole.table(records)
