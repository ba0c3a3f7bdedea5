"""The published figures rest on these scripts reshaping and scoring sets rightly."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.evaluation.calibration import Calibration
from benchmarks.evaluation.pair_counts import PairCounts


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return import_module


@pytest.fixture
def known(script):
    """A thousand entities have three records each, and two more share one row word for word."""
    entities = [*range(1_000), 1_000, 1_001]
    sources = {
        source: pa.table(
            {
                "id": [f"{n:04}" for n in entities],
                "name": [f"{source} {min(n, 1_000)}" for n in entities],
                "city": pa.nulls(len(entities), pa.string()),
            }
        )
        for source in "abc"
    }
    return script("known").Known(sources, np.tile(entities, 3), ["a"])


@pytest.mark.parametrize(
    ("shape", "records", "pairs"),
    [("few", 1_050, 50), ("none", 1_000, 0), ("300", 300, 39), ("25", 25, 5)],
)
def test_a_thinned_set_has_its_share_of_duplicates(script, known, shape, records, pairs):
    thinned = script("shapes").shaped(known, shape, 0)
    ids = [int(key) for table in thinned.sources.values() for key in table["id"].to_pylist()]
    assert ids == thinned.entity_of.tolist()
    assert (len(ids), len(ids) - len(set(ids))) == (records, pairs)
    assert max(ids) < 1_000
    assert not thinned.duplicate_free


def test_clutter_adds_columns_and_changes_nothing_else(script, known):
    shaped = script("shapes").shaped
    for plain, shape in [("whole", "cluttered"), ("few", "few-cluttered")]:
        before, after = shaped(known, plain, 3), shaped(known, shape, 3)
        assert after.sources["a"].num_columns == 10
        assert after.sources["a"].select(range(3)) == before.sources["a"]
        assert after.duplicate_free == before.duplicate_free


def test_written_sources_are_read_back_with_their_truth(script, known, tmp_path):
    rows = [(source, f"{n:04}", f"e{n}") for n in range(1_002) for source in "cab"]
    truth = pa.table([*zip(*rows, strict=True)], names=["source", "id", "entity"])
    read = type(known).read(known.write(tmp_path), truth)
    assert read.sources == known.sources
    assert read.entity_of.tolist() == known.entity_of.tolist()
    with pytest.raises(SystemExit, match="1 records of c have no entity"):
        type(known).read(known.write(tmp_path), truth[1:])


@pytest.mark.parametrize(
    ("shape", "false_pairs", "named"),
    [
        pytest.param("few", (40, 40, 20), [], id="errors halved"),
        pytest.param("few", (40, 41, 21), ["25", "100"], id="worse and then not halved"),
        pytest.param("few", (3, 3, 3), [], id="good enough already"),
        pytest.param("none", (2, 3, 2), ["25", "100"], id="no duplicates and more false pairs"),
        pytest.param("none", (0, 0, 0), [], id="no duplicates and no false pairs"),
    ],
)
def test_labels_that_fall_short_are_named(script, shape, false_pairs, named):
    tables, real = script("accuracy_tables"), 0 if shape == "none" else 100
    curve = {
        stop: tables.Outcome(
            PairCounts(1_000, real, real + false, real), Calibration(0, np.zeros(10)), 0
        )
        for stop, false in zip((0, 25, 100), false_pairs, strict=True)
    }
    assert [cells[0].split()[0] for cells in tables.shortfalls(shape, curve)] == named
