from itertools import count, product

import pytest

from mastering.engine.core.decisions import RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.evaluation.audit import Stratum, audit_findings

VERDICTS = {"m": Verdict.MATCH, "d": Verdict.DISTINCT, "u": Verdict.UNSURE}
SIZES = [(True, 2), (True, 98), (False, 10), (False, 40), (False, 400)]


def findings(answers):
    """A word for each of the strata in SIZES, and a letter for each verdict in it."""
    numbers, strata, said = count(), [], {}
    for (together, size), word in zip(SIZES, answers.split(), strict=True):
        sample = [RefPair.of(*(RecordRef(x, str(next(numbers))) for x in "ab")) for _ in word]
        strata.append(Stratum(together, size, sample))
        said |= {x: VERDICTS[letter] for x, letter in zip(sample, word, strict=True)}
    return audit_findings(strata, said)


def test_a_stratum_of_unsure_answers_takes_the_next_ones_rate():
    precision, recall = findings("uu mmmmmmmmmd uu mddd dddd")
    assert precision.value == pytest.approx(0.9)
    assert recall.value == pytest.approx(90 / (90 + 50 / 4))


@pytest.mark.parametrize(
    "answers",
    [
        "{}{} mmmmmmmmmd mddd dddd dddd",
        "mm mmmmmmmm{}{} mddd dddd dddd",
        "mm mmmmmmmmmm mddd dd{}{} dddd",
        "mm mmmmmmmmmm mdd{} dddd ddd{}",
    ],
)
def test_an_interval_spans_every_way_in_which_the_unsure_pairs_could_go(answers):
    settled = [findings(answers.format(*each)) for each in product("md", repeat=2)]
    for figure, *possible in zip(findings(answers.format("u", "u")), *settled, strict=True):
        assert figure.low <= min(each.low for each in possible) + 0.01
        assert figure.high >= max(each.high for each in possible) - 0.01
    assert findings(answers.format("u", "u")).precision.low > 0.4


def test_there_is_no_figure_without_a_verdict_on_a_pair_within_a_cluster():
    assert findings("uu uuuu mddd dddd dddd") is None
