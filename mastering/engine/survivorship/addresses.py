"""Keeps an address's parts together, so that no street gets the postal code of another."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from mastering.engine.core.arrays import Ints
from mastering.engine.core.hashes import mixed
from mastering.engine.survivorship.choosing import Choice, Chooser, Step
from mastering.engine.survivorship.offers import Quality
from mastering.engine.survivorship.picking import NONE


def choose_address(chooser: Chooser, parts: Sequence[str]) -> Choice:
    """Chooses the street that most records have, then the record that agrees most with others."""
    offers = [chooser.picker.offers[name] for name in parts]
    values, agreeing = zip(*(chooser.agreements[name] for name in parts), strict=True)
    steps: list[Step] = [
        ("the only sound value", np.any([each.is_sound for each in offers], axis=0)),
        ("the fullest address", offers[0].is_sound),
        ("most records agree", agreeing[0]),
        ("most records agree", np.sum([np.maximum(each - 1, 0) for each in agreeing], axis=0)),
        *chooser.preferences,
    ]
    has_any = np.any([each.quality > Quality.FILLER for each in offers], axis=0)
    return chooser.narrowed(has_any, reduce(lambda x, y: mixed(x) + y, values), steps)


def fuller_records(chooser: Chooser, parts: Sequence[str], chosen: Ints) -> Ints:
    """Finds for each chosen record the one that adds most parts to the same address, or `NONE`."""
    picker = chooser.picker
    lacks_some = ~np.all([picker.offers[name].is_sound[chosen] for name in parts], axis=0)
    rows = np.flatnonzero((lacks_some & (chosen != NONE))[picker.cluster_of])
    theirs, is_same, added = chosen[picker.cluster_of[rows]], rows >= 0, np.zeros(len(rows))
    for name in parts:
        has, value_of = picker.offers[name].is_sound, chooser.agreements[name].value_of
        must_agree = has[theirs] if name == parts[0] else has[theirs] & has[rows]
        is_same &= ~must_agree | (value_of[rows] == value_of[theirs])
        added += has[rows] & ~has[theirs]
    merits = np.zeros(len(picker.cluster_of))
    merits[rows] = added * is_same
    return chooser.best(picker.highest(merits, merits > 0))
