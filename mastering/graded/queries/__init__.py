"""Tells how a project uses graded rules, and what they make of one pair."""

from dataclasses import dataclass, replace

import numpy as np
from django.db import models

from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.graded.checking import check_rules, working_levels
from mastering.engine.graded.rules import GradedRules
from mastering.engine.graded.trying import GradedLevel, grade_pair
from mastering.engine.settings import Matching, Method
from mastering.entities.graded_store import levels_of
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.projects.models import Project
from mastering.sources.models import PreparedRun, RunWithRecords


class Use(models.TextChoices):
    CLUSTERS = "clusters", "Make the clusters by these rules"
    GROUPS = "groups", "Only add groups to another method's clusters"
    TRIAL = "trial", "Only try them out"

    @classmethod
    def of(cls, matching: Matching) -> "Use":
        if matching.method is Method.GRADED:
            return cls.CLUSTERS
        return cls.GROUPS if matching.groups else cls.TRIAL


def saved_rules(project: Project) -> GradedRules:
    if rules := current_outputs(project).matching.graded:
        return rules
    raise InputError("There are no graded rules yet.")


def cleaned_run(project: Project) -> PreparedRun:
    run = PreparedRun.current(project)
    if run is None or run.has_newer_data:
        raise InputError("Rules can be tried on the records once their values are cleaned.")
    return run


@dataclass(frozen=True)
class PairGrades:
    levels: list[GradedLevel]
    run: int | None
    """This is the number of the run whose rules these are, or None if no run used them."""


def grades_of(project: Project, pair: RefPair, draft: GradedRules | None = None) -> PairGrades:
    """Grades a pair by a draft, or else the current run's rules, or else the saved ones."""
    run = ClusterRun.current(project)
    origin: RunWithRecords
    if draft is None and run and (levels := levels_of(run)):
        origin, number = run, run.number
    else:
        rules, origin, number = draft or saved_rules(project), cleaned_run(project), None
        check_rules(rules, origin.records.schema)
        levels = [*working_levels(rules, origin.records.schema)]
    found = origin.records.rows_of(pair)
    for ref in set(pair) - found.keys():
        raise InputError(f"There is no record {quoted(ref.id)} in {quoted(ref.source)} to grade.")
    rows = np.array(sorted(found.values()))
    records = origin.records.originals(rows), origin.records.prepared(rows)
    graded = [grade_pair(level, *records) for level in levels]
    if found[pair.left] > found[pair.right]:
        graded = [
            replace(each, fields=[replace(x, left=x.right, right=x.left) for x in each.fields])
            for each in graded
        ]
    return PairGrades(graded, number)
