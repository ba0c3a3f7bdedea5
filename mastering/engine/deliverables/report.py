"""Writes `report.html`, one printable page that needs no server and loads nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, StrictUndefined

from mastering.engine.core.arrays import Ints
from mastering.engine.core.pairs import split_keys
from mastering.engine.core.records import as_one_text
from mastering.engine.deliverables.account import Account
from mastering.engine.deliverables.outcome import (
    SURE,
    Outcome,
    largest_first,
    least_sure_first,
)
from mastering.engine.identity.cluster_names import cluster_names

_TEMPLATE = Path(__file__).with_name("report.html")
_EXAMPLES = 3
_MOST_RECORDS = 5
_MOST_COLUMNS = 6
_LONGEST_VALUE = 120


class _Line(NamedTuple):
    record: str
    confidence: float
    values: list[str]


class _Example(NamedTuple):
    name: str
    size: int
    confidence: float
    """This is the confidence of the group's least sure record, or the score of a pair."""
    columns: list[str]
    lines: list[_Line]


def report_page(outcome: Outcome, account: Account) -> bytes:
    least_sure = outcome.first_clusters(least_sure_first, _EXAMPLES)
    largest = outcome.first_clusters(largest_first, _EXAMPLES)
    largest = [rows for rows in largest if rows[0] not in {each[0] for each in least_sure}]
    keys, scores = outcome.review.first(_EXAMPLES)
    pairs = np.transpose(split_keys(keys))
    examples = _examples(outcome, account, [*largest, *least_sure, *pairs])
    groups, apart = examples[: len(examples) - len(pairs)], examples[len(examples) - len(pairs) :]

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"number": "{:,}".format, "percent": percent}
    page = environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        account=account,
        background=account.background,
        sure=SURE,
        largest=groups[: len(largest)],
        least_sure=groups[len(largest) :],
        apart=[x._replace(confidence=score) for x, score in zip(apart, scores, strict=True)],
    )
    return page.encode()


def percent(share: float) -> str:
    """Writes a percentage, never rounding a doubt away to 100% or a little to 0%."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{min(share, 0.999) if share < 1 else 1:.1%}".replace(".0%", "%")


def _examples(outcome: Outcome, account: Account, clusters: Sequence[Ints]) -> list[_Example]:
    """Shows each by its least confident records, in the columns that weigh the most."""
    if not clusters:
        return []
    wanted = np.unique(np.concatenate(clusters))
    records, standings = outcome.originals.gather(wanted), outcome.standings.gather(wanted)
    confidence, schema = standings["confidence"].to_numpy(), records.schema
    by_weight = [each.attribute for each in account.background.importances]
    telling = [x for x in dict.fromkeys([*by_weight, *(x.name for x in schema.compared)]) if x]

    def example(rows: Ints) -> _Example:
        at = np.searchsorted(wanted, rows)
        name = cluster_names(records.take(at), np.zeros(len(at), int))[0].as_py()
        at = np.sort(at[np.argsort(confidence[at], kind="stable")[:_MOST_RECORDS]])
        shown = records.take(at)
        texts = {name: as_one_text(each).to_pylist() for name, each in shown.values.items()}
        chosen = [each for each in telling if any(texts.get(each, ()))][:_MOST_COLUMNS]
        columns = [each for each in texts if each in chosen]
        lines = [
            _Line(" ".join(shown.ref(n)), confidence[row], [_cut(texts[x][n]) for x in columns])
            for n, row in enumerate(at)
        ]
        return _Example(name, len(rows), confidence[at].min(), columns, lines)

    return [*map(example, clusters)]


def _cut(text: str | None) -> str:
    return f"{text[:_LONGEST_VALUE]}…" if text and len(text) > _LONGEST_VALUE else text or ""
