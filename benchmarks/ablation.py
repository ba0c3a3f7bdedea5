"""Measures what each idea in the model earns, by switching one off at a time.

The product has no such switches, so each is a patch of the one place that holds the idea.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
from markdown_table import head, row
from msgspec import structs
from shapes import NONE

from benchmarks.evaluation.pair_counts import PairCounts
from mastering.engine.clustering import linkage
from mastering.engine.comparing import value_levels
from mastering.engine.core.roles import Role
from mastering.engine.learning import (
    estimation,
    priors,
    questions,
    roles,
    sources,
    stage,
    strangers,
)
from mastering.engine.learning.fellegi_sunter import (
    LEVEL_OF_CELL,
    Comparison,
    Kinship,
    UnsupervisedModel,
)
from mastering.engine.learning.priors import PRIORS

Switch = Callable[[], AbstractContextManager[Any]]
Case = tuple[str, str]
"""A case is a set and a shape."""

NOTHING = "Nothing"


def _without_kind(kind: Kinship) -> AbstractContextManager[Any]:
    tied = estimation._tied

    def never(*arguments: Any) -> Any:
        return tuple(
            structs.replace(x, priors=(-99.0,) * len(x.priors)) if x.kind is kind else x
            for x in tied(*arguments)
        )

    return patch.object(estimation, "_tied", never)


def _without_roles(*dropped: Role) -> AbstractContextManager[Any]:
    def others(index: Any) -> Any:
        return {x: role for x, role in roles.roles_of(index).items() if role not in dropped}

    return patch.object(estimation, "roles_of", others)


def _without_priors() -> AbstractContextManager[Any]:
    """Takes the weight off the priors, which still say where the fit starts."""
    weak = {role: x._replace(match=x.match._replace(pairs=0.01)) for role, x in PRIORS.items()}
    return patch.dict(PRIORS, weak)


def _without_crowding() -> AbstractContextManager[Any]:
    observe = UnsupervisedModel.observe
    return patch.object(UnsupervisedModel, "observe", lambda *given: observe(*given[:3], None))


def _fixed_share(schema: Any, statistics: Any, *_: Any) -> tuple[float, ...]:
    return sources.prior_log_odds(schema, statistics, priors.START_A_RECORD * statistics.records)


def _setting(owner: object, name: str, value: object) -> Switch:
    return partial(patch.object, owner, name, value)


OF_THE_MODEL: dict[str, Switch] = {
    NOTHING: nullcontext,
    "Priors for m": _without_priors,
    "Priors that grow with the file": _setting(priors, "RECORDS_TO_DOUBLE", np.inf),
    "The estimated share of matches": _setting(sources, "match_log_odds", _fixed_share),
    "Relatives": partial(_without_kind, Kinship.RELATIVES),
    "Lookalikes": partial(_without_kind, Kinship.LOOKALIKES),
    "Namesakes": partial(_without_kind, Kinship.NAMESAKES),
    "Moves": _setting(priors, "MOVED", 1e-30),
    "Crowding": _without_crowding,
    "Term-frequency adjustment": _setting(
        Comparison, "_chances_of_cells", lambda self: np.append(self.u, 1)[LEVEL_OF_CELL]
    ),
    "Correlation discount": _setting(strangers, "_discounts", lambda x, *_: np.ones(len(x))),
    "Numbers and codes in a name": partial(_without_roles, Role.NUMBERS, Role.CODES),
    "The whole record": partial(_without_roles, Role.WHOLE_RECORD),
    "Bookkeeping columns": _setting(roles, "_is_bookkeeping", lambda _: False),
    "Common values are no typos": _setting(
        value_levels, "_are_both_common", lambda x: np.zeros(len(x.left), bool)
    ),
    "Learning from clusters": _setting(stage, "_SURE", 1.0),
    "The limit on unlikely pairs": _setting(estimation, "_UNLIKELY_SHARE", 1e30),
    "Ceilings within a source": _setting(sources, "_LOWEST_CEILING", 1),
    "Relief for large merges": _setting(linkage, "_MOST_RELIEF", 1),
}

OF_THE_QUESTIONS: dict[str, Switch] = {
    NOTHING: nullcontext,
    "dedupe's picks": _setting(questions, "_dedupe_picks", lambda *_: iter(())),
}


def table(title: str, results: Mapping[Case, Mapping[str, PairCounts]]) -> Iterator[str]:
    """Means over the sets, and the one file that lost the most F1."""
    shapes = list(dict.fromkeys(shape for _, shape in results))
    yield f"\n### {title}\n"
    yield head(["Switched off"], [*shapes, "Greatest loss"])
    for idea in next(iter(results.values())):
        cells = []
        for shape in shapes:
            counts = [each[idea] for (_, its), each in results.items() if its == shape]
            if shape == NONE:
                cells.append(f"{mean(each.false_per_thousand for each in counts):.1f}")
            else:
                cells.append(f"{mean(each.f1 for each in counts):.3f}")
        losses = {x: y[NOTHING].f1 - y[idea].f1 for x, y in results.items() if x[1] != NONE}
        worst = max(losses, key=losses.__getitem__, default=None)
        is_loss = worst is not None and losses[worst] > 0
        yield row([idea, *cells, f"{', '.join(worst)}: {losses[worst]:.3f}" if is_loss else ""])
