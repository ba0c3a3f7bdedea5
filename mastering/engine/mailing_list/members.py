"""Takes from each entity's golden record what the mailing list needs."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.amounts import read_amounts
from mastering.engine.core.arrays import Ints
from mastering.engine.core.kinds import Kind, kind_names
from mastering.engine.core.schema import Schema, Tag
from mastering.engine.core.values import as_mask, joined
from mastering.engine.graded.routines import Routine
from mastering.engine.preparing.cleaning import clean
from mastering.engine.preparing.headers import header_words
from mastering.engine.preparing.lookups import Lookups
from mastering.engine.settings import Outputs
from mastering.engine.survivorship.choosing import moments_in, newness
from mastering.engine.survivorship.entities import Entities
from mastering.engine.survivorship.flags import FLAG_RULES, UNCLEAR, strictness
from mastering.engine.survivorship.meanings import addresses


class Layout(NamedTuple):
    """Names the attributes that the list shows."""

    schema: Schema
    address: list[str]
    totals: list[str]
    flags: list[str]
    is_of_companies: bool
    """Tells whether the groups are companies, and their members its contacts."""

    @classmethod
    def of(cls, schema: Schema, outputs: Outputs) -> Self:
        streets = schema.tagged(Tag.ADDRESS)
        parts = next((each for each in addresses(schema) if each[0] in streets), [])
        graded = outputs.matching.in_effect.graded
        levels = graded.levels[:1] if graded else ()
        return cls(
            schema,
            [each.name for each in schema.attributes if each.name in parts],
            outputs.survivorship.totals(schema),
            schema.tagged(*FLAG_RULES),
            any(field.routine == Routine.BUSNAME for level in levels for field in level.fields),
        )

    def part(self, tag: Tag) -> list[str]:
        return [name for name in self.address if self.schema.tag_of(name) is tag]


def members_of(entities: Entities, layout: Layout, first_rows: Ints) -> pa.Table:
    """Gives a row for each entity. `first_rows` place the entities among all."""
    shown = {
        name: _amounts(entities, name) if name in layout.totals else _golden(entities, [name])
        for name in (*layout.address, *layout.totals, *layout.flags)
    }
    is_deceased = np.zeros(len(first_rows), bool)
    for name in layout.schema.tagged(Tag.DECEASED):
        is_deceased |= strictness(shown[name], Tag.DECEASED) >= UNCLEAR
    street = _cleaned(entities, layout.part(Tag.ADDRESS))
    unit = _cleaned(entities, layout.part(Tag.ADDRESS_2))
    columns = {
        "first_row": first_rows,
        "entity_id": entities.ids,
        **_names(entities, layout),
        "is_deceased": is_deceased,
        "street": pc.if_else(street.is_valid(), joined([street, unit], " "), None),
        "postal_code": _cleaned(entities, layout.part(Tag.POSTAL_CODE)),
        "city": _cleaned(entities, layout.part(Tag.CITY)),
        **{shown_as(name): values for name, values in shown.items()},
    }
    if entities.group_ids is not None:
        moments = np.full(len(first_rows), -np.inf)
        picker = entities.picker
        changed = newness(picker, entities.rules, partial(moments_in, picker, entities.rules))
        np.fmax.at(moments, entities.cluster_of, changed)
        columns |= {"group_id": entities.groups, "newness": moments}
    # Nobody is written to who is only named in another's row, as an employer is.
    has_a_row = entities.picker.counts(~entities.originals.is_party) > 0
    return pa.table(columns).filter(has_a_row)


def shown_as(attribute: str) -> str:
    """Names its column among the members, so that it cannot be taken for another."""
    return f"golden {attribute}"


def _names(entities: Entities, layout: Layout) -> dict[str, pa.Array]:
    schema = layout.schema
    title, given, surname, whole, company = (
        _golden(entities, schema.tagged(tag))
        for tag in (Tag.TITLE, Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME, Tag.COMPANY)
    )
    untagged = [x for x in schema.tagged(Tag.TEXT) if header_words(x).split()[-1:] == ["name"]]
    kinds = _kinds(entities)
    is_couple, is_organisation = (
        as_mask(pc.equal(kinds, str(x))) for x in (Kind.COUPLE, Kind.ORGANISATION)
    )
    in_parts = joined([pc.if_else(is_couple, title, None), given, surname], " ")
    has_both = pc.and_(given.is_valid(), surname.is_valid())
    own = pc.coalesce(pc.if_else(has_both, in_parts, whole), in_parts)
    is_organisation |= as_mask(company.is_valid()) & (
        as_mask(own.is_null()) | layout.is_of_companies
    )
    name = pc.coalesce(own, company, _golden(entities, untagged))
    is_parted = as_mask(has_both) & ~is_couple
    return {
        "name": name,
        "given": pc.if_else(is_parted, given, None),
        "surname": pc.if_else(is_parted, surname, None),
        "is_couple": is_couple,
        "organisation": pc.if_else(is_organisation, pc.coalesce(company, name), None),
    }


def _kinds(entities: Entities) -> pa.Array:
    """Gives what all of each entity's records may be."""
    of_records = entities.prepared.records.known_kinds
    kinds = np.empty(len(entities.ids), of_records.dtype)
    kinds[entities.cluster_of] = of_records
    np.bitwise_and.at(kinds, entities.cluster_of, of_records)
    return kind_names(kinds)


def _golden(entities: Entities, names: list[str]) -> pa.Array:
    """Gives the golden values of the first of these attributes, if there is one."""
    nothing = pa.nulls(len(entities.ids), pa.string())
    return entities.golden.columns[names[0]].values if names else nothing


def _cleaned(entities: Entities, names: list[str]) -> pa.Array:
    """Gives the same, cleaned."""
    if not names:
        return _golden(entities, names)
    name, schema = names[0], entities.originals.schema
    column, offers = entities.golden.columns[name], entities.picker.offers[name]
    cleaned = offers.cleaned(np.where(offers.is_sound[column.donors], column.donors, -1))
    is_set = entities.golden.is_overridden(name)
    overrides = clean(column.values.filter(is_set), schema.tag_of(name), Lookups(schema.lookups))
    return pc.replace_with_mask(cleaned, is_set, overrides)


def _amounts(entities: Entities, name: str) -> pa.Array:
    golden = entities.golden
    is_set = golden.is_overridden(name)
    overrides = read_amounts(golden.columns[name].values.filter(is_set))
    return pc.replace_with_mask(golden.sums[name], is_set, overrides)
