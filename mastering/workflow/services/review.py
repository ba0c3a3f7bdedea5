"""Sends what a cluster run left for review to the front of the desk's queue."""

from labeling.clusters.queries.review import LeftApart
from labeling.pairs.models import Why
from labeling.pairs.queries import open_questions
from labeling.pairs.services.questions import replace_suspects
from mastering.engine.settings import Method
from mastering.entities.models import ClusterRun
from mastering.entities.queries.clusters import Clusters
from mastering.graded.queries.suspects import suspect_notes

MOST_ASKED = 30
"""This many pairs at most are sent for review.

The learner's own questions teach it more, and come only after these.
"""


def ask_for_review(run: ClusterRun) -> None:
    """Sends a run's doubtful pairs to the desk, in place of those of an earlier run."""
    keys = LeftApart(Clusters(run)).unasked()
    if run.matching.method is Method.GRADED:
        notes = suspect_notes(run, keys)
    else:
        # A note would sway the answer, and let a blind audit's questions be told from these.
        notes = dict.fromkeys(run.records.pairs_at(keys[:MOST_ASKED].tolist()), "")
    # Only if need be, since answers wait for the lock until the job commits.
    if notes or open_questions(run.project).filter(why=Why.SUSPECT).exists():
        run.project.lock()
        replace_suspects(run.project, notes)
