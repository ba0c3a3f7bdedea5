"""Takes out of the settings what a change of the schema would leave unable to work.

Only what worked before counts, so that one old fault does not stand in the way of every change.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from mastering.engine.blocking.checking import check_model
from mastering.engine.blocking.model import BlockingModel
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.schema import KEY_TAGS, Schema
from mastering.engine.graded.rules import GradedRules, parse_key
from mastering.engine.graded.values import Origin, origin_of
from mastering.engine.merge_list.rules import Criterion, MergeRules
from mastering.engine.settings import Matching, Outputs
from mastering.engine.survivorship.rules import ColumnRule, Pick, Survivorship

_Part = TypeVar("_Part")
_Pick = TypeVar("_Pick", Pick, Criterion)
_Check = Callable[[Schema], None]
_SHOWN_CHARACTERS = 200


@dataclass
class Pruning:
    """Removes from settings what a new schema lacks.

    Both schemas, and the settings, call each attribute by the same name.
    """

    before: Schema
    after: Schema
    losses: list[str] = field(default_factory=list)
    """Each loss is told in a sentence."""

    @property
    def departed(self) -> list[str]:
        staying = {each.name for each in self.after.attributes}
        return [each.name for each in self.before.attributes if each.name not in staying]

    def note_schema(self) -> None:
        """Notes what people set on the attributes that go. The schema has dropped it already."""
        for party in self.before.parties:
            sources = {each.name for each in self.after.sources}
            if party.of in sources and party.name not in sources:
                self.losses.append(
                    f"{quoted(party.name)} would no longer be matched or have ids. "
                    "Decisions about it would wait, in case it comes back."
                )
        for name in self.departed:
            if (tag := self.before.tag_of(name)) in KEY_TAGS:
                self._note(tag.label.lower(), name)
        staying = {replace(rule, attribute=None) for rule in self.after.value_rules}
        for rule in self.before.value_rules:
            if rule.attribute in self.departed and replace(rule, attribute=None) not in staying:
                self._note("bad-value rule", f"{rule.attribute}: {rule.value}")

    def blocking(self, model: BlockingModel) -> BlockingModel:
        """Drops a whole clause, since it would make far more pairs without one of its terms."""
        clauses = self._kept(
            "blocking clause",
            model.clauses,
            lambda clause: lambda schema: check_model(BlockingModel((clause,)), schema),
        )
        if clauses:
            return replace(model, clauses=clauses)
        self.losses.append("No clause would be left, so pairs would need a new blocking model.")
        return model

    def outputs(self, outputs: Outputs) -> Outputs:
        has_ids = not self._new_fault(Outputs(first_ids_from=outputs.first_ids_from).check)
        if not has_ids:
            self._note("column of first ids", outputs.first_ids_from)
        pruned = replace(
            outputs,
            matching=self._matching(outputs.matching),
            survivorship=self._survivorship(outputs.survivorship),
            merge_list=self._merge_list(outputs.merge_list),
            first_ids_from=outputs.first_ids_from if has_ids else "",
        )
        # Whatever cannot be taken out by itself, such as a field that graded patterns count on.
        if not _fault(outputs.check, self.before) and (fault := _fault(pruned.check, self.after)):
            self.losses.append(f"The rules would have to be edited before the next run. {fault}")
        return pruned

    def _matching(self, matching: Matching) -> Matching:
        """Drops a whole rule, since it could merge strangers without one of its names."""
        if matching.graded and matching.uses_grades:
            for name in dict.fromkeys(_names_in(matching.graded)):
                was, now = (origin_of(name, each) for each in (self.before, self.after))
                if was and was.attributes and now == Origin((), now.part if now else ""):
                    self.losses.append(f"The graded rules would find {quoted(name)} always blank.")
        rules = self._kept("equality rule", matching.rules, lambda x: Matching(rules=(x,)).check)
        return replace(matching, rules=rules)

    def _survivorship(self, rules: Survivorship) -> Survivorship:
        base_rules = self._kept(
            "survivorship rule",
            rules.base_rules,
            lambda pick: Survivorship(base_rules=(pick,)).check,
            self._with_staying_sources,
        )
        column_rules = self._kept(
            "survivorship rule",
            rules.column_rules,
            lambda rule: Survivorship(column_rules=(rule,)).check,
            self._with_staying_attributes,
        )
        preferred = self._kept(
            "preferred source",
            rules.preferred_sources,
            lambda name: Survivorship(preferred_sources=(name,)).check,
        )
        newest_by = self._kept(
            "date of the newest record",
            [rules.newest_by],
            lambda x: Survivorship(newest_by=x).check,
        )
        return replace(
            rules,
            base_rules=base_rules,
            column_rules=column_rules,
            preferred_sources=preferred,
            newest_by="".join(newest_by),
        )

    def _merge_list(self, rules: MergeRules) -> MergeRules:
        criteria = self._kept(
            "merge list's criterion",
            rules.criteria,
            lambda criterion: MergeRules((criterion,)).check,
            self._with_staying_sources,
        )
        household = self._kept(
            "merge list's household", [rules.household], lambda x: MergeRules(household=x).check
        )
        return replace(rules, criteria=criteria, household="".join(household))

    def _with_staying_sources(self, pick: _Pick) -> _Pick:
        staying = {source.name for source in self.after.sources}
        return replace(pick, sources=tuple(each for each in pick.sources if each in staying))

    def _with_staying_attributes(self, rule: ColumnRule) -> ColumnRule:
        attributes = tuple(each for each in rule.attributes if each not in self.departed)
        pick = self._with_staying_sources(rule.pick) if rule.pick else None
        return replace(rule, attributes=attributes, pick=pick)

    def _kept(
        self,
        noun: str,
        parts: Sequence[_Part],
        check_of: Callable[[_Part], _Check],
        trimmed: Callable[[_Part], _Part] = lambda part: part,
    ) -> tuple[_Part, ...]:
        kept = []
        for part in parts:
            if not self._new_fault(check_of(part)):
                kept.append(part)
            elif _fault(check_of(rest := trimmed(part)), self.after):
                self._note(noun, part)
            else:
                self._note(noun, part, f"become {quoted(str(rest), _SHOWN_CHARACTERS)}")
                kept.append(rest)
        return tuple(kept)

    def _new_fault(self, check: _Check) -> bool:
        return bool(_fault(check, self.after)) and not _fault(check, self.before)

    def _note(self, noun: str, part: object, fate: str = "be removed") -> None:
        self.losses.append(f"The {noun} {quoted(str(part), _SHOWN_CHARACTERS)} would {fate}.")


def _fault(check: _Check, schema: Schema) -> str:
    try:
        check(schema)
    except InputError as error:
        return str(error)
    return ""


def _names_in(rules: GradedRules) -> Iterator[str]:
    yield from (each.attribute for level in rules.levels for each in level.fields)
    yield from (piece.attribute for key in rules.window_keys for piece in parse_key(key))
