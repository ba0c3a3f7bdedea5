import io
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading import limits


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


FIRST_NANOSECOND = "1970-01-01 00:00:00.000000001"
SPELLINGS = [
    (pa.string(), " 007 ", "007"),
    (pa.large_string(), "é", "é"),
    (pa.dictionary(pa.int8(), pa.string()), "x", "x"),
    (pa.uint64(), 2**64 - 1, "18446744073709551615"),
    (pa.float64(), 2262649.0, "2262649"),
    (pa.float64(), 1e21, "1000000000000000000000"),
    (pa.float64(), 1.5e-7, "0.00000015"),
    (pa.float64(), float("nan"), None),
    (pa.float32(), 0.1, "0.1"),
    (pa.decimal128(20, 10), Decimal("1E-10"), "0.0000000001"),
    (pa.bool_(), False, "false"),
    (pa.date32(), date(1980, 2, 3), "1980-02-03"),
    (pa.timestamp("ns"), datetime(1980, 2, 3), "1980-02-03"),
    (pa.timestamp("ns"), 1, FIRST_NANOSECOND),
    (pa.timestamp("ms", "UTC"), datetime(1980, 2, 3, 4, tzinfo=UTC), "1980-02-03 04:00:00Z"),
    (pa.time64("us"), time(4, 5), "04:05:00"),
    (pa.duration("s"), timedelta(minutes=90), "1:30:00"),
    (pa.binary(), b"text", "text"),
    (pa.binary(), b"\xff\x00", "ff00"),
    (pa.uuid(), uuid.UUID(int=1).bytes, "00000000-0000-0000-0000-000000000001"),
    (pa.list_(pa.string()), ["é", None], '["é",null]'),
    (pa.struct({"on": pa.date32()}), {"on": date(1980, 2, 3)}, '{"on":"1980-02-03"}'),
    (pa.map_(pa.string(), pa.int8()), [("a", 1)], '[["a",1]]'),
    (pa.list_(pa.timestamp("ns")), [1], f'["{FIRST_NANOSECOND}"]'),
    (pa.struct({"at": pa.list_(pa.time64("ns"))}), {"at": [1]}, '{"at":["00:00:00.000000001"]}'),
    (pa.map_(pa.string(), pa.timestamp("ns", "UTC")), [("a", 1)], f'[["a","{FIRST_NANOSECOND}Z"]]'),
    (pa.null(), None, None),
]


def test_every_type_becomes_text(read):
    columns = {f"v{n}": pa.array([x, None], kind) for n, (kind, x, _) in enumerate(SPELLINGS)}
    reading = read(parquet(id=[1, 2], **columns), id_column="id")
    assert reading.format == "parquet"
    assert [*reading.table.values.to_pydict().values()] == [[text, None] for *_, text in SPELLINGS]


REFUSED = {
    "cut short": (parquet(id=[1], v=["x"])[:-20], "damaged"),
    "a NUL": (parquet(id=[1, 2], v=["x", "\0"]), 'Row 2 has a NUL.*column "v"'),
    "a long value": (parquet(id=[1], v=["x" * 131_073]), "Row 1 has a value of more than"),
    "a repeated id": (parquet(id=[1, 1], v=["x", "y"]), "in 1 row: row 2"),
    "no rows": (parquet(id=[], v=[]), "no rows"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, id_column="id")


def test_a_small_file_that_expands_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 100_000)
    with pytest.raises(InputError, match="more than the limit"):
        read(parquet(v=["x" * 1000] * 1000))
