"""Measures crowding: a pair's nearness means little where other records are just as near."""

from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Floats
from mastering.engine.core.records import Records
from mastering.engine.learning.one_to_one import Competition


def leads_of(records: Records, similarities: Similarities) -> Floats:
    """Tells how much more alike a record is to its partner than to any other of that source.

    A pair has the better lead of its two records, so it takes all their pairs.
    """
    leads: Floats = Competition(records, similarities.pairs).leads(similarities.likeness()).max(0)
    return leads
