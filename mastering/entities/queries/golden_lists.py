"""Makes the lists that need every golden record: the warnings, and the mailing list."""

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from mastering.engine.core.errors import InputError
from mastering.engine.mailing_list.members import Layout, members_of
from mastering.engine.mailing_list.stage import NO_MAILING_LIST, mailing_list
from mastering.entities.models import ClusterRun
from mastering.entities.queries import check_on_run, current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.freshness import Freshness
from mastering.entities.queries.golden import all_entities
from mastering.entities.queries.groups import Groups
from mastering.entities.queries.stored_tables import Listed, stored
from mastering.sources.queries.related import schema_for_rules


def warning_rows(run: ClusterRun) -> Listed:
    def make() -> list[pa.Table]:
        return [all_entities(Clusters(run)).warnings()[1]]

    return Listed(stored(run, "warnings", Freshness(run).golden, ["rows"], make)[0])


def mailing_layout(run: ClusterRun) -> Layout:
    """Refuses where there can be no list."""
    outputs = replace(current_outputs(run.project), matching=run.matching)
    check_on_run(outputs.survivorship, run)
    layout = Layout.of(schema_for_rules(run.project, run.records_as_named_now.schema), outputs)
    if not layout.address and not Groups.of(Clusters(run)):
        raise InputError(NO_MAILING_LIST)
    return layout


def mailing_rows(run: ClusterRun) -> Listed:
    layout = mailing_layout(run)

    def make() -> list[pa.Table]:
        entities = all_entities(Clusters(run))
        members = members_of(entities, layout, np.arange(len(entities.ids)))
        return [mailing_list(members, layout)[1]]

    return Listed(stored(run, "mailing", Freshness(run).golden, ["rows"], make)[0])
