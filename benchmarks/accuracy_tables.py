"""Writes what the accuracy benchmark measured, as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple, Self

from markdown_table import head, row
from shapes import NONE

from benchmarks.evaluation.calibration import Calibration
from benchmarks.evaluation.pair_counts import PairCounts

_FEW_LABELS, _MANY_LABELS = 25, 100
_GOOD_F1 = 0.98


class Outcome(NamedTuple):
    counts: PairCounts
    calibration: Calibration
    refit_seconds: float
    """It is the median so far, in CPU time."""
    runs: int = 1

    @classmethod
    def pooled(cls, parts: Sequence["Outcome"]) -> Self:
        return cls(
            PairCounts.pooled([each.counts for each in parts]),
            Calibration.pooled([each.calibration for each in parts]),
            median(each.refit_seconds for each in parts),
            sum(each.runs for each in parts),
        )


Curve = Mapping[int, Outcome]
"""It has an outcome for each number of labels, in rising order."""
Results = Mapping[tuple[str, str], Curve]
"""It has a curve for each set in each shape."""


def report(results: Results, with_details: bool) -> Iterator[str]:
    stops = list(next(iter(results.values())))
    for stop in stops:
        yield f"\n### F1 with {stop or 'no'} labels\n"
        if any(shape == NONE for _, shape in results):
            yield f"For `{NONE}`, false pairs per 1,000 records.\n"
        yield from _sets_by_shapes(results, stop, figure)
    for stop in sorted({stops[0], stops[-1]}):
        yield f"\n### Calibration error with {stop or 'no'} labels\n"
        yield "Among pairs that score over 0.1, whose number in a run is in brackets.\n"
        yield from _sets_by_shapes(results, stop, _calibration)
    if 0 in stops and {_FEW_LABELS, _MANY_LABELS} & {*stops}:
        yield "\n### Where labels fall short\n"
        misses = [
            row([name, shape, *miss])
            for (name, shape), curve in results.items()
            for miss in shortfalls(shape, curve)
        ]
        headings = head(["Set", "Shape", "Shortfall"], ["No labels", "With labels", "Errors"])
        yield from [headings, *misses] if misses else ["Nowhere."]
    if with_details:
        yield "\n### Details\n"
        yield from _details(results)


def figure(shape: str, outcome: Outcome) -> str:
    """Gives F1, or the rate of false pairs for a file with no duplicates, where F1 is mute."""
    counts = outcome.counts
    return f"{counts.false_per_thousand:.1f}" if shape == NONE else f"{counts.f1:.4f}"


def shortfalls(shape: str, curve: Curve) -> Iterator[list[str]]:
    """Yields the goals that a curve misses.

    Errors are false and missed pairs, summed over the seeds.
    """
    before = curve[0].counts

    def cells(stop: int, what: str) -> list[str]:
        figures = [figure(shape, curve[each]) for each in (0, stop)]
        errors = f"{before.errors:,} to {curve[stop].counts.errors:,}"
        return [f"{stop} labels {what}", *figures, errors]

    if _FEW_LABELS in curve:
        after = curve[_FEW_LABELS].counts
        if after.errors > before.errors if shape == NONE else after.f1 < before.f1:
            yield cells(_FEW_LABELS, "do worse than none")
    if _MANY_LABELS in curve:
        after = curve[_MANY_LABELS].counts
        if 2 * after.errors > before.errors and after.f1 < _GOOD_F1:
            yield cells(_MANY_LABELS, f"neither halve the errors nor reach {_GOOD_F1}")


def _sets_by_shapes(
    results: Results, stop: int, cell: Callable[[str, Outcome], str]
) -> Iterator[str]:
    names, shapes = (list(dict.fromkeys(each)) for each in zip(*results, strict=True))
    yield head(["Set"], shapes)
    for name in names:
        yield row([name, *(cell(shape, results[name, shape][stop]) for shape in shapes)])


def _calibration(_: str, outcome: Outcome) -> str:
    pairs, error = outcome.calibration.pairs, outcome.calibration.error
    return f"{error:.3f} ({-(-pairs // outcome.runs):,})" if pairs else "–"


def _details(results: Results) -> Iterator[str]:
    figures = ["Labels", "Seeds", "Records", "True pairs", "False pairs", "Precision", "Recall"]
    yield head(["Set", "Shape"], [*figures, "F1", "Refit, CPU s"])
    for (name, shape), curve in results.items():
        for stop, (counts, _, refit_seconds, runs) in curve.items():
            totals = (counts.records, counts.real, counts.claimed - counts.right)
            cells = [name, shape, str(stop), str(runs), *(f"{each / runs:,.0f}" for each in totals)]
            cells += [f"{each:.4f}" for each in (counts.precision, counts.recall, counts.f1)]
            yield row([*cells, f"{refit_seconds:.2f}"])
