from itertools import islice

import msgspec
import numpy as np
import pytest
from scipy.special import expit

from benchmarks.evaluation import steps
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.measures import Measure
from mastering.engine.learning.categories import ScoreCategory, categorize
from mastering.engine.learning.causes import Cause
from mastering.engine.learning.explanations import explain
from mastering.engine.learning.features import Features
from mastering.engine.learning.model import Model
from mastering.engine.learning.regression import Examples, Regression, fit_regression
from mastering.engine.learning.reporting import model_report
from tests.engine.made_up import candidates_of, index_of, index_of_customers


def pair_at(candidates, position):
    records, pairs = candidates.records, candidates.pairs
    return RefPair.of(records.ref(pairs.left[position]), records.ref(pairs.right[position]))


def test_the_same_labels_and_seed_give_the_same_model_in_any_order(town, answers):
    afresh = candidates_of(index_of_customers(town.customers))

    again = steps.resolve(afresh, Decisions(dict(reversed(answers.items()))), seed=0)

    assert again.model == town.matches(answers).model


def test_a_few_labels_that_defy_all_evidence_bind_their_pairs_and_spare_the_rest(town, answers):
    unlikeliest = np.argsort(town.candidates.unsupervised_scores)[:7]
    odd = {pair_at(town.candidates, position): Verdict.MATCH for position in unlikeliest}

    usual, matches = town.matches(answers), town.matches(answers | odd)

    assert town.candidates.pairs.share(matches.clustering.cluster_of)[unlikeliest].all()
    merged, usually_merged = (each.scores > each.model.threshold for each in (matches, usual))
    assert (merged != usually_merged).sum() < 0.02 * usually_merged.sum()


def test_a_model_is_stored_as_json(town, answers):
    learnt = town.matches(answers)

    stored = msgspec.json.decode(msgspec.json.encode(learnt.model), type=Model)

    assert stored.score(town.candidates).tolist() == learnt.scores.tolist()


def test_a_label_outside_the_blocking_is_scored_and_holds(town):
    last = len(town.records) - 1
    pair = RefPair.of(town.records.ref(0), town.records.ref(last))

    matches = town.matches({pair: Verdict.MATCH})

    assert not explain(town.candidates, matches.model, pair).in_blocking
    assert len(matches.pairs) == len(town.candidates.pairs) + 1
    assert matches.clustering.cluster_of[0] == matches.clustering.cluster_of[last]


@pytest.mark.parametrize("duplicate_free", [(), ("crm", "shop")], ids=["plain", "one to one"])
@pytest.mark.parametrize("labels", [0, 40])
def test_an_explanation_adds_up_to_the_score(town, answers, labels, duplicate_free):
    sources = {name: table.to_pydict() for name, table in town.customers.sources.items()}
    candidates = town.candidates
    if duplicate_free:
        candidates = candidates_of(index_of(duplicate_free, **sources))
    decisions = Decisions(dict(islice(answers.items(), labels)))
    candidates = candidates.including(decisions.among(candidates.records).labelled)
    resolution = steps.resolve(candidates, decisions, seed=0)

    for position in np.argsort(resolution.scores)[[0, -1_500, -1_000, -1]]:
        explanation = explain(candidates, resolution.model, pair_at(candidates, position))
        total = sum(each.log_odds for each in explanation.contributions)
        assert expit(total) == pytest.approx(resolution.scores[position], abs=1e-4)


def test_a_missing_value_neither_adds_nor_takes_away(town, answers):
    model = town.matches(answers).model
    parts = [
        each
        for pair in islice(answers, 10)
        for each in explain(town.candidates, model, pair).contributions
    ]

    assert {each.log_odds for each in parts if each.phrase == "missing"} == {0}


def test_the_report_doubts_a_wrong_label(town, answers):
    wrong = pair_at(town.candidates, town.candidates.unsupervised_scores.argmax())
    decisions = Decisions(answers | {wrong: Verdict.DISTINCT})
    resolution = steps.resolve(town.candidates, decisions, threshold=0.45)

    report = model_report(resolution.learnt, decisions, seed=0)

    assert wrong in [each.pair for each in report.doubts[:3]]
    assert sum(report.histogram) == sum(report.categories) == len(resolution.pairs)
    assert [each.labels for each in report.changes] == [61, 71, 81, 91, 101]


@pytest.mark.parametrize("threshold", [0.05, 0.45, 0.99])
def test_high_starts_at_the_threshold(threshold):
    found = [categorize(score, threshold) for score in (0, threshold - 1e-6, threshold, 1)]

    expected = [
        ScoreCategory.NON_MATCH,
        ScoreCategory.MODERATE,
        ScoreCategory.HIGH,
        ScoreCategory.EXACT,
    ]
    assert [each.category for each in found] == expected
    assert [each.strength for each in found] == pytest.approx([0, 1, 0, 1], abs=1e-3)


def test_the_regression_keeps_log_odds_that_are_right_and_learns_what_they_lack():
    random = np.random.default_rng(0)
    log_odds, columns = random.normal(0, 3, 20_000), random.normal(size=(20_000, 2))
    is_match = random.random(20_000) < expit(log_odds + columns @ [2, 0] - 1)
    features = Features(columns, (Cause.of("a"), Cause.of("b")))

    fitted = fit_regression([Examples(np.arange(20_000), is_match, 1)], log_odds, features)

    found = [fitted.trust, *fitted.coefficients, fitted.intercept]
    assert found == pytest.approx([1, 2, 0, -1], abs=0.1)
    assert fitted.shrunk(0) == Regression(1, (0, 0), 0)


@pytest.mark.parametrize("labels", [0, 40])
def test_the_starting_point_is_the_same_for_all_pairs_of_the_same_sources(town, answers, labels):
    model, starts = town.matches(dict(islice(answers.items(), labels))).model, {}

    for position in np.argsort(town.candidates.unsupervised_scores)[::-200]:
        pair = pair_at(town.candidates, position)
        start = explain(town.candidates, model, pair).contributions[0]
        starts.setdefault((pair.left.source, pair.right.source), []).append(start.log_odds)

    assert max(map(len, starts.values())) > 3
    assert {len(set(each)) for each in starts.values()} == {1}


def test_a_score_is_the_posterior_probability_that_the_manual_states():
    """Worked out pair by pair from the stored model, with no tables of weights."""
    names = ["Arden Mill", "Arden Mill", "Arden Mil", "Bexley Mill", "Corvin Yard", "Dalmar 2"]
    candidates = candidates_of(index_of(a={"name": names, "year": ["1990"] * 4 + ["1985", None]}))
    model, values = candidates.unsupervised, candidates.similarities.values

    def bayes_factor(comparison, chances, at):
        level = values[comparison.feature][at]
        if np.isnan(level):
            return 1
        u = comparison.u[int(level)]
        if comparison.coincidence and level >= Level.CONTAINED:
            idf = values[Feature(comparison.feature.attribute, Measure.IDF)][at]
            share = np.exp(-round(4 * idf) / 4)
            share *= min(1, comparison.coincidence * comparison.filled**2 * share)
            u = share if level == Level.EQUAL else max(u, share)
        return (chances[0] + (level > 0) * chances[int(level)] / u) ** comparison.discount

    def odds(kind, at):
        weighed = [*zip(model.comparisons, kind.chances, strict=True)]
        if any(x.role is kind.differs_in and np.isnan(values[x.feature][at]) for x, _ in weighed):
            return 0
        lead = candidates.observed.leads[at]
        factors = [bayes_factor(*each, at) for each in weighed]
        return (
            np.exp(kind.priors[0])
            * np.prod(factors)
            * kind.leads[lead]
            / model.kinds[0].leads[lead]
        )

    all_odds = np.array([[odds(x, at) for x in model.kinds] for at in range(len(candidates.pairs))])
    assert len(model.kinds) == 4
    assert candidates.unsupervised_scores == pytest.approx(
        all_odds[:, 0] / (1 + all_odds.sum(axis=1)), abs=1e-4
    )
