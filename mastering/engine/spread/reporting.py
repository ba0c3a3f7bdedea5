"""The report on a model, for pairs in parts."""

import numpy as np

from mastering.engine import pipeline
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.comparing.similarities import Similarities
from mastering.engine.core.arrays import Ints, distinct
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.pairs import Pairs, Scored
from mastering.engine.core.progress import Progress
from mastering.engine.learning.candidates import Candidates
from mastering.engine.learning.fellegi_sunter import UnsupervisedModel
from mastering.engine.learning.model import Model
from mastering.engine.learning.report import Change, ModelReport, counts_by_score
from mastering.engine.reporting import model_report, report_from, steps_back
from mastering.engine.spread.clustering import cluster_parts
from mastering.engine.spread.matching import Matched
from mastering.engine.spread.parts import Parts
from mastering.engine.spread.scoring import Compared, train_and_score


def report_in_parts(
    compared: Compared,
    unsupervised: UnsupervisedModel,
    decisions: Decisions,
    matched: Matched,
    seed: int,
    progress: Progress,
) -> ModelReport:
    model, threshold, scored, _ = matched
    if compared.by_tokens:

        def everything(both: tuple[RecordIndex, Similarities]) -> ModelReport:
            candidates = Candidates(*both, unsupervised)
            learnt = pipeline.resolve(candidates, decisions, seed)
            return model_report(candidates, decisions, learnt, threshold, seed)

        return compared.with_everything().map(everything).collect()[0]

    (taught, wanted), records = compared.taught_by(decisions), compared.cleaned.records
    no_links = records.workers.spread([Pairs.union([])])

    def clusters(by: Model, scores: Parts[Scored], given: Decisions) -> Parts[Ints]:
        return cluster_parts(records, scores, no_links, given, by.threshold).first_of

    changes, after = [], None
    for earlier, *labels in steps_back(decisions, scored.total(lambda x: len(x.pairs)), progress):
        before = clusters(*train_and_score(taught, unsupervised, earlier, None, seed), earlier)
        changed = _records_changed(before, after or clusters(model, scored, decisions))
        changes.append(Change(labels[0], labels[1], changed, changed / len(records)))
        after = before
    counts = np.sum(scored.map(lambda x: counts_by_score(x.scores, threshold)).collect(), axis=0)
    sample = taught.sample(seed, wanted)
    return report_from(sample, unsupervised, decisions, model, threshold, counts, changes, seed)


def _records_changed(before: Parts[Ints], after: Parts[Ints]) -> int:
    """A cluster is named by its first record, and has changed if a record came to or left it."""
    both = before.join(after, lambda one, other: np.stack([one, other]))
    names = np.concatenate(
        both.map(lambda own: distinct(own[:, own[0] != own[1]].ravel())).collect()
    )
    return both.total(lambda own: int(np.isin(own[1], names).sum()))
