"""Random records, and the documented meaning of each term, worked out one pair at a time."""

import math
import random
import re
from datetime import date, datetime, timedelta
from itertools import combinations, pairwise, product

import numpy as np
import Stemmer
from doublemetaphone import doublemetaphone

from benchmarks.evaluation import steps
from mastering.engine.blocking.generate import pairs_of_records
from mastering.engine.blocking.model import (
    BlockingModel,
    Clause,
    Key,
    Prefix,
    SameKey,
    Similar,
    Unit,
    Within,
)
from mastering.engine.core.schema import Tag, Tokenizer
from tests.engine.made_up import index_of

WORDS = ["ash", "ashes", "birch", "burch", "elm7", "fir", "firms", "oak 7", "po box 7", "yew"]


def random_index(seed, size=24, duplicate_free=("b",)):
    """Two sources, with missing values, copied rows, and records of two rows."""
    chance = random.Random(seed)
    makers = {
        "word": lambda: chance.choice(WORDS),
        "text": lambda: " ".join(chance.sample(WORDS, chance.randint(1, 4))),
        "email": lambda: f"{chance.choice(WORDS)}@{chance.choice('xy')}.org",
        "amount": lambda: str(chance.choice([-1, 1, 1]) * chance.randint(1, 30) / 10),
        "day": lambda: str(date(2020, 2, 20) + timedelta(chance.randint(0, 30))),
        "place": lambda: f"{chance.uniform(88, 90):.3f}, {chance.uniform(-180, 180):.3f}",
    }

    def source():
        rows = [
            [make() if chance.random() > 0.15 else None for make in makers.values()]
            for _ in range(size)
        ]
        rows += chance.choices(rows[:3], k=size // 4)
        ids = [str(n if chance.random() > 0.15 else n - 1) for n in range(len(rows))]
        return {"id": ids, **dict(zip(makers, zip(*rows, strict=True), strict=True))}

    tags = {"word": Tag.TEXT, "text": Tag.TEXT, "day": Tag.DATE, "place": Tag.COORDINATES}
    return index_of(duplicate_free, tags=tags, a=source(), b=source())


def model_of(*clauses, **settings):
    return BlockingModel(tuple(Clause(tuple(terms)) for terms in clauses), **settings)


def generated(index, model):
    """Each pair of records, with the bits of the clauses that found it."""
    finds, leaders = steps.find_pairs(index, model)
    leader_of = leaders.whole() if leaders else np.arange(len(index.records))
    found = [
        ((left, right), bits)
        for pairs, clauses in pairs_of_records(finds.only(), leader_of)
        for left, right, bits in zip(
            pairs.left.tolist(), pairs.right.tolist(), clauses.tolist(), strict=True
        )
    ]
    assert len(dict(found)) == len(found)
    return dict(found)


def expected(index, model):
    records = index.records
    tests = [
        [_test(term, records.values[term.attribute].to_pylist()) for term in each.terms]
        for each in model.clauses
    ]
    bits = {
        (i, j): sum(all(test(i, j) for test in terms) << n for n, terms in enumerate(tests))
        for i, j in combinations(range(len(records)), 2)
        if not (records.no_pairs_within[i] and records.source_of[i] == records.source_of[j])
    }
    return {pair: clauses for pair, clauses in bits.items() if clauses}


def _test(term, values):
    close = _similar(term, values) if isinstance(term, Similar) else lambda a, b: _close(term, a, b)
    return lambda i, j: (
        any(close(a, b) for a, b in product(values[i], values[j]))
        if values[i] and values[j]
        else term.is_null
    )


def _similar(term, values):
    tokens = [_tokens(term, value) for each in values for value in each]
    idf = {
        t: math.log((1 + len(tokens)) / (1 + sum(t in x for x in tokens))) + 1
        for t in set().union(*tokens)
    }

    def total(chosen, power):
        return sum(idf[token] ** power if term.idf else 1 for token in chosen)

    def similar(one, other):
        a, b = _tokens(term, one), _tokens(term, other)
        if not a & b:
            return False
        cosine = total(a & b, 2) / math.sqrt(total(a, 2) * total(b, 2))
        return (
            cosine if term.function == "cosine" else total(a & b, 1) / total(a | b, 1)
        ) >= term.threshold - 1e-9

    return similar


def _tokens(term, text):
    words, padded = text.split(), f" {text} "
    match term.tokenizer:
        case Tokenizer.WORDS:
            return set(words)
        case Tokenizer.STEMS:
            return set(Stemmer.Stemmer("english").stemWords(text.lower().split()))
        case Tokenizer.BIWORDS:
            return set(pairwise(words)) or set(words)
        case Tokenizer.REGEX:
            return set(re.split(term.pattern, text, flags=re.IGNORECASE)) - {""}
    size = {Tokenizer.BIGRAMS: 2, Tokenizer.TRIGRAMS: 3, Tokenizer.SIXGRAMS: 6}[term.tokenizer]
    return {padded[n : n + size] for n in range(len(padded) - size + 1)} or {padded}


def _close(term, a, b):
    if not isinstance(term, Within):
        return _key(term, a) and _key(term, a) == _key(term, b)
    if term.unit is Unit.DAYS:
        apart = abs(datetime.strptime(a, "%Y%m%d") - datetime.strptime(b, "%Y%m%d")).days
    elif term.unit is Unit.KILOMETRES:
        (p, x), (q, y) = (map(math.radians, map(float, each.split())) for each in (a, b))
        half_chord = (
            math.sin((p - q) / 2) ** 2 + math.cos(p) * math.cos(q) * math.sin((x - y) / 2) ** 2
        )
        apart = 2 * 6371.0088 * math.asin(math.sqrt(half_chord))
    else:
        larger = max(abs(float(a)), abs(float(b)))
        apart = abs(float(a) - float(b)) * (100 / larger if term.unit is Unit.PERCENT else 1)
    return apart <= term.tolerance + 1e-9


def _key(term, text):
    if not isinstance(term, SameKey):
        return text[: term.length if isinstance(term, Prefix) else None]
    return {
        Key.SOUND: doublemetaphone(text)[0],
        Key.DIGITS: re.sub(r"\D", "", text),
        Key.EMAIL_NAME: text.split("@")[0],
        Key.SORTED_NAMES: sorted(text.split()),
        Key.FIRST_WORD: text.split()[0],
        Key.PO_BOX: re.findall(r"PO BOX (\S+)", text)[:1],
    }[term.key]
