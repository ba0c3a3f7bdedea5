"""Lists what clerks add to the name of a person or a company, and is no part of it."""

_WARNING = r"DO NOT USE|DONT USE|NICHT (?:MEHR )?VERWENDEN|NE PAS UTILISER|NO USAR|NON USARE"
_STATE = "OLD|NEW|ALT|INACTIVE|BLOCKED|GESPERRT|OBSOLETE|DUP|DUPLICATE|DELETED?|CLOSED|DECEASED"
_STATE += "|EUR|USD|GBP|CHF|AP|REMIT(?: TO)?"  # a second account for the same supplier

REMARKS = "|".join([
    rf"(?i)\b(?:{_WARNING})\b",
    rf"[(\[*]+ ?(?:{_STATE}) ?[)\]*]+| - (?:{_STATE})$",
    r"^(?:ZZ+|XXX)[_*-]|^ZZZ ",  # it sorts to the end of the list
])  # fmt: skip
