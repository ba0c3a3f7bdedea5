"""A change that would cost something waits until the person has seen the list and agreed."""

from hashlib import sha256

from mastering.engine.core.errors import InputError

ANYTHING = "true"
"""This confirms whatever the list holds."""

_LOSSES_SAID = 20


class UnconfirmedError(InputError):
    def __init__(self, losses: list[str]) -> None:
        more = len(losses) - _LOSSES_SAID
        said = " ".join(losses[:_LOSSES_SAID]) + f" There are {more:,} more." * (more > 0)
        super().__init__(f"Nothing was changed, because this needs confirming. {said}")
        self.losses, self.confirmation = losses, confirmation_of(losses)


def confirmation_of(losses: list[str]) -> str:
    """Gives the confirmation of just this list, and so not of what a colleague has added."""
    return sha256(repr(losses).encode()).hexdigest()[:16]


def require_confirmed(losses: list[str], confirmation: str) -> None:
    if losses and confirmation not in (ANYTHING, confirmation_of(losses)):
        raise UnconfirmedError(losses)
