"""Works out all that the editor says about a draft: its fault, warnings and counts."""

from dataclasses import dataclass, field
from typing import Self

from mastering.engine.core.errors import InputError
from mastering.engine.graded.checking import check_rules, never_firing
from mastering.engine.graded.outcomes import Tally
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.values import Origin, origin_of
from mastering.entities.queries import current_outputs
from mastering.graded.drafts import Draft, LevelDraft
from mastering.graded.queries.patterns import tallies_of
from mastering.projects.models import Project
from mastering.sources.queries import current_schema

_ROWS_BELOW_THE_PATTERNS = 2


@dataclass
class CheckedLevel:
    draft: LevelDraft
    origins: list[Origin | None]
    warnings: dict[int, str] = field(default_factory=dict)
    tallies: list[Tally] = field(default_factory=list)

    @property
    def rows(self) -> list[tuple[str, Tally | None]]:
        """Gives a row for each pattern, one for pairs that fit none, and one for the rest."""
        places = range(len(self.draft.patterns) + _ROWS_BELOW_THE_PATTERNS)
        return [
            (self.warnings.get(n, ""), self.tallies[n] if self.tallies else None) for n in places
        ]


@dataclass
class Checked:
    levels: list[CheckedLevel]
    is_saved: bool = False
    error: str = ""
    rules: GradedRules | None = None
    """These are the draft's rules, if it has no fault."""

    @classmethod
    def of(cls, project: Project, draft: Draft) -> Self:
        """Checks a draft, and counts nothing yet."""
        schema, saved = current_schema(project), current_outputs(project).matching.graded
        checked = cls([CheckedLevel(each, [None] * len(each.fields)) for each in draft.levels])
        try:
            rules = draft.parse()
            checked.is_saved = saved is not None and Draft.of(saved).parse() == rules
            check_rules(rules, schema)
            for shown, level in zip(checked.levels, rules.levels, strict=True):
                shown.origins = [origin_of(each.attribute, schema) for each in level.fields]
                shown.warnings = never_firing(level, schema)
            checked.rules = rules
        except InputError as refusal:
            checked.error = str(refusal)
        return checked

    def count(self, project: Project) -> None:
        try:
            counted = tallies_of(project, self.rules) if self.rules else []
        except InputError as refusal:
            self.error = str(refusal)
            return
        for shown, tallies in zip(self.levels, counted, strict=False):
            shown.tallies = tallies
