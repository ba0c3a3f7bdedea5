"""Counts each pattern's pairs in a project that is too large for the editor to wait for it."""

from typing import Any

import msgspec

from mastering.engine.core.progress import Progress
from mastering.engine.graded.rules import GradedRules
from mastering.graded.queries.patterns import tallies_of
from mastering.jobs.models import Job, Kind
from mastering.jobs.runner import runs


@runs(Kind.PATTERN_COUNTS)
def count_patterns(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Grading pairs", 0)
    rules = msgspec.convert(job.arguments["rules"], GradedRules)
    levels = tallies_of(job.project, rules)
    return {"levels": [[each._asdict() for each in level] for level in levels]}
