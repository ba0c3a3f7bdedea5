"""Makes the lists that need every golden record: the warnings, and the mailing list."""

from pathlib import Path

from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.mailing_list.members import Layout
from mastering.engine.mailing_list.stage import NO_MAILING_LIST
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.standing import standing_result
from mastering.entities.queries.stored_tables import Listed, store
from mastering.projects.services.engine import backend_of
from mastering.sources.derived import derived
from mastering.sources.queries.related import schema_for_rules

_ROWS = "rows.parquet"


def _golden_inputs(run: ClusterRun) -> str:
    return str(Freshness(run).golden)


@derived("Find the values to check", _golden_inputs)
def _warnings(run: ClusterRun, folder: Path) -> None:
    with backend_of(run.project):
        store(standing_result(run).warnings(), folder / _ROWS)


@derived("Make the mailing list", _golden_inputs)
def _mailing_list(run: ClusterRun, folder: Path) -> None:
    with backend_of(run.project):
        store(standing_result(run).mailing_list(), folder / _ROWS)


def warning_rows(run: ClusterRun) -> Listed:
    check_on_run(current_outputs(run.project).survivorship, run)
    return Listed(_warnings(run) / _ROWS)


def mailing_layout(run: ClusterRun) -> Layout:
    """Refuses where there can be no list."""
    outputs = replace(current_outputs(run.project), matching=run.matching)
    check_on_run(outputs.survivorship, run)
    layout = Layout.of(schema_for_rules(run.project, run.records_as_named_now.schema), outputs)
    if not layout.address and not Groups.of(Clusters(run)):
        raise InputError(NO_MAILING_LIST)
    return layout


def mailing_rows(run: ClusterRun) -> Listed:
    mailing_layout(run)
    return Listed(_mailing_list(run) / _ROWS)
