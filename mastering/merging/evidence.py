"""Gives the evidence for the matches of the current clusters.

It follows edits and labels at once.
"""

from dataclasses import replace
from functools import partial

import pyarrow as pa

from labeling.clusters.queries import signed_decisions
from mastering.blocking.store import load_candidates, load_leaders, load_scores
from mastering.engine.evidence.reasons import main_reasons
from mastering.engine.evidence.table import Grounds, evidence_table
from mastering.engine.rules.equality import rule_keys
from mastering.engine.rules.names import checked_conditions
from mastering.engine.settings import Method
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.queries.golden import all_entities
from mastering.entities.queries.rules import data_of


def evidence_of(run: ClusterRun) -> pa.Table:
    criteria = current_outputs(run.project).merge_list.criteria
    return evidence_table(all_entities(Clusters(run)), criteria, _grounds(run))[1]


def _grounds(run: ClusterRun) -> Grounds:
    data, matching, pair_run = data_of(run), run.matching, run.pair_run
    rules = zip(
        matching.rules, checked_conditions(matching.rules, data.prepared.schema), strict=True
    )
    keys = {rule: rule_keys(conditions, data, portable=False) for rule, conditions in rules}
    grounds = Grounds(data.prepared, signed_decisions(run.project), keys)
    if matching.method is Method.GRADED:
        return replace(grounds, grading=load_gradings(run)[-1])
    if pair_run is None:
        return grounds
    grounds = replace(grounds, scored=load_scores(run), threshold=run.threshold)
    if not (pair_run.is_upgraded and pair_run.folder.exists()):
        return grounds
    if pair_run.blocking_version.model.group_identical:
        grounds = replace(grounds, keyed=replace(data.prepared, leader_of=load_leaders(pair_run)))
    return replace(grounds, reasons_for=partial(main_reasons, load_candidates(pair_run), run.model))
