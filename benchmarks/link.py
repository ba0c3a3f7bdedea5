"""Measures the precision and recall of `samewise link` on reference lists.

A task is a folder with two sources and `truth.csv` (source, id, entity). Its list is the first
source in `duplicate-free.txt`, or else `reference.csv`. Answers are simulated from the truth.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

import markdown_table
import numpy as np
import pyarrow as pa
from known import read_text_table
from name_lists import generate_name_list

from mastering.engine.core.records import SourceTable
from mastering.engine.linking.answers import Answer
from mastering.engine.linking.columns import list_schema, pair_columns
from mastering.engine.linking.links import Links
from mastering.engine.linking.reference import ReferenceList
from mastering.engine.linking.stage import DEFAULT_PRECISION, link
from mastering.engine.reading.options import ReadOptions
from mastering.engine.reading.sources import read_source

_ANSWERS_A_ROUND = 10
_SEEDS, _MOST_GENERATED_ROWS = range(2_000, 2_010), 200


@dataclass(frozen=True)
class Task:
    rows: pa.Table
    listed: SourceTable
    truth: list[set[str]]
    """Each row has the ids of the list that are right."""

    @classmethod
    def read(cls, folder: Path) -> "Task":
        clean = folder / "duplicate-free.txt"
        to = clean.read_text().split()[0] if clean.exists() else "reference"
        (file,) = {each.stem for each in folder.glob("*.csv")} - {to, "truth"}
        options = ReadOptions(id_column="id")
        rows, listed = (read_source(folder / f"{x}.csv", options).table for x in (file, to))
        truth = read_text_table(folder / "truth.csv").to_pylist()
        entity_of = {each["id"]: each["entity"] for each in truth if each["source"] == file}
        ids: dict[str, set[str]] = {}
        for each in (x for x in truth if x["source"] == to):
            ids.setdefault(each["entity"], set()).add(each["id"])
        return cls(
            rows.values, listed, [ids.get(entity_of[x], set()) for x in rows.ids.to_pylist()]
        )

    @classmethod
    def generated(cls, seed: int, size: int) -> "Task":
        names = generate_name_list(seed, min(2 * size, _MOST_GENERATED_ROWS), size)
        ids = pa.array([str(number) for number in range(size)])
        listed = SourceTable(ids, pa.table({"name": names.reference}))
        return cls(pa.table({"name": names.rows}), listed, [{str(x)} - {"-1"} for x in names.truth])

    def halved(self) -> "Task":
        """Removes half of the list's matched rows."""
        matched = sorted(set().union(*self.truth))
        gone = set(np.random.default_rng(0).permutation(matched)[::2].tolist())
        kept = [each not in gone for each in self.listed.ids.to_pylist()]
        listed = SourceTable(self.listed.ids.filter(kept), self.listed.values.filter(kept))
        return replace(self, listed=listed, truth=[each - gone for each in self.truth])

    def linked(self, answers: int = 0, precision: float = DEFAULT_PRECISION) -> Links:
        schema = list_schema(self.listed.values)
        paired = pair_columns(self.rows, self.listed.values, schema)
        reference = ReferenceList.of(self.listed, schema)
        given: list[Answer] = []
        links = link(paired, reference, given, precision)
        for _ in range(answers // _ANSWERS_A_ROUND):
            for question in links.questions(_ANSWERS_A_ROUND):
                right = (x.id for x in question.candidates if x.id in self.truth[question.row])
                given.append(question.answered(next(right, None)))
            links = link(paired, reference, given, precision)
        return links

    def accuracy(self, links: Links) -> tuple[float, float]:
        rows = links.table(self.rows).select(["match_status", "match_id"]).to_pylist()
        matches = [
            row["match_id"] in right
            for row, right in zip(rows, self.truth, strict=True)
            if row["match_status"] == "match"
        ]
        return mean(matches or [1]), sum(matches) / max(sum(map(bool, self.truth)), 1)


def measure(task: Task, answers: int) -> list[float]:
    cases = [(task, 0), (task.halved(), 0)] + [(task, answers)] * bool(answers)
    return [figure for each, count in cases for figure in each.accuracy(each.linked(count))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="*", metavar="FOLDER")
    parser.add_argument("--answers", type=int, default=50, help="0 leaves that case out")
    parser.add_argument(
        "--generated", type=int, nargs="+", default=[], metavar="SIZE", help="ten lists of each"
    )
    options = parser.parse_args()
    cases = ["no answers", "half removed"] + [f"{options.answers} answers"] * bool(options.answers)
    print(
        markdown_table.head(["Task"], [f"{x}, {y}" for y in cases for x in ("Precision", "Recall")])
    )

    def show(name: str, rows: list[list[float]]) -> None:
        print(markdown_table.row([name, *(f"{x:.3f}" for x in np.mean(rows, axis=0))]), flush=True)

    rows = []
    for folder in options.tasks:
        rows.append(measure(Task.read(folder), options.answers))
        show(folder.name, rows[-1:])
    if rows:
        show("Mean", rows)
    for size in options.generated:
        tasks = (Task.generated(seed, size) for seed in _SEEDS)
        show(f"Generated, {size:,} rows", [measure(each, options.answers) for each in tasks])


if __name__ == "__main__":
    main()
