import numpy as np
from django.core.files import File
from django.db import transaction
from msgspec.structs import replace

from labeling.graded.queries import Use
from labeling.pairs.models import Question, Why
from labeling.pairs.queries import latest_verdicts
from labeling.pairs.services.questions import replace_suspects
from mastering.blocking.store import load_scores
from mastering.engine.core.decisions import RefPair
from mastering.engine.core.errors import InputError
from mastering.engine.core.pairs import pair_keys
from mastering.engine.core.values import codes_of
from mastering.engine.core.yaml_files import MAX_BYTES
from mastering.engine.graded.files import SHIPPED, read_rules, shipped_file
from mastering.engine.graded.linking import SUSPECT_SCORE
from mastering.engine.graded.rules import Category, GradedRules
from mastering.engine.settings import Method
from mastering.entities.graded_store import load_gradings
from mastering.entities.models import ClusterRun
from mastering.entities.queries import current_outputs
from mastering.entities.queries.clusters import Clusters
from mastering.entities.services.settings import change_outputs
from mastering.projects.models import Member, Project, Role
from mastering.sources.queries import required_version

MOST_SUSPECTS_ASKED = 2_000


def rules_from(project: Project, name: str, file: "File[bytes] | None") -> GradedRules:
    """A file's, or else a shipped set."""
    if file is None and name not in SHIPPED:
        raise InputError(f"Give a rule file, or name a rule set: {' or '.join(SHIPPED)}.")
    content = shipped_file(name) if file is None else file.read(MAX_BYTES + 1)
    return read_rules(content, required_version(project).schema)


@transaction.atomic
def save_rules(manager: Member, rules: GradedRules, use: Use) -> None:
    manager.require(Role.MANAGER)
    manager.project.lock()
    saved = current_outputs(manager.project).matching
    other = Method.LEARNER if saved.method is Method.GRADED else saved.method
    method = Method.GRADED if use is Use.CLUSTERS else other
    matching = replace(saved, method=method, graded=rules, groups=use is Use.GROUPS)
    change_outputs(manager, matching=matching)


def ask_about_suspects(run: ClusterRun) -> None:
    """For a job. An earlier run's suspects leave the desk."""
    notes = _open_suspects(run) if run.matching.method is Method.GRADED else {}
    # Only if need be, since answers wait for the lock until the job commits.
    if notes or Question.objects.filter(project=run.project, why=Why.SUSPECT).exists():
        run.project.lock()
        replace_suspects(run.project, notes)


def _open_suspects(run: ClusterRun) -> dict[RefPair, str]:
    """One between any two clusters, since one answer settles them all."""
    grading, (pairs, scores) = load_gradings(run)[-1], load_scores(run)
    cluster_of = codes_of(Clusters(run).every_id())
    places = np.flatnonzero((scores == SUSPECT_SCORE) & ~pairs.share(cluster_of))
    between = pair_keys(cluster_of[pairs.left[places]], cluster_of[pairs.right[places]])
    answered = latest_verdicts(run.project)
    rows = run.records.rows_of(ref for pair in answered for ref in pair)
    ends = [rows[ref] for pair in answered if rows.keys() >= set(pair) for ref in pair]
    settled = pair_keys(cluster_of[ends[0::2]], cluster_of[ends[1::2]])
    keys, firsts = np.unique(between, return_index=True)
    places = places[firsts[~np.isin(keys, settled)]]
    places = places[np.argsort(grading.pattern_of[places], kind="stable")][:MOST_SUSPECTS_ASKED]
    notes = [
        f"A suspect by the pattern {each.name}{f': {each.note}' if each.note else ''}."
        if each.category is Category.SUSPECT
        else f"They pass the pattern {each.name}, but the level above only suspects them."
        for each in grading.level.parsed
    ]
    named = run.records.pairs_at(pairs.keys[places].tolist())
    return {pair: notes[x] for pair, x in zip(named, grading.pattern_of[places], strict=True)}
