import datetime
import pickle
import random
import re
import subprocess
import sys
from decimal import Decimal
from math import log
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import samewise
from benchmarks.evaluation.pairwise import pairwise_accuracy
from mastering.engine.core.own_columns import CERTAINTY
from mastering.engine.evaluation.customers import generate_customers

MANUAL = Path(__file__).parents[1] / "docs/python.md"
BIG = 2**60 + 1  # no float holds it
TYPED = pa.table(
    {
        "id": pa.array([30, 4, BIG]),
        "email": ["ann@lee.org", "ann@lee.org", "bob@ray.org"],
        "points": [BIG, None, None],
        "weight": pa.array([None, 0.1, 2], pa.float32()),
        "joined": [datetime.date(2020, 2, 3), None, None],
        "seen": [datetime.datetime(2021, 5, 6, 7, 8, tzinfo=datetime.UTC), None, None],
        "paid": [Decimal("1.50"), None, Decimal("20.00")],
        "is_member": [None, False, None],
        "remark": [None, None, "café"],
        "labels": [["a", "b"], None, ["c"]],
    }
)
TWO = pa.table({"id": [1, 2], "name": ["Ann Lee", "Bob Ray"]})


def people(seed):
    """One frame with integer ids that are not in order, and each id's person."""
    customers = generate_customers(150, seed=seed)
    frame = customers.sources["crm"].to_pandas()
    persons = [customers.person_of["crm", each] for each in frame["id"]]
    frame["id"] = np.random.default_rng(seed).permutation(len(frame)) + 100
    return frame, dict(zip(frame["id"], persons, strict=True))


def f1(clusters, person_of):
    return pairwise_accuracy([*clusters["entity_id"]], [person_of[x] for x in clusters["id"]]).f1


@pytest.fixture(scope="module")
def frame():
    return people(1)[0]


@pytest.fixture(scope="module")
def result(frame):
    return samewise.resolve(frame, id_column="id", progress=False)


def test_the_manuals_examples_work_and_leave_the_callers_things_alone(
    frame, customers, tmp_path, monkeypatch, capsys
):
    def generators():
        return pickle.dumps((random.getstate(), np.random.get_state()))

    def answer(prompt):
        left, right = (person_of[int(x)] for x in re.findall(r"(?:left|right)_id': (\d+)", prompt))
        return "y" if left == right else "n"

    monkeypatch.chdir(tmp_path)
    person_of, (next_month, next_person_of) = people(1)[1], people(2)
    frame.to_csv("customers.csv", index=False)
    next_month.to_csv("next_month.csv", index=False)
    customers.sources["shop"].to_pandas().to_csv("shop.csv", index=False)
    names, before = {"input": answer}, generators()

    for example in re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        exec(example, names)

    assert generators() == before
    assert names["customers"].equals(pd.read_csv("customers.csv", dtype={"zip": str}))
    assert len(names["with_entities"]) == len(frame) > len(names["one_row_each"])
    assert {*names["both"].clusters["source"]} == {"crm", "shop"}
    assert len({(each["left_id"], each["right_id"]) for each in names["labels"]}) == 10
    entity_of = names["result"].clusters.set_index("id")["entity_id"]
    for each in names["labels"]:
        is_together = entity_of[each["left_id"]] == entity_of[each["right_id"]]
        assert is_together == (each["verdict"] == "match")
    assert f1(names["result"].clusters, person_of) > 0.9
    later = names["later"].clusters.to_pydict()
    assert f1(later, {str(id): person for id, person in next_person_of.items()}) > 0.9
    printed = capsys.readouterr()
    assert 'There is no column "customer_no"' in printed.out
    assert re.search(r"Clustering +\d+%", printed.err)


def test_the_command_gives_the_same_and_neither_imports_what_it_does_not_need(
    frame, result, tmp_path
):
    frame.to_csv(tmp_path / "records.csv", index=False)
    program = """if True:
        import random, sys
        from mastering.site.cli import main
        # Both read their settings as they are imported, and the command is yet to make those.
        assert not {"numpy", "pyarrow"} & sys.modules.keys()
        main()
        slow = "pandas lark yaml scipy.special scipy.linalg pyarrow.parquet numpy.f2py.f2py2e"
        assert not {*slow.split()} & sys.modules.keys()
        before = random.getstate()
        import samewise
        samewise.resolve("records.csv", id_column="id", model="out/model.json").questions(1)
        assert random.getstate() == before
        assert not {"django", "celery"} & sys.modules.keys()
    """
    arguments = ["resolve", "records.csv", "--id-column=id", "--out=out"]
    command = [sys.executable, "-c", program, *arguments, "--save-model=out/model.json"]
    subprocess.run(command, cwd=tmp_path, check=True)

    for name in ("clusters", "golden", "review"):
        table = getattr(result, name).replace({"cluster_approved": {False: "false"}})
        assert table.to_csv(index=False, float_format="%g").splitlines() == (
            (tmp_path / f"out/{name}.csv").read_text().splitlines()
        )
    result.model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").read_bytes() == (tmp_path / "out/model.json").read_bytes()


def test_the_mailing_list_and_the_lineage_are_tables_too():
    donors = {
        "id": [1, 2, 3],
        "full name": ["John Jones", "John Jones", "Meghan Jones"],
        "address": ["1 Oak St"] * 3,
        "do_not_mail": [False, True, False],
        "total_giving": [0.1, 0.2, 5.0],
    }
    result = samewise.resolve(pa.table(donors), id_column="id", rule='"full name"')
    shown = result.mailing_list.select(["addressee", "total_giving", "do_not_mail"])
    assert [*shown.to_pylist()[0].values()] == ["John and Meghan Jones", 5.3, "Y"]
    assert result.lineage.select(["id", "rule"]).to_pylist()[2] == {
        "id": 2,
        "rule": "any yes wins",
    }
    assert not len(result.warnings)
    with pytest.raises(samewise.Error, match="needs a column tagged as an address"):
        _ = samewise.resolve(TYPED, id_column="id", rule="email").mailing_list


def test_arrow_parquet_and_polars_keep_their_types_and_nulls(tmp_path):
    merged = TYPED.to_pylist()[0] | {"weight": TYPED["weight"][1].as_py(), "is_member": False}
    expected = pa.Table.from_pylist([merged, TYPED.to_pylist()[2]], TYPED.schema).drop(["id"])

    in_arrow = samewise.resolve(TYPED, id_column="id", rule="email")
    assert in_arrow.clusters["id"].to_pylist() == [4, 30, BIG]
    assert in_arrow.golden.drop(["entity_id", *CERTAINTY.names]) == expected
    assert in_arrow.merge_list.select(["keep_id", "drop_id"]).to_pylist() == [
        {"keep_id": 30, "drop_id": 4}
    ]
    pq.write_table(TYPED, tmp_path / "typed.parquet")
    from_file = samewise.resolve(tmp_path / "typed.parquet", id_column="id", rule="email")
    assert from_file.golden.to_pylist() == in_arrow.golden.to_pylist()
    for polars in (pl.from_arrow(TYPED), pl.from_arrow(TYPED).lazy()):
        in_polars = samewise.resolve(polars, id_column="id", rule="email")
        assert in_polars.golden.drop("entity_id", *CERTAINTY.names).equals(pl.from_arrow(expected))
        assert in_polars.review.schema["left_id"] == pl.Int64


def test_pandas_keeps_its_types_and_may_mix_them():
    frame = pd.DataFrame(
        {
            "email": ["ann@lee.org", "ann@lee.org", "bob@ray.org"],
            "points": pd.array([BIG, None, None], "Int64"),
            "visits": pd.array([1, 1, 2], "UInt8"),
            "tier": pd.Categorical(["gold", None, "tin"]),
            "seen": pd.to_datetime(["2021-05-06 07:08", None, None]),
            "code": [7, None, "x7"],
            "band": pd.cut([1, 1, 9], [0, 5, 10]),
            5: [0.5, np.nan, np.nan],
        },
        index=pd.Index([" b", "a", "c"], name="key"),
    )
    before = frame.copy()

    result = samewise.resolve(frame, id_column="key", rule="email")

    assert [*result.clusters["id"]] == ["a", " b", "c"]
    expected = frame.iloc[[0, 2]].reset_index(drop=True).assign(code=["7", "x7"])
    expected["band"] = expected["band"].cat.rename_categories(str)
    pd.testing.assert_frame_equal(result.golden.iloc[:, 1:-3], expected.rename(columns=str))
    pd.testing.assert_frame_equal(frame, before)


def test_numbered_rows_keep_their_places_and_sources_share_a_type_if_they_can():
    gappy = pa.table({"name": pa.array(["Ann Lee", None, "Ann Lee", None], pa.string_view())})
    clusters = samewise.resolve(gappy, rule="name").clusters.to_pydict()
    assert clusters["id"] == [1, 2, 3, 4]
    assert [clusters["entity_id"].count(each) for each in clusters["entity_id"]] == [2, 1, 2, 1]

    texts = pa.array(["2", "x"], pa.string_view())
    for ids, expected in [(np.int8([2, 3]), [1, 2, 2, 3]), (texts, ["1", "2", "2", "x"])]:
        sources = {"a": pl.from_arrow(TWO), "b": pa.table({"id": ids, "name": ["Cy", "Di"]})}
        clusters = samewise.resolve(sources, id_column="id", rule="name").clusters
        assert clusters["id"].to_list() == expected


def test_rows_that_are_left_out_are_told_of_unless_progress_is_off(capsys):
    twice = pa.concat_tables([TWO, TWO.slice(1)])
    options = {"id_column": "id", "rule": "name", "repeated_ids": "set-aside"}

    result = samewise.resolve(twice, **options, progress=False)
    assert capsys.readouterr() == ("", "")
    assert result.set_aside["name"].to_pylist() == ["Bob Ray"]
    samewise.resolve(twice, **options)
    assert "Rows set aside: 1." in capsys.readouterr().err


def test_any_pair_is_explained(result):
    pairs = result.pairs
    left, right, score = pairs.loc[pairs["score"].idxmax(), ["left_id", "right_id", "score"]]
    best = result.explain(left, ("records", right))
    assert best.score == pytest.approx(score, abs=1e-3)
    assert best.same_entity
    assert best.in_blocking

    paired = {
        *pairs["left_id"][pairs["right_id"] == 100],
        *pairs["right_id"][pairs["left_id"] == 100],
    }
    far = result.explain(100, min({*result.clusters["id"]} - paired - {100}))
    assert not far.same_entity
    assert "Blocking did not pair these two" in repr(far)
    total = sum(each.log_odds for each in far.contributions)
    assert total == pytest.approx(log(far.score / (1 - far.score)), abs=1e-3)
    with pytest.raises(samewise.Error, match='no record "7" in "records"'):
        result.explain(7, 100)


def test_second_parties_are_explained_and_asked_about_too():
    donors = pa.table(
        {"name": ["Ann Lee", "Bob Ray", "Cy Young"], "employer": ["Acme Ltd", "ACME", "Globex"]}
    )
    result = samewise.resolve({"donors": donors}, party="donors:employer", progress=False)
    assert result.explain(("donors: employer", 1), ("donors: employer", 2)).same_entity
    assert "donors: employer" in result.questions()["left_source"].to_pylist()


def test_a_summary_shows_the_callers_text_as_text():
    result = samewise.resolve({"<b>": TWO}, rule="name")
    assert "Records: 2. Entities: 2." in repr(result)
    assert "run again with id_column='id'" in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


def test_a_saved_model_keeps_its_tags_sources_and_threshold(frame, tmp_path):
    sources = {"a": frame.iloc[::2], "b": frame.iloc[1::2]}
    trained = samewise.resolve(sources, id_column="id", duplicate_free="a", threshold=0.95)
    trained.model.save(tmp_path / "model.json")

    renamed = {"c": sources["a"], "d": sources["b"].assign(extra="x")}
    applied = samewise.resolve(renamed, id_column="id", model=tmp_path / "model.json")
    assert applied.clusters["entity_id"].equals(trained.clusters["entity_id"])
    assert "threshold 0.95" in repr(applied.model)
    assert not (
        (applied.pairs["left_source"] == "c") & (applied.pairs["right_source"] == "c")
    ).any()
    with pytest.raises(samewise.Error, match='"b" would take the place of the model\'s "a"'):
        samewise.resolve({"b": frame, "c": frame}, id_column="id", model=trained.model)
    with pytest.raises(samewise.Error, match='compares "email"'):
        samewise.resolve({x: frame.drop(columns="email") for x in "ab"}, model=trained.model)


def label(left, right, verdict):
    sources = {"left_source": "records", "right_source": "records"}
    return sources | {"left_id": left, "right_id": right, "verdict": verdict}


BAD_INPUT = {
    "no table": (7, {}, 'must be a pandas, Polars or Arrow table or a file.s path, not "int"'),
    "no sources": ({}, {}, "no sources"),
    "tables with no names": ([TWO, TWO], {}, "their names"),
    "a number for a name": ({1: TWO}, {}, "A source's name"),
    "no rows": (TWO.slice(2), {}, "records: The table is empty"),
    "no columns": (pd.DataFrame(), {}, "records: The table is empty"),
    "half a character": (pd.DataFrame({"a": ["\ud800"]}, dtype=object), {}, "invalid Unicode"),
    "no such file": ("none.csv", {}, "none.csv: No such file"),
    "a repeated id": (pa.concat_tables([TWO, TWO]), {"id_column": "id"}, "See `repeated_ids`"),
    "no such source": (TWO, {"duplicate_free": "crm"}, '`duplicate_free` names "crm"'),
    "a flag for a source": (TWO, {"duplicate_free": True}, "`duplicate_free`: Expected"),
    "a word for a threshold": (TWO, {"threshold": "high"}, "`threshold`: Expected"),
    "a percentage": (TWO, {"threshold": 90}, "`threshold` must be from"),
    "a negative seed": (TWO, {"seed": -1}, "`seed`: Expected"),
    "an unknown choice": (TWO, {"repeated_ids": "drop"}, "`repeated_ids`: Invalid"),
    "no country": (TWO, {"country": "France"}, '`country`: "France" is not'),
    "no model": (TWO, {"model": MANUAL}, "not a saved model"),
    "a bad verdict": (TWO, {"labels": [label(1, 2, "yes")]}, "`labels`: Row 1: The verdict"),
    "a stranger's label": (TWO, {"labels": pl.DataFrame([label(1, 9, "match")])}, 'record "9"'),
}


@pytest.mark.parametrize(("sources", "options", "message"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_raises_the_one_error_in_pythons_words(sources, options, message):
    with pytest.raises(samewise.Error, match=message) as raised:
        samewise.resolve(sources, **options)
    assert "--" not in str(raised.value)


def test_rules_have_no_model_to_ask():
    result = samewise.resolve(TWO, rule="name")
    for ask in (lambda: result.model, result.questions, lambda: result.explain(1, 2)):
        with pytest.raises(samewise.Error, match="Rules made these clusters"):
            ask()
