"""Gives two records' cleaned values, by which a page tells what really differs between them."""

from functools import lru_cache

import numpy as np

from mastering.blocking.models import PairRun
from mastering.engine.core.records import BETWEEN_VALUES, RecordRef
from mastering.engine.core.schema import Tag, legal_form_of
from mastering.entities.models import ClusterRun
from mastering.projects.models import Project
from mastering.sources.queries.records import RecordValues

_NAMES = (Tag.GIVEN_NAME, Tag.SURNAME, Tag.FULL_NAME)


def cleaned_values(
    project: Project, left: RecordValues, right: RecordValues
) -> dict[str, tuple[str, str]]:
    """Gives each attribute's two values as the current run cleaned them.

    An attribute is left out if it is not cleaned, or if its values have changed since the run.
    """
    run = PairRun.current(project) or ClusterRun.current(project)
    if run is None:
        return {}
    shown = tuple((name, value, right.values[name]) for name, value in left.values.items())
    return _in_run(run, run.created_at, (left.ref, right.ref), shown)


@lru_cache(256)
def _in_run(
    run: PairRun | ClusterRun,
    created_at: object,
    refs: tuple[RecordRef, RecordRef],
    shown: tuple[tuple[str, str, str], ...],
) -> dict[str, tuple[str, str]]:
    """Reads a pair's cleaned values from a run.

    The desk asks for each pair several times. A database that is made anew repeats its ids.
    """
    files, now = run.records_as_named_now, {name: values for name, *values in shown}
    row_of = files.rows_of(refs)
    if len(row_of) < 2:
        return {}
    rows = np.array(sorted(row_of.values()))
    places = np.searchsorted(rows, [row_of[ref] for ref in refs])
    cleaned = files.cleaned(rows)
    # Cleaning takes Jr. and Sr. off a name, and those two must never look the same.
    one, other = cleaned.known_kinds
    names = [x.name for x in files.schema.cleaned if one & other or x.tag not in _NAMES]
    found = {}
    for name, written in files.original_values(names, rows).items():
        then = [{*each} for each in written.take(places).to_pylist()]
        if name in now and all(map(_is_spelled_by, now[name], then)):
            parts = [cleaned.values[x] for x in (name, legal_form_of(name)) if x in cleaned.values]
            first, second = (
                " ".join(value for part in parts for value in sorted(part[place].as_py()))
                for place in places
            )
            found[name] = first, second
    return found


def _is_spelled_by(shown: str, values: set[str]) -> bool:
    """Tells whether a page's text shows just these values, in any order."""
    return {*shown.split(BETWEEN_VALUES)} == {*BETWEEN_VALUES.join(values).split(BETWEEN_VALUES)}
