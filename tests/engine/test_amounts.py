from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mastering.engine.core.amounts import read_amounts, sum_amounts

SPELLINGS = {
    "-40.00": [
        *("40.00-", "-40.00", "(40.00)", "($40.00)", "$(40.00)", "-$40.00", "$-40.00", "$40.00-"),
        *("40.00 -", "−40.00", "–40.00", "<40.00>", "40.00 CR", "40.00cr", "40,00- €", "40,00 €-"),
        *("EUR -40,00", "(40.00) USD"),
    ],
    "40": ["40", "+40", "40,-", "Fr. 40.–", "40 DR", "40.", "４０", "US$40", "40 kg", "4E1"],
    "1234567.50": [
        *("$1,234,567.50", "1.234.567,50 €", "1 234 567,50", "1'234'567.50", "Rs. 12,34,567.50"),
        "1\N{NO-BREAK SPACE}234\N{NO-BREAK SPACE}567,50 zł",
    ],
    "0.125": [".125", "0,125", "1,25E-01"],
    "0.00": ["$0.00"],
    None: [
        *("ten", "5K", "1.2M", "10-20", "10 or 20", "1O0", "10O", "-40-", "1.2.3", "2024-01-05"),
        *("12 34", "$", "(40", "9" * 31, "1E99", None),
    ],
}


@pytest.mark.parametrize("decimal_commas", [False, True])
def test_an_amount_is_read_however_it_is_written_or_not_at_all(decimal_commas):
    wanted = {text: plain for plain, texts in SPELLINGS.items() for text in texts}
    read = read_amounts(pa.array(wanted.keys()), decimal_commas=decimal_commas)
    assert dict(zip(wanted, read.to_pylist(), strict=True)) == wanted


def test_the_column_settles_what_an_amount_does_not_show():
    texts = pa.array(["1.200", "1,200"])
    assert read_amounts(texts).to_pylist() == ["1.200", "1200"]
    assert read_amounts(texts, decimal_commas=True).to_pylist() == ["1200", "1.200"]


@settings(max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-(10**22), 10**22), st.integers(0, 4))))
def test_sums_are_exact(rows):
    amounts = [(group, Decimal(units).scaleb(-places)) for group, units, places in rows]
    texts = pa.array([None, *(f"{each:f}" for _, each in amounts)], pa.string())
    totals = sum_amounts(texts, np.array([0, *(group for group, _ in amounts)]), 4)
    for group, total in enumerate(totals.to_pylist()):
        own = [amount for each, amount in amounts if each == group]
        assert total == (f"{sum(own):f}" if own else None)
