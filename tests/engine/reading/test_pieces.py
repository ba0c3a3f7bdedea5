"""A file that is read in pieces gives the rows, lines and notes that it gives whole."""

import gzip
import json
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits
from mastering.engine.reading.files import read_pieces, read_table
from mastering.engine.reading.findings import Findings
from mastering.engine.reading.options import ReadOptions

CELLS = ["Ann", "Köln", "", '"two\nlines"', '"a, b"', '"say ""hi"""', '"\n\n"']
FAULTS = ['5" disk', '"never closed', "one,more"]


def read_both_ways(path, size):
    whole, pieces = Findings(ReadOptions()), Findings(ReadOptions())
    table, parts = read_table(path, whole), list(read_pieces(path, pieces, size))
    assert len(parts) > 2
    values = pa.concat_tables([x.values for x in parts], promote_options="default")
    assert values.to_pylist() == table.values.to_pylist()
    assert [line for part in parts for line in part.lines] == table.lines.tolist()
    assert (pieces.ragged, sorted(pieces.notes)) == (whole.ragged, sorted(whole.notes))


@pytest.mark.parametrize("seed", range(40))
def test_delimited_text_may_be_cut_anywhere(tmp_path, seed):
    random = Random(seed)
    cells = CELLS * 10 + FAULTS * (seed % 2)
    rows = [",".join(random.choices(cells, k=3)) for _ in range(150)]
    text = "\n".join(["Our customers", "", "name,city,note", *["Bo,Rome,none"] * 12, *rows])
    content = text.replace("\n", random.choice(["\n", "\r\n"])).encode(
        random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    )
    (path := tmp_path / "a.csv").write_bytes(gzip.compress(content) if seed % 5 == 0 else content)
    read_both_ways(path, random.randrange(200, 600))


def test_json_lines_may_bring_new_keys_late(tmp_path):
    rows = [{"name": f"n{n}"} | ({"city": "Oslo"} if n > 70 else {}) for n in range(100)]
    (path := tmp_path / "a.jsonl").write_text("\n".join([*map(json.dumps, rows), "junk"]))
    read_both_ways(path, 300)


def test_parquet(tmp_path):
    pq.write_table(pa.table({"n": range(9_000)}), path := tmp_path / "a.parquet")
    read_both_ways(path, 100)


def test_a_file_past_the_limit_of_size_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.SAMPLE_BYTES + 1)
    (path := tmp_path / "a.csv").write_text("name,city\n" + "Ann,Oslo\n" * 200_000)
    assert (
        sum(len(x.values) for x in read_pieces(path, Findings(ReadOptions()), 500_000)) == 200_000
    )


@pytest.mark.parametrize(
    ("late", "message"),
    [(b"K\xf6ln", "after line .* Name its encoding"), (b"\0", "Line 200,002 has a NUL")],
)
def test_a_late_fault_is_named(tmp_path, late, message):
    (path := tmp_path / "a.csv").write_bytes(b"name,city\n" + b"Ann,Oslo\n" * 200_000 + late)
    with pytest.raises(InputError, match=message):
        list(read_pieces(path, Findings(ReadOptions()), 500_000))
