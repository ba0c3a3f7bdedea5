from itertools import combinations, product

import pytest

from benchmarks.evaluation import steps
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.learning.learner import Learner
from tests.engine.made_up import candidates_of, index_of

WORDS = ["".join(parts) for parts in product(["ka", "lo", "mi", "nu", "pe", "zy"], repeat=3)]
UNRELATED = [chr(0x4E00 + n) * 3 for n in range(60)]

# The columns of one source, and the number of clusters that they hold.
ODD_FILES = {
    "one record": ({"name": ["Ada Quill"], "city": ["Leeds"]}, 1),
    "two unlike records": ({"name": ["Ada Quill", "Bo Marsh"], "city": ["Leeds", "York"]}, 2),
    "two equal records": ({"name": ["Ada Quill"] * 2, "city": ["Leeds"] * 2}, 1),
    "one column": ({"name": UNRELATED * 2}, 60),
    "one column of amounts": ({"price": ["10.50", "10.50", "99.00"]}, 3),
    "only amounts": (
        {"price": [f"{3**n}.50" for n in range(40)], "cost": [f"{5**n}.25" for n in range(40)]},
        40,
    ),
    "a few identical rows": ({"name": ["Ada Quill"] * 5, "city": ["Leeds"] * 5}, 1),
    "many identical rows": ({"name": ["Ada Quill"] * 200, "city": ["Leeds"] * 200}, 1),
    "identical people": (
        {"first_name": ["Ada"] * 60, "surname": ["Quill"] * 60, "phone": ["2025550101"] * 60},
        1,
    ),
    "an empty column": ({"name": UNRELATED * 2, "town": UNRELATED * 2, "fax": [None] * 120}, 60),
    "only empty columns": ({"name": [None] * 40, "city": [None] * 40}, 40),
    "only an ignored column": ({"row": [str(n) for n in range(40)]}, 40),
    "rows with no values": (
        {"name": UNRELATED * 2 + [None] * 5, "town": UNRELATED * 2 + [None] * 5},
        65,
    ),
    "nothing in common": ({"name": UNRELATED, "town": UNRELATED}, 60),
    "columns never filled together": (
        {"name": UNRELATED + [None] * 60, "town": [None] * 60 + UNRELATED},
        120,
    ),
}


def clusters_of(candidates, verdicts=None):
    resolution = steps.resolve(candidates, Decisions(verdicts or {}), seed=0)
    assert ((resolution.scores >= 0) & (resolution.scores <= 1)).all()
    return resolution.clustering.cluster_of.tolist()


def pair(candidates, left, right):
    return RefPair.of(candidates.records.ref(left), candidates.records.ref(right))


@pytest.mark.parametrize(("columns", "expected"), ODD_FILES.values(), ids=ODD_FILES)
def test_an_odd_file_is_resolved_with_no_labels(columns, expected):
    assert len(set(clusters_of(candidates_of(index_of(a=columns))))) == expected


@pytest.mark.parametrize(
    "verdicts",
    [[Verdict.MATCH], [Verdict.DISTINCT], list(Verdict)],
    ids=["matches", "distincts", "mixed"],
)
@pytest.mark.parametrize("name", ODD_FILES)
def test_an_odd_file_can_be_labelled_and_its_labels_hold(name, verdicts):
    candidates = candidates_of(index_of(a=ODD_FILES[name][0]))
    learner = Learner(candidates, seed=0)
    rows = range(0, min(len(candidates.records) - 1, 6), 2)
    given = {row: verdicts[n % len(verdicts)] for n, row in enumerate(rows)}
    answers = {pair(candidates, row, row + 1): verdict for row, verdict in given.items()}

    questions = learner.questions(Decisions(answers), 5)
    cluster_of = clusters_of(candidates, answers)

    assert not set(questions) & set(answers)
    for row, verdict in given.items():
        if verdict is not Verdict.UNSURE:
            assert (cluster_of[row] == cluster_of[row + 1]) == (verdict is Verdict.MATCH)


@pytest.mark.parametrize(
    ("names", "cities"),
    [
        (["Ada Quill", "Ada Quil", "Bo Marsh", "Cy Tern"], ["Leeds", "Leeds", "York", "Bath"]),
        (
            ["Иван Петров", "Иван Петровв", "Анна Смирнова", "Олег Ким"],
            ["Москва", "Москва", "Тверь", "Омск"],
        ),
        (["山田太郎", "山田 太郎", "佐藤花子", "鈴木一郎"], ["東京", "東京", "大阪", "京都"]),
        (["محمد الحسن", "محمد الحسان", "ليلى كريم", "سارة نور"], ["عمان", "عمان", "دبي", "تونس"]),
        (["राहुल शर्मा", "राहुल शरमा", "प्रिया सिंह", "अमित जैन"], ["दिल्ली", "दिल्ली", "पुणे", "आगरा"]),
    ],
    ids=["latin", "cyrillic", "japanese", "arabic", "devanagari"],
)
def test_the_one_duplicate_among_four_rows_is_found(names, cities):
    assert clusters_of(candidates_of(index_of(a={"name": names, "city": cities}))) == [0, 0, 1, 2]


def test_a_duplicate_free_source_on_its_own_has_nothing_to_ask():
    candidates = candidates_of(index_of(["a"], a={"name": WORDS, "town": WORDS[::-1]}))

    assert Learner(candidates, seed=0).questions(Decisions({}), 5) == []
    assert clusters_of(candidates) == list(range(len(WORDS)))


def test_questions_go_on_until_every_pair_is_answered():
    candidates = candidates_of(
        index_of(a={"name": ["Ada Quill", "Ada Quil", "Ada Marsh", "Ada Tern"]})
    )
    learner = Learner(candidates, seed=0)
    answers = {}

    while questions := learner.questions(Decisions(answers), 3):
        answers |= dict.fromkeys(questions, Verdict.DISTINCT)

    assert set(answers) == {pair(candidates, *rows) for rows in combinations(range(4), 2)}
