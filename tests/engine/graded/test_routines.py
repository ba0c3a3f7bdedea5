from random import Random

import numpy as np
import pyarrow as pa
import pytest

from mastering.engine.graded.routines import Routine, Scorer
from mastering.engine.preparing.lookups import Lookups


def scorer_of(routine, records):
    return Scorer(Routine(routine), pa.array(records, pa.list_(pa.string())), Lookups())


def score(routine, one, other):
    scorer = scorer_of(routine, [[each] if each else [] for each in (one, other)])
    there, back = scorer.scores(np.array([0, 1]), np.array([1, 0]))
    assert there == back
    return there


@pytest.mark.parametrize(
    ("routine", "one_blank", "both_blank"),
    [
        ("ABSOLUTE", 0, 0),
        ("PARTIAL1", 75, 65),
        ("BUSNAME", 50, 50),
        ("STREETS", 80, 88),
        ("HOUSENO", 99, 98),
        *((each, 50, 50) for each in ("GIVENNAME", "SURNAME", "POSTCODE", "DATE", "SPELLING")),
    ],
)
def test_equal_and_blank_values(routine, one_blank, both_blank):
    found = [score(routine, *pair) for pair in (("12", "12"), ("12", ""), ("", ""))]
    assert found == [100, one_blank, both_blank]


SCORES = [
    ("ABSOLUTE", "60617", "60618", 0),
    ("ABSOLUTE", "000", "000", 100),
    ("PARTIAL1", "60617", "60618", 0),
    ("PARTIAL1", "000", "12", 75),
    ("PARTIAL1", "000", "0", 65),
    ("BUSNAME", "BLUE SKY TOOLS", "BLUESKY TOOLS", 99),
    ("BUSNAME", "BLUE SKY TOOLS", "SKY BLUE TOOLS", 99),
    ("BUSNAME", "BLUE SKY TOOLS", "BLUE SKY TOOSL", 98),
    ("BUSNAME", "BLUE SKY TOOLS", "BLUE SKY TOOLS GROUP", 98),
    ("BUSNAME", "BLUE SKY TOOLS", "BLUE SKY POWER TOOLS", 97),
    ("BUSNAME", "NEW YORK NEW YORK", "NEW YORK NEW YORK BAR", 98),
    ("BUSNAME", "ACME TOOLS", "ACME TOOL", 90),
    ("BUSNAME", "BLUE SKY TOOLS", "BLUE SKY TOOL AND DIE", 90),
    ("BUSNAME", "FIRST BANK OF OHIO", "FIRST BANK OF UTAH", 75),
    ("BUSNAME", "LOCAL UNION 1234", "LOCAL UNION 1235", 66),
    ("BUSNAME", "ACME TOOLS", "ACME BAKERY", 40),
    ("BUSNAME", "ACME", "ZENITH PAINT", 0),
    ("STREETS", "N MAIN ST", "NORTH MAIN STREET", 98),
    ("STREETS", "5TH AVE", "FIFTH AVENUE", 98),
    ("STREETS", "LAKE VIEW RD", "LAKEVIEW ROAD", 97),
    ("STREETS", "MAIN", "N MAIN ST", 95),
    ("STREETS", "NORTH AVE", "W NORTH AVE", 95),
    ("STREETS", "MAPLE ST", "MALPE STREET", 93),
    ("STREETS", "MAPLE ST", "MAPLE AVE", 90),
    ("STREETS", "N MAIN ST", "S MAIN ST", 90),
    ("STREETS", "PHILLIPS RD", "FILIPS RD", 75),
    ("STREETS", "42ND ST", "52ND ST", 30),
    ("STREETS", "NORTH AVE", "SOUTH AVE", 24),
    ("STREETS", "OAK ST", "ELM ST", 0),
    ("HOUSENO", "103", "101-105", 98),
    ("HOUSENO", "104", "101-105", 0),
    ("HOUSENO", "107", "101-105", 0),
    ("HOUSENO", "0", "12", 99),
    ("HOUSENO", "00", "0", 98),
    ("HOUSENO", "012", "12", 100),
    ("HOUSENO", "12", "12A", 95),
    ("HOUSENO", "1234", "1243", 80),
    ("HOUSENO", "1234", "1256", 60),
    ("HOUSENO", "7", "9", 0),
    ("GIVENNAME", "MARY", "MARY ANN", 95),
    ("GIVENNAME", "ANN MARY", "MARY ANN", 95),
    ("GIVENNAME", "BOB", "ROBERT", 90),
    ("GIVENNAME", "ROBERT", "ROBRET", 85),
    ("GIVENNAME", "R", "ROBERT", 70),
    ("GIVENNAME", "AMY", "ROBERT", 0),
    ("SURNAME", "DE LUCA", "DELUCA", 98),
    ("SURNAME", "GARCIA", "GARCIA LOPEZ", 90),
    ("SURNAME", "SMITH", "SMYTH", 85),
    ("SURNAME", "MEYER", "MAIER", 75),
    ("SURNAME", "SMITH", "JONES", 0),
    ("POSTCODE", "60617", "606171234", 95),
    ("POSTCODE", "60617", "60671", 80),
    ("POSTCODE", "60617", "60640", 70),
    ("POSTCODE", "60617", "10001", 0),
    ("DATE", "19800304", "19800403", 90),
    ("DATE", "19800304", "19810304", 85),
    ("DATE", "19800304", "1980", 75),
    ("DATE", "19800304", "19520711", 0),
    ("SPELLING", "CHICAGO", "CHICGAO", 86),
    ("SPELLING", "ABCD", "ABXY", 20),
]


@pytest.mark.parametrize(("routine", "one", "other", "expected"), SCORES)
def test_the_documented_scores(routine, one, other, expected):
    assert score(routine, one, other) == expected


@pytest.mark.parametrize("routine", Routine)
def test_many_records_score_as_the_best_two_of_their_values_do_alone(routine):
    random = Random(0)
    pool = [text for each in SCORES if each[0] == routine for text in each[1:3] if text.strip("0")]
    pool += ["ИВАН", "東京 1", "A B C D E F G H I J K L M N O P Q R S T U V"]
    records = [random.sample(pool, random.randrange(3)) for _ in range(8)]
    left, right = np.triu_indices(len(records), 1)
    found = scorer_of(routine, records).scores(left, right).tolist()
    assert found == [
        max(score(routine, x, y) for x in records[i] or [""] for y in records[j] or [""])
        for i, j in zip(left, right, strict=True)
    ]
    assert set(found) <= routine.scoring.possible
