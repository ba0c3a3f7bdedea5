"""Fits the weights that `samewise link` gives to the features of two names, before it sees a file.

It sees only the invented lists of `name_lists.py`, and writes the engine's `linking/prior.json`.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
from name_lists import generate_name_list

from mastering.engine import linking
from mastering.engine.core.records import SourceTable
from mastering.engine.core.schema import Attribute, Feed, Schema, SourceSpec, Tag
from mastering.engine.linking.comparisons import CANDIDATES, Comparisons, compare_rows
from mastering.engine.linking.model import LinkModel
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.regression import Examples, fit_weights
from mastering.engine.linking.training import Trainer, examples_of

_SCHEMA = Schema((Attribute("name", Tag.TEXT),), (SourceSpec("list", {"name": Feed(("name",))}),))
_DEVIATION = 0.7


def _prepared(names: list[str]) -> ReferenceList:
    ids = pa.array([str(number) for number in range(len(names))])
    return ReferenceList.of(SourceTable(ids, pa.table({"name": names})), _SCHEMA)


class Task:
    def __init__(self, seed: int) -> None:
        names = generate_name_list(seed)
        reference, rows = _prepared(names.reference), _prepared(names.rows).rows
        self.trainer, self.size = Trainer(reference, ["name"]), len(reference)
        candidates = reference.nearest(rows, CANDIDATES)
        self.compared: Comparisons = compare_rows(rows, candidates, reference, "name")
        is_true = (candidates == np.array(names.truth)[:, None]) & (candidates >= 0)
        self.chosen = np.where(is_true.any(axis=1), is_true.argmax(axis=1), -1)

    def examples(self, weights: dict[str, tuple[float, float]], *, trained: bool) -> Examples:
        """The true share of matches is given, so that the weights are likelihood ratios."""
        model = LinkModel("name", weights, {}, {}, 0.5, 0.5, self.size)
        if trained:
            model = self.trainer.train(self.compared, self.chosen[:0], weights)
        model = replace(model, match_share=np.mean(self.chosen >= 0).clip(0.05, 0.95))
        return examples_of(model, self.compared, model.name_features(self.compared), self.chosen)


def fit(tasks: list[Task]) -> dict[str, tuple[float, float]]:
    """The second round has the optional words and the siblings' share that the first one finds."""
    names = [*tasks[0].compared.names.features({})]
    weights = dict.fromkeys(names, (0.0, 0.0))
    for trained in (False, True):
        parts = [each.examples(weights, trained=trained) for each in tasks]
        examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        fitted = fit_weights(examples, np.zeros((len(names), 2)), _DEVIATION)
        weights = dict(zip(names, map(tuple, fitted.round(2).tolist()), strict=True))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lists", type=int, default=60)
    weights = fit([Task(seed) for seed in range(parser.parse_args().lists)])
    lines = ",\n".join(f"  {json.dumps(x)}: {json.dumps(each)}" for x, each in weights.items())
    (Path(linking.__file__).parent / "prior.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
