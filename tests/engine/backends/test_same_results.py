"""Work in partitions gives, to the letter, what work in memory gives."""

from itertools import pairwise
from random import Random

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import yaml
from pyarrow.csv import write_csv

from benchmarks.evaluation.donors import generate_donors
from benchmarks.evaluation.suppliers import generate_suppliers
from mastering.engine.backends.memory import IN_MEMORY
from mastering.engine.blocking import nearest, nearest_join
from mastering.engine.clustering import review
from mastering.engine.comparing import token_counts
from mastering.engine.core.decisions import Decisions, RefPair, Verdict
from mastering.engine.core.schema import Tag
from mastering.engine.evaluation.customers import generate_customers
from mastering.engine.pipeline import run
from mastering.engine.reading.decisions import write_decisions
from tests.engine.made_up import inputs_of, records_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("small_parts")]

IN_PARTS = " --memory-limit 1GB"
DECIDED = "--id-column id --decisions decisions.json --evidence"
EVERY_FEATURE = (
    f"{DECIDED} --config everything.yaml --merge-list --relationships related.txt "
    "--exact-pass email,dob --related-table gifts.txt"
)
LARGE = {
    "numbered rows": "--prepared",
    "decisions, rules and a threshold": f"{DECIDED} --config settings.yaml --seed 5",
    "duplicate-free sources": f"{DECIDED} --duplicate-free crm --duplicate-free shop",
    "rules alone": f"{DECIDED} --rule email --rule (postal_code)and(surname)and(dob)",
}


@pytest.mark.parametrize("arguments", LARGE.values(), ids=LARGE)
def test_large_data(town_folder, written, as_if_large, arguments):
    tables, said = written(town_folder, arguments)
    assert 1_000 < len(tables["golden.csv"]) < len(tables["clusters.csv"]) - 300
    assert written(town_folder, arguments + IN_PARTS) == (tables, said)


@pytest.mark.parametrize("method", ["--groups", "--graded-rules"])
def test_every_feature_at_once(town_folder, written, as_if_large, monkeypatch, method):
    monkeypatch.setattr(review, "LOWEST_REVIEW_SCORE", 0.001)
    arguments = f"{EVERY_FEATURE} {method} consumer"
    tables, said = written(town_folder, arguments)
    for name in ("graded-pairs.csv", "merge-list.csv", "match-patterns.csv", "review.csv"):
        assert len(tables[name]) > 3
    assert len(tables["load-back/crm-move-gifts.csv"]) > len(tables["gifts-unknown-ids.csv"]) > 1
    assert any(line.startswith("The relationship of") for line in said)
    assert written(town_folder, arguments + IN_PARTS) == (tables, said)


def test_a_result_in_partitions_asks_and_explains_as_one_in_memory(backend, as_if_large):
    tables, settings = inputs_of(generate_customers(500, seed=1).sources)
    crm, *others = settings.schema.sources
    sources = (msgspec.structs.replace(crm, one_per_cluster=True), *others)
    settings = msgspec.structs.replace(
        settings, schema=msgspec.structs.replace(settings.schema, sources=sources)
    )
    whole, divided = (run(tables, settings, Decisions({}), each) for each in (IN_MEMORY, backend))
    assert divided.originals.layout.count > 3
    assert pa.concat_tables(divided.scored_pairs()) == pa.concat_tables(whole.scored_pairs())
    questions = whole.questions(5)
    assert divided.questions(5) == questions
    for pair in (questions[0], RefPair.of(questions[1].left, questions[2].right)):
        assert divided.explain(pair).log_odds == pytest.approx(whole.explain(pair).log_odds)


def test_small_data_with_neighbours_and_tokens(town_folder, written, as_if_small):
    arguments = f"{DECIDED} --duplicate-free crm"
    tables, said = written(town_folder, arguments)
    assert any("lost to a verified distinct" in line for line in said)
    assert sum("Elsewhere" in line for line in tables["golden.csv"]) == 1
    assert written(town_folder, arguments + IN_PARTS) == (tables, said)


@pytest.mark.parametrize(
    "columns",
    [pytest.param(slice(1, 3), marks=pytest.mark.long), slice(1, 7)],
    ids=["names", "free text"],
)
def test_one_column_by_approximate_search(tmp_path, written, as_if_large, monkeypatch, columns):
    monkeypatch.setattr(nearest, "_HOLDERS_IN_ALL", 0)
    monkeypatch.setattr(nearest, "_LEAST_HOLDERS_A_RECORD", 30)
    monkeypatch.setattr(nearest_join, "_HOLDERS_A_TASK", 5_000)
    monkeypatch.setattr(token_counts, "_RAREST", 500)
    customers = generate_customers(600, seed=4)
    for name, table in customers.sources.items():
        texts = pc.binary_join_element_wise(*table.columns[columns], " ", null_handling="replace")
        write_csv(pa.table({"id": table["id"], "title": texts}), tmp_path / f"{name}.csv")
    refs = sorted(customers.person_of, key=customers.person_of.get)
    verdicts = {
        RefPair.of(x, y): Verdict.MATCH
        if customers.person_of[x] == customers.person_of[y]
        else Verdict.DISTINCT
        for x, y in pairwise(refs[:40])
    }
    (tmp_path / "decisions.json").write_bytes(write_decisions(Decisions(verdicts)))
    arguments = f"{DECIDED} --duplicate-free crm"
    tables, said = written(tmp_path, arguments)
    assert len(tables["golden.csv"]) < len(tables["clusters.csv"]) - 300
    assert written(tmp_path, arguments + IN_PARTS) == (tables, said)


def test_foreign_and_separation_keys(tmp_path, written, as_if_large):
    random = Random(0)
    columns = {
        name: [
            f"{name}{random.randrange(kinds)}" if random.random() < share else ""
            for _ in range(3_000)
        ]
        for name, kinds, share in [("code", 900, 1), ("link", 2_000, 0.4), ("site", 300, 0.5)]
    }
    lines = [",".join(columns), *map(",".join, zip(*columns.values(), strict=True))]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    schema = records_of(
        a=columns, tags={"link": Tag.FOREIGN_KEY, "site": Tag.SEPARATION_KEY}
    ).schema
    settings = {"format": 1, "schema": msgspec.json.decode(msgspec.json.encode(schema))}
    (tmp_path / "s.yaml").write_text(yaml.safe_dump(settings))
    tables, said = written(tmp_path, "--config s.yaml --rule code")
    assert tables != written(tmp_path, "--rule code")[0]
    assert written(tmp_path, "--config s.yaml --rule code" + IN_PARTS) == (tables, said)


def test_kinds_and_second_parties(tmp_path, written, as_if_large):
    made = generate_donors(400, seed=1)
    for name in ("donors", "winners"):
        write_csv(getattr(made, name), tmp_path / f"{name}.csv")
    arguments = "--id-column id --party donors:employer --merge-list --exact-pass email"
    tables, said = written(tmp_path, arguments)
    assert any(line.startswith("donors: employer,") for line in tables["clusters.csv"])
    assert written(tmp_path, arguments + IN_PARTS) == (tables, said)


def test_sister_companies_and_their_groups(tmp_path, written, as_if_large):
    sources, _ = generate_suppliers(500, seed=1, systems=["procurement"])
    write_csv(sources["procurement"], tmp_path / "a.csv")
    tables, said = written(tmp_path, "--id-column id --branches apart")
    entities, groups = (
        {line.split(",")[place] for line in tables["clusters.csv"]} for place in (2, 3)
    )
    assert len(groups) < len(entities) - 50
    assert written(tmp_path, "--id-column id --branches apart" + IN_PARTS) == (tables, said)


def test_a_format_that_shows_in_one_part_holds_in_all(tmp_path, written):
    rows = [f"name {n},0{1 + n % 9}/0{1 + n % 7}/2020,{n}.{n % 900 + 100}" for n in range(4_000)]
    rows = ["first,,,+47 22334455", *(f"{row}," for row in rows[1:])]
    last = 'last,25/04/2020,"1,5",+45 22334455'
    (tmp_path / "a.csv").write_text("\n".join(["name,date,price,phone", *rows, last]))
    tables, _ = written(tmp_path, "--rule name --prepared" + IN_PARTS)
    assert tables["prepared.csv"][9] == "a,9,NAME 8,20200209,8108,"
    assert tables["prepared.csv"][1].endswith(",+47 22334455")


def test_ids_that_repeat_across_pieces_are_found(tmp_path, written):
    rows = [f"{n * 7919 % 3_000},name {n}" for n in range(3_003)]
    (tmp_path / "a.csv").write_text("\n".join(["id,name", ",nobody", *rows]))
    with pytest.raises(
        SystemExit, match=r"a\.csv: An earlier row's id is repeated.*--repeated-ids"
    ):
        written(tmp_path, "--id-column id" + IN_PARTS)
    for choice in ("set-aside", "combine"):
        arguments = f"--id-column id --rule name --repeated-ids {choice}"
        assert written(tmp_path, arguments + IN_PARTS)[0] == written(tmp_path, arguments)[0]


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_few_records(tmp_path, written, rows):
    (tmp_path / "a.csv").write_text("name,city\n" + "Ann Lee,Oslo\n" * rows)
    assert written(tmp_path, IN_PARTS) == written(tmp_path, "")


def test_postal_codes_get_their_zero_in_a_part_where_all_lack_it(tmp_path, written):
    rows = [f"name {n},{2_000 + n}" for n in range(4_000)] + [
        f"{n},{20_000 + n}" for n in range(5_000)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["name,zip", *rows]))
    tables, _ = written(tmp_path, "--rule name --prepared" + IN_PARTS)
    assert tables["prepared.csv"][1] == "a,1,NAME 0,02000"
