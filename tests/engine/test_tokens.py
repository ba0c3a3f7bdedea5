import pyarrow as pa
import pytest

from mastering.engine.comparing.tokens import tokenize
from mastering.engine.core.schema import Tokenizer


@pytest.mark.parametrize(
    ("tokenizer", "expected"),
    [
        (Tokenizer.WORDS, [{"RED", "CARS"}, {"É"}]),
        (Tokenizer.STEMS, [{"RED", "CAR"}, {"É"}]),
        (Tokenizer.BIWORDS, [{"RED CARS"}, {"É"}]),
        (Tokenizer.BIGRAMS, [{" R", "RE", "ED", "D ", " C", "CA", "AR", "RS", "S "}, {" É", "É "}]),
        (Tokenizer.TRIGRAMS, [{" RE", "RED", "ED ", "D C", " CA", "CAR", "ARS", "RS "}, {" É "}]),
        (Tokenizer.SIXGRAMS, [{" RED C", "RED CA", "ED CAR", "D CARS", " CARS "}, {" É    "}]),
        (Tokenizer.REGEX, [{"ED CA", "S"}, {"É"}]),
    ],
)
def test_each_tokenizer_cuts_as_documented(tokenizer, expected):
    matrix, vocabulary = tokenize(pa.array(["RED CARS", "É"]), tokenizer, pattern="r")
    assert [set(vocabulary.take(row.indices).to_pylist()) for row in matrix] == expected
    assert tokenize(pa.array([], pa.string()), tokenizer, pattern="r").matrix.shape[0] == 0


def test_a_pattern_that_matches_nothing_at_all_cuts_between_all_characters():
    assert tokenize(pa.array(["AB"]), Tokenizer.REGEX, "x*").vocabulary.to_pylist() == ["A", "B"]
