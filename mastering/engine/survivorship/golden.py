"""Golden records: a base record, its blanks filled, then column rules, then people's overrides."""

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
from mastering.engine.core.values import codes_of, combined_codes, first, gather, owners
from mastering.engine.preparing.text import blank_to_null, fold
from mastering.engine.survivorship.picking import NONE, Picker
from mastering.engine.survivorship.rules import Action, Survivorship

OVERRIDDEN = "set by a verifier"


@dataclass
class GoldenColumn:
    """One attribute's value for each cluster, spelled as its source spelled it."""

    values: pa.Array
    donors: Ints
    """The record that gave it, or `NONE`."""
    reasons: Ints
    """Places in `Golden.reasons`."""

    def set(self, where: Mask, values: pa.Array, donors: Ints | int, reason: int) -> None:
        self.values = pc.if_else(where, values, self.values)
        self.donors = np.where(where, donors, self.donors)
        self.reasons = np.where(where, reason, self.reasons)


class Golden:
    def __init__(
        self,
        usable: Records,
        prepared: Records,
        cluster_of: Ints,
        rules: Survivorship,
        overrides: Sequence[Override] = (),
    ) -> None:
        """`usable` has the original values, less the bad ones."""
        rules.check(usable.schema)
        self._picker = picker = Picker(usable, prepared, cluster_of)
        self.reasons = [
            "most complete record",
            *(f"base rule {n}: {pick}" for n, pick in enumerate(rules.base_rules, 1)),
        ]
        self.base, by_rule = picker.base(rules)
        filled_in = self._reason("filled a blank")
        self.columns: dict[str, GoldenColumn] = {}
        for name, is_filled in picker.is_filled.items():
            is_blank = ~is_filled[self.base] & rules.fill_blanks
            donors = np.where(is_blank, picker.best(is_filled), self.base)
            reasons = np.where(is_blank, filled_in, by_rule + 1)
            self.columns[name] = GoldenColumn(self._values_at(name, donors), donors, reasons)
        self._apply_column_rules(rules)
        self._apply_overrides(overrides)

    def _apply_column_rules(self, rules: Survivorship) -> None:
        picker, everywhere = self._picker, np.ones(self._picker.clusters, bool)
        for number, rule in enumerate(rules.column_rules, 1):
            reason = self._reason(f"column rule {number}: {rule.pick or rule.action}")
            if rule.pick:
                donors = picker.best(picker.apply(rule.pick, picker.everyone))
                for name in rule.attributes:
                    self.columns[name].set(
                        donors != NONE, self._values_at(name, donors), donors, reason
                    )
            else:
                combine = self._sum if rule.action is Action.SUM else self._collected
                for name in rule.attributes:
                    self.columns[name].set(everywhere, combine(name), NONE, reason)

    def _apply_overrides(self, overrides: Sequence[Override]) -> None:
        """The latest wins where two meet in one cluster."""
        picker, reason = self._picker, self._reason(OVERRIDDEN)
        homes = homes_of(overrides, picker.usable, picker.cluster_of)
        for name in {each.attribute for each in overrides} & self.columns.keys():
            given = {
                home: each.value or None
                for each, home in zip(overrides, homes, strict=True)
                if each.attribute == name and home != NONE
            }
            places = np.full(picker.clusters, NONE)
            places[list(given)] = np.arange(len(given))
            values = pa.array(given.values(), pa.string()).take(
                pa.array(places, mask=places == NONE)
            )
            self.columns[name].set(places != NONE, values, NONE, reason)

    def _reason(self, text: str) -> int:
        self.reasons.append(text)
        return len(self.reasons) - 1

    def _values_at(self, attribute: str, rows: Ints) -> pa.Array:
        return first(self._picker.usable.values[attribute], pa.array(rows, mask=rows == NONE))

    def _collected(self, attribute: str) -> pa.Array:
        values = self._picker.usable.values[attribute]
        clusters, texts = self._picker.cluster_of[owners(values)], values.flatten()
        firsts = np.unique(combined_codes([clusters, codes_of(fold(texts))]), return_index=True)[1]
        lists = gather(clusters[firsts], texts.take(firsts), self._picker.clusters)
        return blank_to_null(pc.binary_join(lists, BETWEEN_VALUES))

    def _sum(self, attribute: str) -> pa.Array:
        picker = self._picker
        amounts = picker.ordering(attribute).numbers(Tag.NUMBER)
        known = ~np.isnan(amounts)
        sums = np.bincount(picker.cluster_of[known], amounts[known], picker.clusters)
        has_any = np.bincount(picker.cluster_of[known], minlength=picker.clusters) > 0
        # Fifteen digits hide the error of adding in binary.
        texts = [
            np.format_float_positional(each, 15, fractional=False, trim="-")
            for each in sums.astype(float)
        ]
        return pa.array(texts, pa.string(), mask=~has_any)


def homes_of(overrides: Sequence[Override], records: Records, cluster_of: Ints) -> list[int]:
    """For each override, the cluster that holds most of the records that it was made for."""
    rows = records.rows_of([ref for each in overrides for ref in each.records])
    ends = np.cumsum([len(each.records) for each in overrides], dtype=int)
    homes = []
    for theirs in np.split(rows, ends)[:-1]:
        clusters = cluster_of[np.sort(theirs[theirs >= 0])].tolist()
        homes.append(Counter(clusters).most_common(1)[0][0] if clusters else NONE)
    return homes
