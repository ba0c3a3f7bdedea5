"""States what the model believes before it sees a file, by the role that a comparison plays.

A belief is a hit-miss distribution (Copas and Hilton, 1990). Its first entry is the chance of a
miss: that a pair's two values are as unrelated as two strangers' are. The others are the chances of
a hit at each higher level.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from mastering.engine.core.arrays import Floats
from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Branches


class Belief(NamedTuple):
    miss: float
    hits: tuple[float, ...]
    """These chances are in proportion, from slightly alike to equal."""
    pairs: float
    """The belief is worth this many of the file's own pairs."""
    fixed_hits: int = 0
    """So many of the highest levels are never learnt, or siblings would take over the matches."""

    @property
    def chances(self) -> Floats:
        return np.append(self.miss, (1 - self.miss) * np.array(self.hits) / sum(self.hits))


class Prior(NamedTuple):
    match: Belief
    sibling: Belief
    is_own: bool = False
    """Tells whether it sets a group's members apart.

    Relatives share all the rest, as matches do.
    """


_SPELLED = (0.004, 0.012, 0.06, 0.03, 0.15, 0.8)
_REGISTERED = (0, 0, 0, 1, 3, 96)
_ONLINE = (0, 0, 0, 15, 2, 83)  # a web site that is merely alike repeats the name
_WORDED = (0.02, 0.05, 0.1, 0.15, 0.18, 0.5)

PRIORS = {
    Role.GIVEN_NAME: Prior(Belief(0.01, _SPELLED, 150), Belief(0.9975, _SPELLED, inf), True),
    Role.BIRTHDATE: Prior(Belief(0.01, _SPELLED, 50), Belief(0.995, _SPELLED, 300), True),
    Role.GENDER: Prior(Belief(0.02, _SPELLED, 50), Belief(0.96, _SPELLED, inf), True),
    Role.PERSONAL: Prior(Belief(0.15, _SPELLED, 10), Belief(0.99, _SPELLED, 750), True),
    Role.EMAIL: Prior(Belief(0.15, _SPELLED, 10), Belief(0.975, _SPELLED, 750), True),
    Role.REGISTRATION: Prior(
        Belief(0.002, _REGISTERED, 500), Belief(0.995, _REGISTERED, 750), True
    ),
    Role.GENERATION: Prior(Belief(0.015, _SPELLED, inf), Belief(0.1, _SPELLED, inf)),
    Role.SURNAME: Prior(Belief(0.04, _SPELLED, 50), Belief(0.2, _SPELLED, 3)),
    Role.PLACE: Prior(Belief(0.08, _SPELLED, 10), Belief(0.2, _SPELLED, 3)),
    Role.NAME: Prior(
        Belief(0.02, (5, 10, 12, 25, 13, 35), 50),
        Belief(0.4, (30, 30, 17, 3, 1.5, 1.5), 20, 3),
        True,
    ),
    Role.COMPANY: Prior(
        Belief(0.005, (0.2, 0.5, 0.5, 7, 30, 62), 200),
        Belief(0.1, (10, 40, 22, 27, 0.7, 0.3), 20, 2),
        True,
    ),
    Role.ORGANISATION: Prior(
        Belief(0.005, (0.1, 0.1, 0.1, 0.7, 14, 85), inf),
        Belief(0.1, (10, 40, 22, 27, 0.7, 0.3), 20, 2),
        True,
    ),
    Role.LEGAL_FORM: Prior(Belief(0.02, _REGISTERED, 20), Belief(0.9, _REGISTERED, 20), True),
    Role.JURISDICTION: Prior(Belief(0.01, _REGISTERED, 50), Belief(0.2, _REGISTERED, 3)),
    Role.BANK_ACCOUNT: Prior(Belief(0.15, _REGISTERED, 10), Belief(0.92, _REGISTERED, 50), True),
    Role.WEB: Prior(Belief(0.15, _ONLINE, 10), Belief(0.4, _SPELLED, 3)),
    Role.NUMBERS: Prior(
        Belief(0.015, (0, 0, 0, 1, 0, 4), 50), Belief(0.75, (0, 0, 0, 1, 0, 1), 20), True
    ),
    Role.CODES: Prior(
        Belief(0.1, (1, 3, 6, 20, 10, 60), 50), Belief(0.4, (30, 30, 20, 3, 2, 2), 20, 3), True
    ),
    Role.SITE: Prior(Belief(0.08, _SPELLED, 10), Belief(0.2, _SPELLED, 3)),
    Role.DATE: Prior(Belief(0.03, _SPELLED, 50), Belief(0.35, _SPELLED, 750), True),
    Role.WHOLE_RECORD: Prior(
        Belief(0.01, (3, 10, 20, 25, 22, 20), 10), Belief(0.4, (15, 18, 16, 10, 4, 2), 3, 3), True
    ),
    Role.AMOUNT: Prior(Belief(0.15, (5, 10, 20, 0, 20, 45), 10), Belief(0.4, _SPELLED, 3), True),
    Role.TEXT: Prior(Belief(0.84, _WORDED, 3), Belief(0.4, _WORDED, 3)),
    Role.OTHER: Prior(Belief(0.4, _SPELLED, 3), Belief(0.4, _SPELLED, 3)),
    Role.BOOKKEEPING: Prior(Belief(0.95, _SPELLED, 3), Belief(0.95, _SPELLED, 3)),
}

RECORDS_TO_DOUBLE = 2_000
"""Beliefs about matches gain their own worth again with every so many records.

The siblings that could outweigh them grow in number with the file.
"""

NAMESAKES_A_RECORD = {
    Role.GIVEN_NAME: 0.005,
    Role.BIRTHDATE: 0.005,
    Role.GENERATION: 0.005,
    Role.SURNAME: 0.002,
    Role.DATE: 0.01,
    Role.SITE: 0.01,
}
"""Namesakes are alike in all but one of these. The figures are pairs, as with the next three."""
HOMONYMS_A_RECORD = 0.005
RELATIVES_A_RECORD = 0.013
LOOKALIKES_A_RECORD = 0.1
COLLEAGUES_SURNAMES = Belief(0.9, (3, 3, 3, 0.2, 0.5, 0.3), inf)
"""They are mostly of one language, and so are alike more often than strangers' are."""
MATCHES = 2.5
"""So many matches are expected at any size, so that their share may be next to none."""
KNOWN_ARRIVALS = 0.5
"""This share of the records that are looked up is taken to be in the data."""
START_A_RECORD = 0.1
"""The fit starts from this many pairs of each kind for each record."""

LEAD_CUTS = (-0.15, -0.03, 0.001, 0.08, 0.2)
"""They part the six degrees of lead. The beliefs about those, and their worth in pairs, follow."""
MATCH_LEADS = (0.02, 0.05, 0.15, 0.2, 0.28, 0.3)
SIBLING_LEADS = (0.07, 0.11, 0.2, 0.17, 0.22, 0.23)
MATCH_LEADS_PAIRS, SIBLING_LEADS_PAIRS = 50, 500

NAME_COINCIDENCE = 1e-7
"""This is the `TagSpec.coincidence` of the name of a thing."""
MOST_U_OF_A_NAME = (1, 1, 1, 1e-3, 2e-4, 2e-4, 1)
"""This is the highest u of each level.

If more random pairs have names so alike, they are not strangers.
"""
NEARLY_THE_SAME_EMAIL = 2e-3
"""This is the least u of such an email's levels.

It mostly repeats a name, which has been weighed already.
"""

MOVED = 0.01
"""This share of the matches among people have places with nothing to do with each other."""
AT_ANOTHER_SITE = {None: 0.03, Branches.TOGETHER: 0.3, Branches.APART: 1e-9}
"""This is that share among companies, by what the user has said of their branches."""
AT_ANOTHER_SITE_PAIRS = 20
"""With no answer the share is learnt, and the prior is worth so many pairs."""
SISTERS_WITHOUT_A_FORM = 0.4
"""A clerk is this much as likely to leave out a legal form that alone tells two sisters apart."""
