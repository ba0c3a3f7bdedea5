"""Measures the CPU seconds of cleaning generated customers, without reading or writing them."""

import argparse
import time

from generated import customer_files

from mastering.engine.backends.dataset import in_memory
from mastering.engine.core.records import Records
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.stage import prepare_records
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    schema, tables = Schema(), {}
    for path in customer_files(parser.parse_args().records, world=1):
        table = tables[path.stem] = read_source(path, ReadOptions(id_column="id")).table
        schema = with_source(schema, path.stem, table.values, duplicate_free=False)
    originals = in_memory(Records.union(schema, tables))
    for _ in range(3):
        started = time.process_time()
        prepare_records(originals)
        print(f"{len(originals):,} records: {time.process_time() - started:.1f} CPU seconds")


if __name__ == "__main__":
    main()
