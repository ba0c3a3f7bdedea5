"""Tells how large a project is, without reading its records."""

from mastering.projects.models import Project
from mastering.sources.queries import sources_of

MOST_RECORDS_IN_A_PAGE = 100_000


def text_bytes(project: Project) -> int:
    """Estimates the length of all the sources' values from their columns' profiles."""
    profiles = sources_of(project).values_list("profiles", flat=True)
    return round(sum(x["filled"] * x["mean_length"] for columns in profiles for x in columns))


def needs_a_job(records: int) -> bool:
    """Tells whether work on so many records would keep a page waiting for more than a second."""
    return records > MOST_RECORDS_IN_A_PAGE
