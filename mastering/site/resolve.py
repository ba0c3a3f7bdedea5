"""`samewise resolve`: the whole pipeline, from files to files, with no server and no database."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from mastering.engine import pipeline
from mastering.engine.blocking.suggest import suggest_model
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import Records, SourceTable
from mastering.engine.core.schema import Schema
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.sources import read_source
from mastering.engine.results import clusters_table, golden_table
from mastering.engine.writing import csv_pieces, rows_of


def resolve(
    files: Sequence[Path],
    out: Path,
    id_column: str,
    duplicate_free: Sequence[str],
    labels: Path | None,
    seed: int,
    no_golden: bool,
) -> None:
    # Everything that can be refused comes before the first line of progress.
    originals = _read(files, id_column, duplicate_free)
    decisions = Decisions({})
    if labels:
        with _about(labels):
            decisions = Decisions(read_labels(labels))
            decisions.among(originals)
    out.mkdir(parents=True, exist_ok=True)

    progress = _StagePrinter()
    prepared = prepare(originals, progress)
    index = RecordIndex(prepared.records)
    candidates = pipeline.find_candidates(index, suggest_model(index), seed, progress)
    clustering = pipeline.resolve(candidates, decisions, seed, progress).clustering
    entity_of = clustering.cluster_of + 1
    _write(clusters_table(originals, entity_of), out / "clusters.csv")
    if not no_golden:
        _write(golden_table(originals, prepared, entity_of), out / "golden.csv")

    for lost in clustering.overruled:
        names = " and ".join(
            quoted(" ".join(originals.ref(row))) for row in (lost.left, lost.right)
        )
        print(f"The {lost.decision} of {names} lost to {lost.by}.", file=sys.stderr)
    print(
        f"Records: {len(originals):,}. Entities: {entity_of.max():,}. Written to {out}",
        file=sys.stderr,
    )


def _read(files: Sequence[Path], id_column: str, duplicate_free: Sequence[str]) -> Records:
    names = [path.stem for path in files]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two files would both be the source {quoted(name)}. Rename one.")
    for name in duplicate_free:
        if name not in names:
            known = ", ".join(map(quoted, names))
            raise InputError(f"--duplicate-free names {quoted(name)}, and the sources are {known}.")
    schema = Schema()
    tables: dict[str, SourceTable] = {}
    for name, path in sorted(zip(names, files, strict=True)):
        with _about(path):
            tables[name] = read_source(path, id_column)
        schema = with_source(
            schema, name, tables[name].values, duplicate_free=name in duplicate_free
        )
    return Records.union(schema, tables)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _write(table: pa.Table, path: Path) -> None:
    """Under another name first, so that a failed run leaves no half-written file."""
    draft = path.with_suffix(".partial")
    with draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_pieces(table.column_names, rows_of(table.to_batches(10_000))))
    draft.replace(path)


class _StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            print(f"{stage}…", file=sys.stderr)
