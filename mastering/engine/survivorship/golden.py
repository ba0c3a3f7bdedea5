"""Makes golden records: a first choice, flags and totals, column rules, then overrides."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.decisions import Override
from mastering.engine.core.records import BETWEEN_VALUES, Records
from mastering.engine.core.schema import Tag
from mastering.engine.core.values import as_mask, codes_of, combined_codes, gather
from mastering.engine.preparing.text import blank_to_null, fold
from mastering.engine.survivorship.addresses import choose_address, fuller_records
from mastering.engine.survivorship.choosing import Choice, Chooser
from mastering.engine.survivorship.flags import FLAG_RULES, strictness
from mastering.engine.survivorship.meanings import addresses
from mastering.engine.survivorship.offers import Quality
from mastering.engine.survivorship.picking import NONE, Picker, first_of_each
from mastering.engine.survivorship.rules import Action, Survivorship
from mastering.engine.survivorship.totals import add_up

OVERRIDDEN = "set by a verifier"
_FILLED_IN = "filled a blank"


@dataclass
class GoldenColumn:
    """Holds one attribute's value for each cluster, spelled as its source spelled it."""

    values: pa.Array
    donors: Ints
    """This is the record that gave it, or `NONE`."""
    reasons: Ints
    """These are places in `Golden.reasons`."""
    warnings: pa.Array
    """Each says why a person should look at the value, or is null."""

    def set(self, where: Mask, values: pa.Array, donors: Ints | int, reasons: Ints | int) -> None:
        self.values = pc.if_else(where, values, self.values)
        self.donors = np.where(where, donors, self.donors)
        self.reasons = np.where(where, reasons, self.reasons)
        self.warnings = pc.if_else(where, None, self.warnings)


class Golden:
    def __init__(
        self, picker: Picker, rules: Survivorship, overrides: Sequence[Override] = ()
    ) -> None:
        schema = picker.originals.schema
        rules.check(schema)
        self._picker, self._rules, self._chooser = picker, rules, Chooser(picker, rules)
        self._everywhere = np.ones(picker.clusters, bool)
        self.reasons: list[str] = []
        self.sums: dict[str, pa.Array] = {}
        """These are the plain amounts behind each total, before any override."""

        base = self._base() if rules.has_base_record else None
        parts: dict[str, GoldenColumn] = {}
        for address in addresses(schema):
            if len(address) > 1 and rules.fill_blanks:
                parts |= self._chosen_address(address, base)
        self.columns = {x: parts.get(x) or self._chosen_value(x, base) for x in picker.offers}
        for name in schema.tagged(*FLAG_RULES):
            self._take_strictest(name, schema.tag_of(name))
        for name in schema.tagged(Tag.TOTAL):
            self._add_up(name, "added up", keeps_lone_values=True)
        self._apply_column_rules()
        self._apply_overrides(overrides)
        for attribute in schema.cleaned:
            if attribute.tag is not Tag.DATE:  # Each record may well have its own.
                self._warn_of_minorities(attribute.name)

    def is_overridden(self, attribute: str) -> Mask:
        found: Mask = self.columns[attribute].reasons == self.reasons.index(OVERRIDDEN)
        return found

    def _base(self) -> Choice:
        rows, by_rule = self._picker.base(self._rules)
        named = (f"base rule {n}: {pick}" for n, pick in enumerate(self._rules.base_rules, 1))
        return Choice(rows, by_rule + 1, ["most complete record", *named])

    def _chosen_value(self, attribute: str, base: Choice | None) -> GoldenColumn:
        if base is None:
            return self._column(attribute, self._chooser.value(attribute))
        column = self._column(attribute, base)
        if self._rules.fill_blanks:
            self._improve(column, attribute, self._chooser.value(attribute).donors)
        return column

    def _chosen_address(self, parts: Sequence[str], base: Choice | None) -> dict[str, GoldenColumn]:
        chosen = base or choose_address(self._chooser, parts)
        fuller = fuller_records(self._chooser, parts, chosen.donors)
        if base is None:  # It has the same address, so it can give all the parts that it has.
            first = np.where(fuller == NONE, chosen.donors, fuller)
            chosen, fuller = chosen._replace(donors=first), chosen.donors
        columns = {name: self._column(name, chosen) for name in parts}
        for name, column in columns.items():
            self._improve(column, name, fuller)
        return columns

    def _column(self, attribute: str, choice: Choice) -> GoldenColumn:
        values = self._picker.offers[attribute].texts(choice.donors)
        reasons = np.array([*map(self._reason, choice.reasons)], np.int16)[choice.steps]
        return GoldenColumn(values, choice.donors, reasons, pa.nulls(len(values), pa.string()))

    def _improve(self, column: GoldenColumn, attribute: str, donors: Ints) -> None:
        """Takes the donors' values where the column has none, or only a doubtful one."""
        offers = self._picker.offers[attribute]
        soundness = np.append(np.minimum(offers.quality, Quality.COMMON), Quality.FILLER)
        is_better = soundness[donors] > soundness[column.donors]
        values = offers.texts(np.where(is_better, donors, NONE))
        column.set(is_better, values, donors, self._reason(_FILLED_IN))

    def _take_strictest(self, attribute: str, tag: Tag) -> None:
        picker, offers = self._picker, self._picker.offers[attribute]
        strictest_first = np.argsort(-strictness(offers.every_text, tag), kind="stable")
        cluster_of, every = picker.cluster_of[offers.every_owner], strictest_first >= 0
        places = first_of_each(strictest_first, every, cluster_of, picker.clusters)
        values = offers.every_text.take(pa.array(places, mask=places == NONE))
        donors = np.append(offers.every_owner, NONE)[places]
        self.columns[attribute].set(self._everywhere, values, donors, self._reason(FLAG_RULES[tag]))

    def _add_up(self, attribute: str, reason: str, *, keeps_lone_values: bool = False) -> None:
        column, (sums, counts, warnings) = self.columns[attribute], add_up(self._picker, attribute)
        stays = as_mask(column.values.is_valid()) & ((counts == 1) | as_mask(sums.is_null()))
        column.set(~(stays & keeps_lone_values), sums, NONE, self._reason(reason))
        column.warnings, self.sums[attribute] = warnings, sums

    def _apply_column_rules(self) -> None:
        picker = self._picker
        for number, rule in enumerate(self._rules.column_rules, 1):
            reason = f"column rule {number}: {rule.pick or rule.action}"
            if rule.pick:
                donors = picker.best(picker.apply(rule.pick, picker.everyone))
                for name in rule.attributes:
                    values = picker.offers[name].texts(donors)
                    self.columns[name].set(donors != NONE, values, donors, self._reason(reason))
            elif rule.action is Action.SUM:
                for name in rule.attributes:
                    self._add_up(name, reason)
            else:
                for name in rule.attributes:
                    values = self._collected(name)
                    self.columns[name].set(self._everywhere, values, NONE, self._reason(reason))

    def _collected(self, attribute: str) -> pa.Array:
        offers = self._picker.offers[attribute]
        is_offered = offers.every_quality > Quality.FILLER
        clusters = self._picker.cluster_of[offers.every_owner[is_offered]]
        texts = offers.every_text.filter(is_offered)
        firsts = np.unique(combined_codes([clusters, codes_of(fold(texts))]), return_index=True)[1]
        lists = gather(clusters[firsts], texts.take(firsts), self._picker.clusters)
        return blank_to_null(pc.binary_join(lists, BETWEEN_VALUES))

    def _apply_overrides(self, overrides: Sequence[Override]) -> None:
        """Applies the overrides. The latest wins where two meet in one cluster."""
        picker, reason = self._picker, self._reason(OVERRIDDEN)
        targets = overridden_clusters(overrides, picker.originals, picker.cluster_of)
        for name in {each.attribute for each in overrides} & self.columns.keys():
            given = {
                target: each.value or None
                for each, target in zip(overrides, targets, strict=True)
                if each.attribute == name and target != NONE
            }
            places = np.full(picker.clusters, NONE)
            places[list(given)] = np.arange(len(given))
            values = pa.array(given.values(), pa.string()).take(
                pa.array(places, mask=places == NONE)
            )
            self.columns[name].set(places != NONE, values, NONE, reason)

    def _warn_of_minorities(self, attribute: str) -> None:
        """Marks the values that fewer than half of the records with a sound one have."""
        column, is_sound = self.columns[attribute], self._picker.offers[attribute].is_sound
        agreeing = self._chooser.agreements[attribute].agreeing[column.donors]
        agreeing[column.donors == NONE] = 0
        holders = self._picker.counts(is_sound)
        is_minority = (agreeing > 0) & (2 * agreeing < holders)
        some, every = (pa.array(x[is_minority]).cast(pa.string()) for x in (agreeing, holders))
        texts = pc.binary_join_element_wise("only", some, "of", every, "records say so", " ")
        column.warnings = pc.replace_with_mask(column.warnings, is_minority, texts)

    def _reason(self, text: str) -> int:
        if text not in self.reasons:
            self.reasons.append(text)
        return self.reasons.index(text)


def overridden_clusters(
    overrides: Sequence[Override], records: Records, cluster_of: Ints
) -> list[int]:
    """Gives each override the cluster with most of the records that it was made for."""
    rows = records.rows_of([ref for each in overrides for ref in each.records])
    ends = np.cumsum([len(each.records) for each in overrides], dtype=int)
    targets = []
    for theirs in np.split(rows, ends)[:-1]:
        clusters = cluster_of[np.sort(theirs[theirs >= 0])].tolist()
        targets.append(Counter(clusters).most_common(1)[0][0] if clusters else NONE)
    return targets
