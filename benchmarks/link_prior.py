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
from mastering.engine.linking.model import LinkModel, NameWeights, Posterior
from mastering.engine.linking.names import EQUALITIES
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.regression import Examples, fit_weights
from mastering.engine.linking.training import examples_of, optional_words

_SCHEMA = Schema((Attribute("name", Tag.TEXT),), (SourceSpec("list", {"name": Feed(("name",))}),))
_DEVIATION, _DEVIATION_OF_EQUALITY = 0.6, 2


def _prepared(names: list[str]) -> ReferenceList:
    ids = pa.array([str(number) for number in range(len(names))])
    return ReferenceList.of(SourceTable(ids, pa.table({"name": names})), _SCHEMA)


class Task:
    def __init__(self, seed: int) -> None:
        names = generate_name_list(seed)
        reference, rows = _prepared(names.reference), _prepared(names.rows).rows
        self.size = len(reference)
        candidates = reference.nearest(rows, CANDIDATES)
        self.compared: Comparisons = compare_rows(rows, candidates, reference, "name")
        self.matches = 1.0 * ((candidates == np.array(names.truth)[:, None]) & (candidates >= 0))

    def examples(self, weights: NameWeights) -> Examples:
        """Gives examples with the true share of matches, so that weights are likelihood ratios."""
        share = self.matches.sum(axis=1).mean().clip(0.05, 0.95)
        model = LinkModel("name", weights, {}, {}, share, 0.5, self.size)
        posterior = Posterior.of(model.log_odds(self.compared, model.name_features(self.compared)))
        model = replace(model, optional_words=optional_words(self.compared, posterior))
        features = model.name_features(self.compared)
        return examples_of(model, self.compared, features, self.matches)


def fit(tasks: list[Task]) -> NameWeights:
    """Fits in two rounds.

    The second round has the optional words that the first round's weights find.
    """
    names = [*tasks[0].compared.names.features({})]
    fitted = nothing = np.zeros((len(names), 2))
    weights = dict.fromkeys(names, (-9.0, 0.0))
    deviations = np.where(np.isin(names, EQUALITIES), _DEVIATION_OF_EQUALITY, _DEVIATION)[:, None]
    for _ in range(2):
        examples = Examples.concat([each.examples(weights) for each in tasks])
        fitted = fit_weights(examples, nothing, deviations, fitted, most_steps=100)
        weights = dict(zip(names, map(tuple, fitted.round(2).tolist()), strict=True))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lists", type=int, default=120)
    weights = fit([Task(seed) for seed in range(parser.parse_args().lists)])
    lines = ",\n".join(f"  {json.dumps(x)}: {json.dumps(each)}" for x, each in weights.items())
    (Path(linking.__file__).parent / "prior.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
