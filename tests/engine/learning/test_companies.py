"""Lists of companies, with their sisters and branches. No labels."""

import numpy as np
import pyarrow as pa
import pytest

import samewise
from benchmarks.evaluation.pair_counts import PairCounts
from benchmarks.evaluation.suppliers import generate_suppliers
from mastering.engine.comparing.levels import Level
from mastering.engine.comparing.similarities import Feature, compare
from mastering.engine.core.measures import Measure
from mastering.engine.core.pairs import Pairs
from mastering.engine.core.records import RecordRef
from tests.engine.made_up import index_of
from tests.suppliers import HEADER, ROWS

ONE_NAME = [
    ("United Parcel Service", "UPS"),
    ("British Broadcasting Corporation", "B.B.C."),
    ("Arden Technologies", "Arden Tech"),
    ("Arden Packaging", "Arden Pkg"),
    ("Smith & Jones Freight", "Smith + Jones Frieght"),
    ("Transports Dupont", "Dupont Transports"),
    ("Blue Sky Foods", "BlueSky Foods"),
    ("Kamp Machinefabriek", "Kamp Mach.fabr."),
    ("S.p.A. Rossi", "Rossi S.p.A."),
    ("北京华星科技有限公司", "Beijing Huaxing Technology Co., Ltd."),
]
TWO_NAMES = [
    ("Arden Industrial Packaging Systems", "Arden Industrial Pumping Systems"),
    ("Arden Logistics", "Arden Logistics Holding"),
    ("Arden Growth Partners Fund II", "Arden Growth Partners Fund III"),
    ("Arden Import", "Arden Export"),
    ("AG Capital", "SE Capital"),
    ("北京华星电子有限公司", "北京华星电器有限公司"),
]


def levels(name, pairs, measure=Measure.LEVEL, lean=False):
    values = [each for pair in pairs for each in pair]
    index = index_of(a={name: values, "address": ["1 Elm St"] * len(values)})
    left = np.arange(0, len(values), 2)
    wanted = [Feature(name, x) for x in (measure, *[Measure.TRIGRAM_CONTAINMENT] * (not lean))]
    return compare(index, Pairs.of(left, left + 1), wanted).values[wanted[0]].tolist()


@pytest.mark.parametrize("lean", [False, True])
def test_names_differ_in_their_words_and_not_in_how_those_are_written(lean):
    assert levels("company", ONE_NAME, lean=lean) == [Level.CLOSE] * len(ONE_NAME)
    assert max(levels("company", TWO_NAMES, lean=lean)) <= Level.ALIKE
    assert levels("company", [("Arden", "Arden Logistics")], lean=lean) == [Level.CONTAINED]


def test_legal_forms_and_tax_numbers_are_compared_by_themselves():
    forms = [("A GmbH", "A G.m.b.H."), ("A GmbH", "A AG"), ("ООО А", "A LLC"), ("A", "A AG")]
    *known, missing = levels("company", forms, Measure.LEGAL_FORM)
    assert known == [Level.EQUAL, Level.DIFFERENT, Level.CLOSE]
    assert np.isnan(missing)
    numbers = [("FR40303265045", x) for x in ("303265045", "40303265054", "FR23334175221")]
    assert levels("vat", numbers) == [Level.CONTAINED, Level.CLOSE, Level.DIFFERENT]


def resolved(**options):
    table = pa.table(dict(zip(HEADER, zip(*ROWS, strict=True), strict=True)))
    result = samewise.resolve(table, id_column="id", **options)

    def together(column):
        sets = result.clusters.group_by(column).aggregate([("id", "list")])["id_list"].to_pylist()
        return sorted(" ".join(sorted(each)) for each in sets if len(each) > 1)

    return result, together("entity_id"), together("group_id")


def test_sisters_are_separate_entities_in_one_group():
    result, entities, groups = resolved()

    assert entities == ["arden arden-again arden-branch", "ups ups-again"]
    assert groups == [
        "arden arden-ag arden-again arden-branch arden-holding arden-other-vat arden-trade",
        "kestrel kestrel-branch",
        "ups ups-again",
    ]
    assert any("Is a company with several addresses one entity?" in x for x in result.notes)


def test_the_user_says_whether_branches_are_one_entity():
    result, together, _ = resolved(branches="together")
    _, apart, groups = resolved(branches="apart")

    assert together == ["arden arden-again arden-branch", "kestrel kestrel-branch", "ups ups-again"]
    assert apart == ["arden arden-again", "ups ups-again"]
    assert "arden-branch" in groups[0]
    assert not any("several addresses" in note for note in result.notes)
    with pytest.raises(samewise.Error, match="trained with another answer"):
        resolved(branches="apart", model=result.model)
    with pytest.raises(samewise.Error, match="not a list of companies"):
        samewise.resolve(pa.table({"name": ["Ann", "Bo"]}), branches="apart")


def test_generated_suppliers_from_three_systems():
    sources, truth = generate_suppliers(1_200, seed=0)
    found = samewise.resolve(sources, id_column="id").clusters
    refs = map(RecordRef, found["source"].to_pylist(), found["id"].to_pylist())
    groups, companies, _ = np.array([truth[ref] for ref in refs]).T

    def counts(column, truth):
        return PairCounts.of(np.unique(found[column].to_pylist(), return_inverse=True)[1], truth)

    assert counts("entity_id", companies).precision > 0.94
    assert counts("entity_id", companies).recall > 0.85
    assert counts("group_id", groups).precision > 0.97
    assert counts("group_id", groups).recall > 0.65
