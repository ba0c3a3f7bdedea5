"""Advises on a blocking model, by the rules of thumb that apply to it."""

from collections.abc import Iterator, Mapping, Sequence

from mastering.engine.blocking.estimate import Estimate
from mastering.engine.blocking.model import BlockingModel, Clause, Function, Similar
from mastering.engine.core.schema import Tokenizer

_MOST_TERMS = 4
_LOW_THRESHOLD = 0.5
_LONG_CHARACTERS = 60
_MOST_A_RECORD = 100
_CHARACTER_RUNS = (Tokenizer.BIGRAMS, Tokenizer.TRIGRAMS, Tokenizer.SIXGRAMS)


def clause_advice(clause: Clause, lengths: Mapping[str, float]) -> Iterator[str]:
    """Yields advice on one clause. `lengths` has each attribute's mean number of characters."""
    if len(clause.terms) > _MOST_TERMS:
        yield "More than four terms make generating slow. Two or three usually do."
    for term in clause.terms:
        if not isinstance(term, Similar):
            continue
        is_long = lengths.get(term.attribute, 0) > _LONG_CHARACTERS
        if term.threshold < _LOW_THRESHOLD:
            yield f"A threshold under 50% on {term.attribute} lets many pairs through. Start high."
        if is_long and term.tokenizer in _CHARACTER_RUNS:
            yield f"{term.attribute} is long text, on which {term.tokenizer} are slow. Try words."
        elif is_long and term.function is Function.COSINE:
            yield f"{term.attribute} has over ten words or so. Jaccard makes fewer blocks of those."


def model_advice(model: BlockingModel) -> Iterator[str]:
    terms = (term for clause in model.clauses for term in clause.terms)
    if sum(isinstance(term, Similar) and term.tokenizer in _CHARACTER_RUNS for term in terms) > 1:
        yield "Several terms use bigrams or trigrams, which are slow. Keep them to one if you can."


def estimate_advice(model: BlockingModel, estimate: Estimate) -> Iterator[str]:
    """Yields advice on an estimate.

    Nearest neighbours are left out: their comparisons are cheap, and capped.
    """
    if estimate.pairs_to_score > model.pair_budget:
        yield f"That is past the budget of {model.pair_budget:,} pairs, so generating would stop."
    both = zip(model.clauses, estimate.clauses, strict=True)
    counted = {n: figures for n, (clause, figures) in enumerate(both, 1) if not clause.nearest}
    if sum(each.blocks_per_record for each in counted.values()) > _MOST_A_RECORD:
        worst = max(counted, key=lambda number: counted[number].blocks_per_record)
        yield (
            f"There are over 100 blocks per record, most from clause {worst}, and 10 is best. "
            "Raise its threshold, use words, or weight by IDF."
        )
    if sum(each.comparisons for each in counted.values()) > _MOST_A_RECORD * estimate.records:
        worst = max(counted, key=lambda number: counted[number].comparisons)
        yield _too_loose(worst)


def pairs_advice(model: BlockingModel, clause_pairs: Sequence[int], records: int) -> Iterator[str]:
    """Advises on pairs that were generated with no estimate. Each took a comparison at least."""
    both = zip(model.clauses, clause_pairs, strict=True)
    counted = {n: pairs for n, (clause, pairs) in enumerate(both, 1) if not clause.nearest}
    if sum(counted.values()) > _MOST_A_RECORD * records:
        yield _too_loose(max(counted, key=counted.__getitem__))


def _too_loose(clause: int) -> str:
    return (
        f"There are over 100 comparisons per record, most from clause {clause}. Look for a "
        "filler among the largest blocks, add a key to the clause, or exclude a clean source."
    )
