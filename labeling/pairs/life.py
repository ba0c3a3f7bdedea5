"""Defines the states that a pair can be in for one person, and the moves between them.

`standing` reads a state from the stored rows, and `services.moves` makes every move.
"""

from collections.abc import Iterable
from enum import StrEnum
from itertools import product

from mastering.engine.core.errors import InputError


class State(StrEnum):
    UNASKED = "not with you"
    ASKED = "on your desk"
    ASSIGNED = "assigned to you"
    RETURNED = "returned to you"
    SKIPPED = "skipped"
    ANSWERED = "answered"
    VERIFIED = "verified"


class Move(StrEnum):
    ASK = "ask"
    ASSIGN = "assign"
    RELEASE = "release"
    """The lease ends, the person leaves, or the pair needs their word no more."""
    ANSWER = "answer"
    CHANGE = "change"
    SKIP = "skip"
    RETURN = "return"
    VERIFY = "verify"
    UNDO = "undo"
    REDO = "redo"


_Arrows = set[tuple[State, State]]


def _arrows(starts: Iterable[State], *ends: State) -> _Arrows:
    return {*product(starts, ends)}


_WAITING = (State.ASKED, State.ASSIGNED, State.RETURNED)
_UNDECIDED = (State.UNASKED, *_WAITING)
# A verifier's own answer may be verified as it is given.
_DECIDED = (State.ANSWERED, State.VERIFIED)

_UNDOABLE: dict[Move, _Arrows] = {
    Move.ANSWER: _arrows([*_UNDECIDED, State.SKIPPED], *_DECIDED),
    Move.CHANGE: _arrows(_DECIDED, *_DECIDED),
    Move.SKIP: _arrows(_UNDECIDED, State.SKIPPED),
    Move.RETURN: _arrows([State.ANSWERED], State.RETURNED, State.UNASKED),
    Move.VERIFY: _arrows([State.ANSWERED], State.VERIFIED),
}
_FORWARD: _Arrows = set().union(*_UNDOABLE.values())
_RELEASE = _arrows(_WAITING, State.UNASKED)

MOVES: dict[Move, _Arrows] = {
    Move.ASK: _arrows([State.UNASKED], State.ASKED),
    Move.ASSIGN: _arrows([State.UNASKED], State.ASSIGNED),
    Move.RELEASE: _RELEASE,
    **_UNDOABLE,
    Move.UNDO: {(end, start) for start, end in _FORWARD | _RELEASE},
    Move.REDO: _FORWARD,
}


def allows(move: Move, state: State) -> bool:
    return any(start is state for start, _ in MOVES[move])


def require(move: Move, state: State) -> None:
    if not allows(move, state):
        raise InputError(f"You cannot {move} a pair that is {state}.")
