"""Generated customers for the speed benchmarks, kept between runs because making them is slow."""

from pathlib import Path

import platformdirs

from mastering.engine.evaluation.customers import generate_customers

_RECORDS_A_PERSON = 2


def customer_files(records: int) -> list[Path]:
    """Three CSV files with about this many records in all."""
    folder = platformdirs.user_cache_path("samewise") / f"customers-{records}"
    if not folder.exists():
        draft = folder.with_suffix(".partial")
        generate_customers(records // _RECORDS_A_PERSON, seed=0).write(draft)
        draft.rename(folder)
    return sorted(folder.glob("*.csv"))
