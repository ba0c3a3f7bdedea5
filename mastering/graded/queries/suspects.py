"""Writes what the desk says of the pairs that graded rules left for review."""

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.pairs import Pairs
from mastering.engine.graded.rules import Category
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun

MOST_SUSPECTS_ASKED = 2_000
"""No learner waits behind them, so they can be many."""


def suspect_notes(run: ClusterRun, keys: Ints) -> dict[RefPair, str]:
    """Orders the suspects by their patterns, since rules give few different scores."""
    grading = load_gradings(run)[-1]
    pattern_of = grading.pattern_of[grading.pairs.find(Pairs(keys))]
    asked = np.argsort(pattern_of, kind="stable")[:MOST_SUSPECTS_ASKED]
    notes = [
        f"A suspect by the pattern {each.name}{f': {each.note}' if each.note else ''}."
        if each.category is Category.SUSPECT
        else f"They pass the pattern {each.name}, but the level above only suspects them, "
        "or other pairs between their clusters fail."
        for each in grading.level.parsed
    ]
    named = run.records.pairs_at(keys[asked].tolist())
    return {pair: notes[x] for pair, x in zip(named, pattern_of[asked], strict=True)}
