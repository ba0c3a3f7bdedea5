"""Records and decisions written out in a test, for the rule-based methods."""

from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.records import RecordRef
from mastering.engine.preparing.prepare import prepare
from mastering.engine.rules.data import Data
from tests.engine.made_up import records_of


def columns_of(header, *rows):
    """A source from lines with | between their cells."""
    cells = ([cell.strip() or None for cell in row.split("|")] for row in rows)
    return dict(zip(header.split("|"), map(list, zip(*cells, strict=True)), strict=True))


def data_of(duplicate_free=(), **options):
    originals = records_of(duplicate_free, **options)
    return Data.of(originals, prepare(originals), dict)


def decisions_of(**pairs):
    """As in `match=[(0, 1)]`, of the source `a`."""
    return Decisions({pair_of(*x): Verdict(said) for said, each in pairs.items() for x in each})


def pair_of(one, other):
    return RefPair.of(RecordRef("a", str(one)), RecordRef("a", str(other)))
