"""Finds the people whom some members name, and works out how to address a household."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Ints, Mask, first_positions
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.schema import Lookup
from mastering.engine.core.values import as_mask, codes_of, combined_codes, joined
from mastering.engine.preparing.couples import partners
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null, squeeze

_MOST_RESIDENTS = 40
"""An address with more is a care home or a block of flats, where a surname says too little."""
_LETTERS_FOR_A_TYPO = 6


class People(NamedTuple):
    """Has an entry for each person, with names as they were written. A couple has two."""

    member_of: Ints
    given: pa.Array
    surname: pa.Array

    @classmethod
    def among(cls, members: pa.RecordBatch, wanted: Mask, lookups: Lookups) -> Self:
        rows = np.flatnonzero(wanted & as_mask(members["organisation"].is_null()))
        own = members.take(rows)
        found = partners(pc.if_else(own["given"].is_valid(), None, own["name"]), lookups)
        is_couple = as_mask(own["is_couple"])
        given = [pc.coalesce(own["given"], found.given), found.other_given.filter(is_couple)]
        surname = [
            pc.coalesce(own["surname"], found.surname),
            found.other_surname.filter(is_couple),
        ]
        member_of = np.concatenate([rows, rows[is_couple]])
        order = np.argsort(member_of, kind="stable")
        return cls(member_of[order], *(pa.concat_arrays(x).take(order) for x in (given, surname)))

    def only(self, kept: Mask | Ints) -> Self:
        rows = np.arange(len(self.member_of))[kept]
        return type(self)(self.member_of[rows], self.given.take(rows), self.surname.take(rows))


def households(members: pa.RecordBatch, lookups: Lookups) -> Ints:
    """Numbers the sets of people with one surname at one address. A couple may join two."""
    street_of = codes_of(members["street"])
    has_neighbours = (street_of >= 0) & (np.bincount(street_of + 1)[street_of + 1] > 1)
    people = People.among(members, has_neighbours, lookups)
    people = people.only(as_mask(people.surname.is_valid()))
    rows, surnames = people.member_of, squeeze(people.surname)
    postal_code, city = (codes_of(members[name].take(rows)) for name in ("postal_code", "city"))
    links = []
    for place, applies in ((postal_code, (postal_code >= 0) | (city < 0)), (city, city >= 0)):
        home_of = combined_codes([street_of[rows], place])
        residents = np.flatnonzero(applies & (np.bincount(home_of)[home_of] <= _MOST_RESIDENTS))
        one, other = _pairs_sharing(home_of, residents, residents)
        one, other = (x[rows[one] < rows[other]] for x in (one, other))
        are_kin = _are_alike(surnames.take(one), surnames.take(other))
        links.append(Pairs.of(rows[one[are_kin]], rows[other[are_kin]]))
    return Pairs.union(links).components(len(members))


def _are_alike(one: pa.Array, other: pa.Array) -> Mask:
    """Tells which surnames are equal, or long enough to differ by only a typo."""
    shorter = pc.min_element_wise(pc.utf8_length(one), pc.utf8_length(other)).to_numpy()
    edits = cpdist(one.to_pylist(), other.to_pylist(), scorer=OSA.distance)
    alike: Mask = edits <= (shorter >= _LETTERS_FOR_A_TYPO)
    return alike


def addressees(members: pa.RecordBatch, group_of: Ints, leads: Ints, lookups: Lookups) -> pa.Array:
    """Names each group's living people, as in `John and Meghan Jones`, or else its lead member."""
    is_deceased, is_couple = (as_mask(members[name]) for name in ("is_deceased", "is_couple"))

    def counts(groups: Ints) -> Ints:
        return np.bincount(groups, minlength=len(leads))

    people = People.among(members, counts(group_of)[group_of] > 1, lookups)
    people = people.only(as_mask(people.given.is_valid()))
    rows, groups = people.member_of, group_of[people.member_of]
    person_of = _same_people(squeeze(people.given), groups, is_couple[rows], lookups)
    # A couple's row may not know that one of the two has died.
    has_died = np.isin(person_of, person_of[is_deceased[rows] & ~is_couple[rows]])
    is_named = ~is_deceased[rows] & ~(is_couple[rows] & has_died)
    # A couple stands for its household, unless it has lost a partner or leaves one unnamed.
    is_in_whole_couple = np.bincount(rows, is_named)[rows] == 2
    couple_of = np.full(len(leads), len(members))
    np.minimum.at(couple_of, groups[is_in_whole_couple], rows[is_in_whole_couple])
    is_named &= (couple_of[groups] == len(members)) | (couple_of[groups] == rows)
    named = np.flatnonzero(is_named)
    named = named[first_positions(person_of[named]) == np.arange(len(named))]

    # `Mr. and Mrs. John Smith` says more than `John Smith`, while both live.
    has_couple = is_couple[leads] & (counts(group_of[is_deceased]) == 0)
    is_organisation = as_mask(members["organisation"].take(leads).is_valid())
    goes_by_lead = is_organisation | has_couple & (counts(groups[named]) < 2)
    together = _listed(people.only(named), groups[named], len(leads))
    lead = pc.coalesce(
        members["organisation"].take(leads), _capitalised(members["name"].take(leads))
    )
    return pc.coalesce(pc.if_else(goes_by_lead, None, together), lead)


def _capitalised(names: pa.Array) -> pa.Array:
    """Mends the names that are all in capitals or all in small letters. Others stay as written."""
    is_flat = pc.or_(pc.utf8_is_upper(names), pc.utf8_is_lower(names)).fill_null(False)
    text = pc.replace_substring_regex(pc.utf8_lower(names.filter(is_flat)), r"\bmc", "mc\t")
    text = pc.replace_substring(pc.utf8_title(text), "\t", "")
    for word in ("and", "II", "III", "IV"):
        text = pc.replace_substring_regex(text, rf" {word.title()}\b", f" {word}")
    return pc.replace_with_mask(names, is_flat, text)


def _same_people(given: pa.Array, group_of: Ints, is_partner: Mask, lookups: Lookups) -> Ints:
    """Numbers each group's given names. Jim is the James of a couple in his group."""
    person_of = combined_codes([group_of, codes_of(given)])
    own, partner = _pairs_sharing(group_of, np.flatnonzero(~is_partner), np.flatnonzero(is_partner))
    pairs = [(x, y) for x in lookups[Lookup.NICKNAMES] for y in lookups.formal_names(x)]
    known = pa.array(" ".join(each) for pair in pairs for each in (pair, pair[::-1]))
    is_same = as_mask(pc.is_in(joined([given.take(own), given.take(partner)], " "), known))
    links = Pairs.of(person_of[own[is_same]], person_of[partner[is_same]])
    return links.components(len(given))[person_of]


def _pairs_sharing(key_of: Ints, some: Ints, others: Ints) -> tuple[Ints, Ints]:
    """Pairs each of some items with each of the others that has its key."""
    left = pa.table({"key": key_of[some], "one": some})
    both = left.join(pa.table({"key": key_of[others], "other": others}), "key", join_type="inner")
    return both["one"].to_numpy(), both["other"].to_numpy()


def _listed(people: People, group_of: Ints, groups: int) -> pa.Array:
    """Writes a shared surname once, after the last of those who have it."""
    family_of = combined_codes([group_of, codes_of(squeeze(people.surname))])
    order = np.lexsort([family_of, group_of])
    people, family_of, group_of = people.only(order), family_of[order], group_of[order]
    ends_family, ends_group = (np.diff(x, append=-1) != 0 for x in (family_of, group_of))
    parts = people.given, pc.if_else(ends_family, people.surname, None)
    names = joined([*map(_capitalised, parts)], " ")
    after = np.where(ends_group, "", np.where(np.roll(ends_group, -1), " and ", ", "))
    names = pc.binary_join_element_wise(names, pa.array(after, pa.string()), "")
    lists = pa.ListArray.from_arrays(np.searchsorted(group_of, np.arange(groups + 1)), names)
    return blank_to_null(pc.binary_join(lists, ""))
