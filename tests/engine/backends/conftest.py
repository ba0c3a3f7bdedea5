import shutil
import sys
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from mastering.engine import plan
from mastering.engine.backends import disk
from mastering.engine.core.decisions import PAIR_COLUMNS, Decisions, Override, RefPair, Verdict
from mastering.engine.evaluation.customers import Customers, generate_customers
from mastering.engine.learning import sampling
from mastering.engine.reading.decisions import write_decisions
from mastering.site.cli import main

SETTINGS = """format: 1
matching: {threshold: 0.6, rules: [email and dob]}
survivorship: {column_rules: [{attributes: [phone], action: collect}]}
"""
EVERY_FEATURE = """format: 1
blocking:
  group_identical: true
  clauses:
  - terms: [{kind: equal, attribute: email}]
  - terms: [{kind: equal, attribute: phone}]
  - terms: [{kind: equal, attribute: birth_date}]
merge_list: {keep_apart: true, household: address}
first_ids_from: zip
"""


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(disk, "_PARTITION_MEMORY", (1, 800_000))


@pytest.fixture
def backend(tmp_path, small_parts):
    return disk.Disk(tmp_path, disk.LEAST_MEMORY)


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(plan, "MANY_RECORDS", 0)
    monkeypatch.setattr(sampling, "SAMPLED_PAIRS", 1_500)


@pytest.fixture
def as_if_small(monkeypatch):
    monkeypatch.setattr(plan, "MANY_PEOPLE", plan.MANY_RECORDS)


@pytest.fixture(scope="session")
def town_folder(tmp_path_factory):
    """Customers with a second email, a shared phone and copies; and decisions, some wrong."""
    folder, random = tmp_path_factory.mktemp("town"), Random(0)
    customers = generate_customers(1_200, seed=3)
    crm = customers.sources["crm"].to_pydict()
    size = len(crm["id"])
    crm["email_2"] = [random.choice(crm["email"]) if n % 40 == 0 else None for n in range(size)]
    crm["phone"][::30] = ["(212) 867-5309"] * len(crm["phone"][::30])
    twice = {name: column + column[:20] for name, column in crm.items()}
    twice["id"][size:] = [f"copy {n}" for n in range(20)]
    sources = customers.sources | {"crm": pa.table(twice)}
    Customers(sources, {}, []).write(folder)

    person_of = customers.person_of
    refs = sorted(person_of, key=person_of.get)
    neighbours = [RefPair.of(*refs[n : n + 2]) for n in range(0, 600, 6)]
    is_match = {
        x: (person_of[x.left] == person_of[x.right]) != (random.random() < 0.1) for x in neighbours
    }
    verdicts = {x: Verdict.MATCH if is_match[x] else Verdict.DISTINCT for x in neighbours}
    one, two, three = refs[1_000:2_200:400]
    verdicts |= dict.fromkeys([RefPair.of(one, two), RefPair.of(two, three)], Verdict.MATCH)
    verdicts[RefPair.of(one, three)] = Verdict.DISTINCT
    decisions = Decisions(
        verdicts,
        locks=[refs[700:704], [refs[710], refs[-1]]],
        movable=[refs[720:722]],
        overrides=[Override((refs[-5], *refs[700:702], refs[30]), "city", "Elsewhere")],
    )
    (folder / "decisions.json").write_bytes(write_decisions(decisions))
    (folder / "settings.yaml").write_text(SETTINGS)
    (folder / "everything.yaml").write_text(EVERY_FEATURE)
    related = [",".join([*pair.left, *pair.right]) for pair in neighbours]
    (folder / "related.txt").write_text("\n".join([",".join(PAIR_COLUMNS), *related]))
    owners = [*random.choices(crm["id"], k=3_000), "nobody"]
    gifts = [f"{x},{n % 28 + 1}/3/2020,{n}.{n % 100}" for n, x in enumerate(owners)]
    (folder / "gifts.txt").write_text("\n".join(["crm_id,date,amount", *gifts]))
    return folder


@pytest.fixture
def written(tmp_path, monkeypatch, capsys):
    """Runs `samewise resolve` in a folder, and gives the files that it writes and what it says."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(folder, arguments):
        monkeypatch.chdir(folder)
        out = tmp_path / "out"
        shutil.rmtree(out, ignore_errors=True)
        files = sorted(map(str, Path().glob("*.csv")))
        monkeypatch.setattr(
            sys, "argv", ["samewise", "resolve", *files, f"--out={out}", *arguments.split()]
        )
        main()
        said = [line for line in capsys.readouterr().err.splitlines() if not line.endswith("…")]
        tables = {str(x.relative_to(out)): x.read_text().splitlines() for x in out.rglob("*.csv")}
        tables["report.html"] = (out / "report.html").read_text().splitlines()
        for book in map(CalamineWorkbook.from_path, out.glob("results.xlsx")):
            tables |= {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
        return tables, sorted(said)

    return run
