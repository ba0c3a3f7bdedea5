from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from mastering.sources.table_files import TableWriter, rows_at, size_of


@pytest.mark.parametrize("name", ["table.parquet", "table.arrow"])
@pytest.mark.parametrize("seed", range(4))
def test_any_rows_come_back_however_the_table_was_cut(tmp_path, name, seed):
    random, path = np.random.default_rng(seed), tmp_path / name
    table = pa.table({"values": [[f"v{n % 17}"] * (n % 3) for n in range(100)]})
    cuts = [0, 0, *sorted(random.integers(101, size=6)), 100]
    with TableWriter(path, rows_a_group=7) as writer:
        for start, end in pairwise(cuts):
            writer.add(table[start:end])

    assert size_of(path) == 100
    for places in (random.integers(100, size=30), np.arange(100), np.empty(0, int)):
        assert rows_at(path, 7, ["values"], places).to_pylist() == table.take(places).to_pylist()
