import pytest

from mastering.engine.core.errors import InputError
from mastering.engine.graded import windows
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.values import Values
from tests.engine.written import columns_of, data_of


def test_keys_past_the_budget_are_refused_in_the_words_of_window_keys(monkeypatch):
    monkeypatch.setattr(windows, "USUAL_PAIR_BUDGET", 5)
    monkeypatch.setattr(windows, "_BUDGET_A_RECORD", 0)
    data = data_of(a=columns_of("last_name", *["Lee"] * 5)).in_memory()
    values = data.map(lambda own: Values(own.usable, own.prepared))
    message = r'window keys find more than 5 pairs\. Clause 1 .* "LEE" as surname\. Mark .* key\.$'
    with pytest.raises(InputError, match=message):
        windows.window_pairs(GradedRules(window_keys=("surname",), levels=()), values)
