"""Equal national digits are one number, unless they are known to be of two countries."""

import pyarrow as pa
import pytest

from mastering.engine.backends.dataset import in_memory
from mastering.engine.core.records import SourceTable
from mastering.engine.incremental.cleaning import refresh_cleaning
from mastering.engine.incremental.stored import Stored
from mastering.engine.preparing.stage import prepare_records
from tests.engine.made_up import records_of

OTHERS = ["+33 1 42 68 53 00", "01 42 68 53 00", "+61 491 570 156", "+64 21 555 019"]


def cleaned(records):
    return prepare_records(in_memory(records)).partitions.only()


def phones_of(prepared):
    return [each[0] for each in prepared.records.values["phone"].to_pylist()]


def test_only_digits_of_two_known_countries_keep_their_code():
    rows = {
        ("+47 22 33 44 55", None): "+47 22334455",
        ("22 33 44 55", "Norge"): "+47 22334455",
        ("0045 22334455", "Norway"): "+45 22334455",
        ("22334455", None): "22334455",
        ("+1 207 946 0958", None): "+1 2079460958",
        ("020 7946 0958", "UK"): "+44 2079460958",
        ("+33 1 42 68 53 00", None): "142685300",
        ("01 42 68 53 00", None): "142685300",
    }
    phones, countries = zip(*rows, strict=True)
    assert phones_of(cleaned(records_of(a={"phone": phones, "country": countries}))) == [
        *rows.values()
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("+47 99887766", "+45 22334455", "+47 22334455"),
        ("+45 22334455", "+47 99887766", "22334455"),
    ],
    ids=["a second country comes", "it goes"],
)
def test_a_refresh_cleans_again_the_numbers_that_it_bears_on(before, after, expected):
    old, new = (records_of(a={"phone": ["+47 22334455", x, *OTHERS]}) for x in (before, after))
    stored = Stored(cleaned(old), lambda names, rows: old.keeping(names).take(rows).values)
    changed = SourceTable(pa.array(["1"]), pa.table({"phone": [after]}))
    found = phones_of(refresh_cleaning(stored, "a", changed.ids, changed).prepared)
    assert (found[0], found) == (expected, phones_of(cleaned(new)))
