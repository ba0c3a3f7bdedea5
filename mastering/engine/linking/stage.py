"""Follows a row from the file to its match: clean, search, compare, score and decide."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from mastering.engine.core.arrays import Floats, Ints
from mastering.engine.core.errors import InputError
from mastering.engine.core.progress import Progress, unwatched
from mastering.engine.core.records import Records
from mastering.engine.core.threads import in_threads
from mastering.engine.linking.answers import Answer, answer_of, answered_records, value_keys
from mastering.engine.linking.columns import records_of
from mastering.engine.linking.comparisons import CANDIDATES, Comparisons, compare_rows
from mastering.engine.linking.links import SHOWN, Links, Status
from mastering.engine.linking.model import LinkModel, prior_name_weights
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.rows import CleanedRows
from mastering.engine.linking.training import Trainer
from mastering.engine.pairing.attributes import Placing
from mastering.engine.preparing.formats import InferredFormats, formats_of
from mastering.engine.preparing.prepare import prepare

DEFAULT_PRECISION = 0.9
LOWEST_PRECISION = 0.5

_BATCH_ROWS = 4_000
_LEAST_MATCH = 0.5
_LEAST_REVIEW = 0.1


def link(
    paired: Placing,
    reference: ReferenceList,
    answers: Sequence[Answer] = (),
    precision: float = DEFAULT_PRECISION,
    model: LinkModel | None = None,
    progress: Progress = unwatched,
) -> Links:
    """Finds each row in the list. With a `model`, its threshold holds and answers teach nothing."""
    check_precision(precision)

    # Rows with the same values are worked once. In order of their keys, any batch is a fair sample.
    originals = records_of(paired)
    keys = value_keys(originals, originals.values)
    _, firsts, group_of = np.unique(keys, return_index=True, return_inverse=True)
    originals = originals.take(firsts)

    # Clean the rows as the list's were.
    formats = InferredFormats([model.formats], []) if model else formats_of(originals)
    rows = _cleaned(originals, formats)
    attributes = [each for each in rows.filled if reference.totals[each].filled]
    if model:
        attributes = [each for each in attributes if each == model.name or each in model.attributes]
    rows = rows.keeping(attributes)

    # An answer whose match has left the list no longer holds.
    listed = reference.rows_of([each.match_id or "" for each in answers])
    holds = [row >= 0 or x.match_id is None for x, row in zip(answers, listed, strict=True)]
    lost = [each for each, is_held in zip(answers, holds, strict=True) if not is_held]
    answers, listed = [*compress(answers, holds)], listed[np.array(holds, bool)]

    # Train on the answers and a sample of the rows.
    answered, is_trained = answer_of(originals, answers), model is not None
    if model is None:
        progress("Learning", 0)
        unanswered = rows.take(np.flatnonzero(answered < 0)[:_BATCH_ROWS])
        taught = _cleaned(answered_records(answers, originals.schema), formats).keeping(attributes)
        model = _trained(taught + unanswered, answers, reference)
        model = replace(model, formats=formats.by_source[0])

    # Score, and let the answers overrule the scores.
    candidates, scores = _scored(rows, reference, model, progress)
    is_refused = _settle(candidates, scores, answered, answers, listed, reference)
    order = np.argsort(np.where(candidates < 0, 1, -scores), axis=1, kind="stable")[:, :SHOWN]
    candidates = np.take_along_axis(candidates, order, 1)
    scores = np.take_along_axis(scores, order, 1)

    # Match as many as the precision allows.
    best = np.where(is_refused, 0, scores[:, 0])
    if not is_trained:
        model = replace(model, threshold=threshold_for(best, np.bincount(group_of), precision))
    is_sure = scores[:, 0] >= model.threshold
    is_doubtful = np.where(is_refused, is_sure, scores.sum(axis=1) >= _LEAST_REVIEW)
    statuses = np.select(
        [best >= model.threshold, is_doubtful], [Status.MATCH, Status.REVIEW], Status.NONE
    )
    return Links(
        reference,
        model,
        originals,
        group_of,
        candidates,
        scores,
        statuses,
        answered >= 0,
        lost,
        formats.doubts,
    )


def check_precision(precision: float) -> None:
    if not LOWEST_PRECISION <= precision <= 1:
        raise InputError(
            f"The precision must be from {LOWEST_PRECISION} to 1: at 0.9, nine matches in ten "
            "should be right."
        )


def threshold_for(scores: Floats, sizes: Ints, precision: float) -> float:
    """Gives the lowest score down to which the matches' mean score reaches the precision.

    However sure the others are, a row that is more likely wrong than right is never a match.
    """
    levels, level_of = np.unique(-scores, return_inverse=True)
    counts = np.bincount(level_of, sizes)
    means = np.cumsum(-levels * counts) / np.cumsum(counts)
    allowed = -levels[(means >= precision) & (-levels > _LEAST_MATCH)]
    return float(allowed.min(initial=precision))


def _cleaned(originals: Records, formats: InferredFormats) -> CleanedRows:
    """Cleans the file's rows.

    No value is too widely shared here: a file may name one row of the list again and again.
    """
    return CleanedRows.of(originals, prepare(originals, formats=formats, shared={}))


def _compared(rows: CleanedRows, reference: ReferenceList, name: str | None) -> Comparisons:
    name = name if name in rows.attributes else None
    return compare_rows(rows, reference.nearest(rows, CANDIDATES), reference, name)


def _trained(rows: CleanedRows, answers: Sequence[Answer], reference: ReferenceList) -> LinkModel:
    """Trains the model. The first rows are those of the answers."""
    trainer = Trainer(reference, rows.attributes)
    compared = _compared(rows, reference, trainer.name)
    verdicts = _verdicts(compared.candidates[: len(answers)], answers, reference)
    return trainer.train(compared, verdicts, prior_name_weights())


def _verdicts(candidates: Ints, answers: Sequence[Answer], reference: ReferenceList) -> Ints:
    """Gives what each row's answer says of each of its candidates."""
    ids = iter(reference.ids.take(candidates.clip(min=0).ravel()).to_pylist())
    said = [each.verdict_on(next(ids)) for each in answers for _ in range(CANDIDATES)]
    return np.array(said, int).reshape(candidates.shape)


def _scored(
    rows: CleanedRows, reference: ReferenceList, model: LinkModel, progress: Progress
) -> tuple[Ints, Floats]:
    def score(start: int) -> tuple[Ints, Floats]:
        batch = rows.take(np.arange(start, min(start + _BATCH_ROWS, len(rows))))
        compared = _compared(batch, reference, model.name)
        return compared.candidates, model.scores(compared)

    batches: list[tuple[Ints, Floats]] = []
    for batch in in_threads(score, range(0, len(rows), _BATCH_ROWS)):
        progress("Matching", len(batches) * _BATCH_ROWS / len(rows))
        batches.append(batch)
    candidates, scores = map(np.concatenate, zip(*batches, strict=True))
    return candidates, scores


def _settle(
    candidates: Ints,
    scores: Floats,
    answered: Ints,
    answers: Sequence[Answer],
    listed: Ints,
    reference: ReferenceList,
) -> np.ndarray:
    """Makes each answer's match certain, or drops what it refused and marks the row."""
    is_refused = np.zeros(len(answered), bool)
    for group in np.flatnonzero(answered >= 0).tolist():
        answer, match, own = answers[answered[group]], listed[answered[group]], candidates[group]
        is_refused[group] = match < 0
        if match >= 0:
            own[-1] = own[-1] if match in own else match
            scores[group] = own == match
        else:
            dropped = _verdicts(own[None], [answer], reference)[0] < 0
            own[dropped], scores[group, dropped] = -1, 0
    return is_refused
