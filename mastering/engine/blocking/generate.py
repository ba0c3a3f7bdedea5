"""Generates the pairs of a blocking model."""

import numpy as np

from mastering.engine.blocking.model import BlockingModel
from mastering.engine.blocking.search import ClauseSearch
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.progress import Progress, unwatched

MAX_PAIRS = 10_000_000
"""The similarities of all pairs are held in memory at once."""


def generate_pairs(
    index: RecordIndex, model: BlockingModel, progress: Progress = unwatched, limit: int = MAX_PAIRS
) -> Pairs:
    model.check(index.records.schema)
    everyone = np.arange(len(index.records))
    pairs = Pairs(np.empty(0, np.int64))
    for number, clause in enumerate(model.clauses):
        for left, right, done in ClauseSearch(index, clause).partners(everyone):
            progress("Finding pairs", (number + done) / len(model.clauses))
            pairs |= Pairs.of(left, right)
            if len(pairs) > limit:
                raise InputError(
                    f"Clause {number + 1} of the blocking model ({clause}) takes it past the "
                    f"limit of {limit:,} pairs. Add a term to that clause, or remove it."
                )
    return pairs
