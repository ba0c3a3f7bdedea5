"""Makes the evidence for all the matches of a run."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from mastering.engine.backends.dataset import Dataset
from mastering.engine.backends.partitions import Partitions, zip_with
from mastering.engine.backends.shuffles import tables_in_order
from mastering.engine.clustering.stage import Clusters, Components
from mastering.engine.core.arrays import Ints, offsets_for
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.keys import Entries
from mastering.engine.core.values import owners
from mastering.engine.evidence.reasons import main_reasons
from mastering.engine.evidence.table import Grounds, evidence_table
from mastering.engine.graded.grading import Grading
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.stage import Learnt
from mastering.engine.rules.data import Data
from mastering.engine.rules.equality import rule_keys
from mastering.engine.rules.names import Condition, checked_conditions
from mastering.engine.settings import Method, Outputs
from mastering.engine.survivorship.entities import Entities


def evidence_tables(
    clusters: Clusters,
    entities: Partitions[Entities],
    outputs: Outputs,
    data: Dataset[Data],
    decisions: Decisions,
    learnt: Learnt | None,
    gradings: Partitions[Grading] | None,
) -> Partitions[pa.Table]:
    rules, criteria = outputs.matching.rules, outputs.merge_list.criteria
    grouping, threshold = clusters.grouping, clusters.scores.threshold
    model, nothing = learnt.model if learnt else None, grouping.rows.map(lambda _: None)

    is_by_model = outputs.matching.method is Method.LEARNER

    def table(
        own: Components,
        values: Entities,
        candidates: Candidates | None,
        grading: Grading | None,
        *keys: pa.ListArray,
    ) -> tuple[Ints, pa.Table]:
        grounds = Grounds(
            own.records,
            decisions,
            dict(zip(rules, map(_as_entries, keys), strict=True)),
            grading,
            own.scored if is_by_model else None,
            threshold,
            partial(main_reasons, candidates, model) if candidates and model else None,
        )
        kept, rows = evidence_table(values, criteria, grounds)
        return own.rows[kept], rows

    members = clusters.components.map(lambda own: own.records)
    keys = (data.map(partial(_keys_of_each, x)) for x in checked_conditions(rules, data.schema))
    tables = zip_with(
        table,
        clusters.components,
        entities,
        learnt.pairs.within_each(grouping, members) if learnt else nothing,
        grouping.pairs_within(gradings) if gradings else nothing,
        *map(grouping.gather, keys),
    )
    return tables_in_order(tables)


def _keys_of_each(conditions: Sequence[Condition], data: Data) -> pa.ListArray:
    """Lists a rule's keys by record, so that they can travel with the records."""
    rows, keys = rule_keys(conditions, data, portable=True)
    offsets = offsets_for(rows, len(data.originals)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, keys[np.argsort(rows, kind="stable")])


def _as_entries(keys: pa.ListArray) -> Entries:
    return Entries(owners(keys), keys.flatten().to_numpy())
