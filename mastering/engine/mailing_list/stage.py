"""Makes a row for each of the run's groups, or for each household where the run found none."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.backends.partitions import Partitions
from mastering.engine.backends.shuffles import by_hash, tables_in_order
from mastering.engine.core.amounts import sum_amounts
from mastering.engine.core.arrays import Ints, renumber
from mastering.engine.core.hashes import hashes
from mastering.engine.core.records import BETWEEN_VALUES
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask, codes_of, combined_codes
from mastering.engine.mailing_list.members import Layout, shown_as
from mastering.engine.mailing_list.people import addressees, households
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.preparing.text import blank_to_null
from mastering.engine.survivorship.entities import beside
from mastering.engine.survivorship.flags import UNANSWERED, UNCLEAR, strictness
from mastering.engine.survivorship.picking import first_of_each

MAILING_COLUMNS = ("group_id", "addressee", "members", "member_names")
"""The address, the totals and the flags come after these."""
NO_MAILING_LIST = "A mailing list needs a column tagged as an address, or groups."


def mailing_lists(members: Partitions[pa.Table], layout: Layout) -> Partitions[pa.Table]:
    """Brings together the members that may share a group, and gives the groups in their order."""

    def keys(own: pa.Table) -> Ints:
        shared = own["group_id" if "group_id" in own.column_names else "street"]
        return hashes(pc.coalesce(shared, own["entity_id"]).combine_chunks())

    together = by_hash(members, keys, members.count)
    return tables_in_order(together.map(lambda own: mailing_list(own, layout)))


def mailing_list(table: pa.Table, layout: Layout) -> tuple[Ints, pa.Table]:
    """Takes whole groups of `members_of`, and gives each one's first record and its row."""
    columns = [each.combine_chunks() for each in table.sort_by("first_row").columns]
    members, lookups = pa.record_batch(columns, schema=table.schema), Lookups(layout.schema.lookups)
    has_groups = "group_id" in table.column_names
    group_of = renumber(
        codes_of(members["group_id"]) if has_groups else households(members, lookups)
    )
    in_order = np.argsort(group_of, kind="stable")
    firsts = in_order[np.diff(group_of[in_order], prepend=-1) > 0]

    def listed(name: str) -> pa.Array:
        order = in_order[as_mask(members[name].is_valid())[in_order]]
        offsets = np.searchsorted(group_of[order], np.arange(len(firsts) + 1))
        lists = pa.ListArray.from_arrays(offsets, members[name].take(order))
        return blank_to_null(pc.binary_join(lists, BETWEEN_VALUES))

    leads = first_of_each(
        _leads_first(members, group_of, layout), group_of >= 0, group_of, len(firsts)
    )
    shown = {name: members[shown_as(name)].take(leads) for name in layout.address}
    for name in layout.totals:
        shown[name] = sum_amounts(members[shown_as(name)], group_of, len(firsts))
    for name in layout.flags:
        shown[name] = _flag(
            members[shown_as(name)], layout.schema.tag_of(name), group_of, len(firsts)
        )

    own_ids = pc.binary_join_element_wise("G", members["entity_id"].take(firsts), "-")
    ids = members["group_id"].take(firsts) if has_groups else own_ids
    fixed = ids, addressees(members, group_of, leads, lookups), listed("entity_id"), listed("name")
    table = beside(dict(zip(MAILING_COLUMNS, fixed, strict=True)), shown)
    return members["first_row"].take(firsts).to_numpy(), table


def _flag(answers: pa.Array, tag: Tag, group_of: Ints, groups: int) -> pa.Array:
    """Gives Y, N or null, so that the list can be filtered however the sources spell them."""
    places = strictness(answers, tag)
    answered, restricting, members = (
        np.bincount(group_of, each, groups)
        for each in (places > UNANSWERED, places >= UNCLEAR, None)
    )
    restricts = restricting == members if tag is Tag.DECEASED else restricting > 0  # a widow lives
    return pc.if_else(pa.array(restricts != (tag is Tag.OPT_IN), mask=answered == 0), "Y", "N")


def _leads_first(members: pa.RecordBatch, group_of: Ints, layout: Layout) -> Ints:
    """Orders members with each group's lead first.

    The lead gives the address: the one that most living members have, and then the newest.
    """
    is_alive = ~as_mask(members["is_deceased"])
    street_of = combined_codes([group_of, codes_of(members["street"])])
    agreeing = np.bincount(street_of, is_alive & as_mask(members["street"].is_valid()))[street_of]
    is_filled = [as_mask(members[shown_as(name)].is_valid()) for name in layout.address]
    newness = [members["newness"].to_numpy()] if "newness" in members.column_names else []
    merits = [agreeing, is_alive, *newness, as_mask(members["is_couple"]), *is_filled]
    return np.lexsort([-np.asarray(each, float) for each in reversed(merits)])
