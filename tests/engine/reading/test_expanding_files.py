"""Small files that spell gigabytes are refused within a cap on memory and time."""

import gzip
import io
import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.reading.capped import decoded
from mastering.engine.reading.limits import Cap
from tests.engine.reading.packed import crashing, endless, formatted, with_rows, workbook, zipped

MIB = 2**20

# Its limits, which the decoder inherits, keep a failing test from taking the machine.
READER = """
import json, resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from mastering.engine.core.errors import InputError
from mastering.engine.reading.preview import preview_source
from mastering.engine.reading.sources import read_source

def peak():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024

path, refusal = Path(sys.argv[1]), ""
preview_source(path)
after_preview = peak()
try:
    read_source(path)
except InputError as error:
    refusal = str(error)
print(json.dumps([refusal, after_preview, peak()]))
"""


def cells(cell, rows):
    return "".join(f'<row r="{n}">{cell * 10}</row>' for n in range(1, rows + 1))


def shared_string():
    return with_rows(workbook(S={"A1": ["x" * 32_000]}), cells('<c t="s"><v>0</v></c>', 10_000))


def long_number_format():
    return with_rows(formatted(1, "0" * 60_000), cells('<c s="1"><v>1</v></c>', 10_000))


def repeated_ods_rows():
    cell = f'<table:table-cell office:value-type="string"><text:p>{"x" * 9000}</text:p>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-cell>'
    table = f'<table:table table:name="S">{row}</table:table-row></table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": table})


def parquet_dictionary(*, store_schema):
    column, file = pa.DictionaryArray.from_arrays([0] * 40_000, ["x" * 100_000]), io.BytesIO()
    pq.write_table(pa.table({"v": column}), file, store_schema=store_schema)
    return file.getvalue()


def empty_rows_under_many_columns():
    return b",".join(b"c%d" % n for n in range(500)) + b"\n" * 1_000_000


FILES = {
    "a shared string": shared_string,
    "a number format": long_number_format,
    "repeated ODS rows": repeated_ods_rows,
    "a Parquet dictionary": lambda: parquet_dictionary(store_schema=True),
    "plain Parquet text": lambda: parquet_dictionary(store_schema=False),
    "empty rows": empty_rows_under_many_columns,
    "gzip": lambda: gzip.compress(b"a,b\n" * MIB) * 100,
    "zip": lambda: zipped({"a.csv": b"a" * 100 * MIB}),
}
IN_CI = ("a shared string", "a number format", "a Parquet dictionary", "gzip")


@pytest.mark.parametrize(
    "name",
    [pytest.param(x, marks=pytest.mark.slow if x in IN_CI else pytest.mark.long) for x in FILES],
)
def test_a_small_file_that_expands_is_refused_within_a_cap(saved, name):
    path = saved(FILES[name]())
    assert path.stat().st_size < MIB
    run = subprocess.run([sys.executable, "-c", READER, path], capture_output=True, check=True)
    refusal, preview_mib, import_mib = json.loads(run.stdout)
    assert "the limit for its size" in refusal
    assert preview_mib < 400
    assert import_mib < 700


@pytest.mark.parametrize(("decoder", "message"), [(endless, "more time"), (crashing, "damaged")])
def test_a_decoder_that_never_ends_or_crashes_is_a_refusal(tmp_path, decoder, message):
    cap = Cap(memory_bytes=500 * MIB, seconds=1, content_bytes=MIB)
    with pytest.raises(InputError, match=message), decoded(decoder, tmp_path, cap) as items:
        list(items)
