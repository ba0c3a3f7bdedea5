"""Describes the kinds of pair in a list of companies that have one name and are no match."""

from collections.abc import Mapping
from typing import NamedTuple

from mastering.engine.core.roles import Role
from mastering.engine.core.schema import Branches
from mastering.engine.learning.fellegi_sunter import Kinship


class Difference(NamedTuple):
    pairs_a_record: float
    unrelated: Mapping[Role, float]
    """This is the chance that two values are unrelated. Otherwise they agree as a match's do."""
    pairs: float = 0
    """So many pairs are expected at any size, or a small file would take them for matches."""

    def expected_among(self, records: int) -> float:
        return self.pairs + self.pairs_a_record * records


_OF_ANOTHER_COMPANY = {Role.REGISTRATION: 1, Role.BANK_ACCOUNT: 0.92}
_SISTERS = Difference(0.005, _OF_ANOTHER_COMPANY | {Role.LEGAL_FORM: 1})
_ELSEWHERE = _OF_ANOTHER_COMPANY | {Role.SITE: 1, Role.PLACE: 0.97, Role.LEGAL_FORM: 0.3}
_ELSEWHERE |= {Role.JURISDICTION: 0.2}
_CHAIN = Difference(0.01, _ELSEWHERE | {Role.WEB: 0.6}, 4)
# Branches may be in one town, and behind one switchboard.
_BRANCHES = Difference(0.05, {Role.SITE: 1, Role.PLACE: 0.5}, 10)

COMPANY_KINDS: Mapping[Branches | None, Mapping[Kinship, Difference]] = {
    None: {Kinship.SISTERS: _SISTERS, Kinship.CHAIN: _CHAIN},
    Branches.APART: {Kinship.SISTERS: _SISTERS, Kinship.CHAIN: _CHAIN, Kinship.BRANCHES: _BRANCHES},
    Branches.TOGETHER: {
        Kinship.SISTERS: _SISTERS,
        Kinship.CHAIN: Difference(0.01, _ELSEWHERE | {Role.WEB: 1}),
    },
}
"""The kinds depend on what the user has said of branches."""
