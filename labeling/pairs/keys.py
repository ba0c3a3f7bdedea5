"""Declares every key of every page.

Controls and Help are both drawn from this, so a key has one meaning.
"""

from enum import StrEnum
from typing import NamedTuple


class Place(StrEnum):
    DESK = "desk"
    VERIFY = "verify"
    CLUSTERS = "clusters"
    LINKS = "links"


class Key(NamedTuple):
    presses: str
    """This is one character, or one for each of several controls."""
    meaning: str
    places: tuple[Place, ...]
    decides: bool = True
    """Tells whether it decides, and so waits until its target has been shown for a moment."""


_PAIRS = (Place.DESK, Place.VERIFY)
_VERIFIERS = (Place.VERIFY, Place.CLUSTERS)
_CLUSTERS = (Place.CLUSTERS,)
_ALL = (*Place,)

KEYS = {
    "match": Key("m", "Match: both records are the same person, company or thing.", _PAIRS),
    "distinct": Key("d", "Distinct: they are not, however alike.", _PAIRS),
    "unsure": Key("u", "Unsure: the records do not say.", _PAIRS),
    "skip": Key("s", "Skip: you are not asked this pair again.", (Place.DESK,)),
    "accept": Key("a", "Approve the group or the answer, and go to the next.", _VERIFIERS),
    "return": Key(
        "r", "Send the answer back to whoever gave it, with your comment.", (Place.VERIFY,)
    ),
    "comment": Key("c", "Comment. Esc leaves the box, and your verdict saves it.", _PAIRS, False),
    "opinion": Key("o", "Show Samewise's opinion. Make up your own mind first.", _PAIRS, False),
    "tick": Key("123456789", "Tick the record with that number.", _CLUSTERS, False),
    "split": Key("x", "Split off the weakest record, or else the ticked ones.", _CLUSTERS),
    "move": Key("v", "Move the ticked records to the most similar group.", _CLUSTERS),
    "merge": Key("j", "Join this group with the most similar one.", _CLUSTERS),
    "entity": Key(
        "e", "Type another group's id, to move records there or merge.", _CLUSTERS, False
    ),
    "next": Key("n", "Go to the next group without deciding.", _CLUSTERS, False),
    "replace": Key("p", "Replace the decisions that your edit goes against.", _CLUSTERS),
    "keep": Key("k", "Keep those decisions, and drop your edit.", _CLUSTERS, False),
    "choose": Key("123", "Choose a candidate from the list.", (Place.LINKS,)),
    "none": Key("0", "None of these candidates is the row.", (Place.LINKS,)),
    "undo": Key("z", "Undo the last thing that you did on this page.", _ALL),
    "redo": Key("y", "Redo what you have just undone.", _ALL),
    "help": Key("?", "Open or close this help.", _ALL, False),
}
