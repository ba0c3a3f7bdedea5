"""`samewise resolve`: the whole pipeline, from files to files, with no server and no database."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from mastering.engine import pipeline
from mastering.engine.blocking.suggest import suggest_model
from mastering.engine.comparing.index import RecordIndex
from mastering.engine.core.decisions import Decisions
from mastering.engine.core.errors import InputError, quoted
from mastering.engine.core.records import Records
from mastering.engine.core.schema import DateOrder, Schema
from mastering.engine.preparing.mapping import with_source
from mastering.engine.preparing.prepare import prepare
from mastering.engine.reading.files import source_name
from mastering.engine.reading.labels import read_labels
from mastering.engine.reading.options import OptionError, ReadOptions
from mastering.engine.reading.sources import Reading, read_source, set_aside_rows
from mastering.engine.results import clusters_table, golden_table, ignored_table, prepared_table
from mastering.engine.writing import Row, csv_pieces, rows_of


def resolve(
    files: Sequence[Path],
    out: Path,
    options: ReadOptions,
    duplicate_free: Sequence[str],
    labels: Path | None,
    seed: int,
    no_golden: bool,
    date_order: DateOrder | None,
    write_prepared: bool,
) -> None:
    # Everything that can be refused comes before the first line of progress.
    readings = _read(files, options, duplicate_free)
    originals = _union(readings, duplicate_free, date_order)
    decisions = Decisions({})
    if labels:
        with _about(labels):
            decisions = Decisions(read_labels(labels))
            decisions.among(originals)
    out.mkdir(parents=True, exist_ok=True)
    _report(readings, out / "set-aside.csv")

    progress = _StagePrinter()
    prepared = prepare(originals, progress)
    for doubt in prepared.date_doubts:
        print(f"{doubt} See --date-order.", file=sys.stderr)
    if len(prepared.ignored):
        where = "ignored-values.csv" if write_prepared else "--prepared"
        print(
            f"Bad values that count as missing: {len(prepared.ignored):,}. See {where}.",
            file=sys.stderr,
        )
    if write_prepared:
        _write_table(prepared_table(prepared.records), out / "prepared.csv")
        _write_table(ignored_table(prepared), out / "ignored-values.csv")
    index = RecordIndex(prepared.records)
    candidates = pipeline.find_candidates(index, suggest_model(index, seed=seed), seed, progress)
    clustering = pipeline.resolve(candidates, decisions, seed, progress).clustering
    entity_of = clustering.cluster_of + 1
    _write_table(clusters_table(originals, entity_of), out / "clusters.csv")
    if not no_golden:
        _write_table(golden_table(originals, prepared, entity_of), out / "golden.csv")

    for lost in clustering.overruled:
        names = " and ".join(
            quoted(" ".join(originals.ref(row))) for row in (lost.left, lost.right)
        )
        print(f"The {lost.decision} of {names} lost to {lost.by}.", file=sys.stderr)
    print(
        f"Records: {len(originals):,}. Entities: {entity_of.max():,}. Written to {out}",
        file=sys.stderr,
    )


def _read(
    files: Sequence[Path], options: ReadOptions, duplicate_free: Sequence[str]
) -> dict[str, Reading]:
    names = [source_name(path.name) for path in files]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two files would both be the source {quoted(name)}. Rename one.")
    for name in duplicate_free:
        if name not in names:
            known = ", ".join(map(quoted, names))
            raise InputError(f"--duplicate-free names {quoted(name)}, and the sources are {known}.")
    readings: dict[str, Reading] = {}
    for name, path in sorted(zip(names, files, strict=True)):
        with _about(path), _naming_flags():
            readings[name] = read_source(path, options)
    return readings


def _union(
    readings: dict[str, Reading], duplicate_free: Sequence[str], date_order: DateOrder | None
) -> Records:
    schema = Schema()
    tables = {name: reading.table for name, reading in readings.items()}
    for name in tables:
        schema = with_source(
            schema, name, tables[name].values, duplicate_free=name in duplicate_free
        )
    sources = tuple(replace(source, date_order=date_order) for source in schema.sources)
    return Records.union(replace(schema, sources=sources), tables)


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@contextmanager
def _naming_flags() -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        flags = ", ".join(f"--{option.replace('_', '-')}" for option in error.options)
        raise InputError(f"{error} See {flags}.") from error


def _report(readings: dict[str, Reading], path: Path) -> None:
    """Say what was skipped or decided, and write the rows that were set aside to `path`."""
    for name, reading in readings.items():
        for note in reading.notes:
            print(f"{name}: {note}", file=sys.stderr)
    sources = [name for name, reading in readings.items() for _ in reading.set_aside]
    if not sources:
        path.unlink(missing_ok=True)  # an earlier run's would pass for this one's
        return
    headers = {tuple(reading.header) for reading in readings.values() if reading.set_aside}
    header, rows = set_aside_rows(
        [row for reading in readings.values() for row in reading.set_aside],
        headers.pop() if len(headers) == 1 else (),
    )
    named = ([source, *row] for source, row in zip(sources, rows, strict=True))
    _write(["source", *header], named, path)
    print(f"Rows set aside: {len(rows):,}. Written to {path}", file=sys.stderr)


def _write_table(table: pa.Table, path: Path) -> None:
    _write(table.column_names, rows_of(table.to_batches(10_000)), path)


def _write(header: Row, rows: Iterable[Row], path: Path) -> None:
    """Under another name first, so that a failed run leaves no half-written file."""
    draft = path.with_suffix(".partial")
    with draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_pieces(header, rows))
    draft.replace(path)


class _StagePrinter:
    def __init__(self) -> None:
        self._printed: set[str] = set()

    def __call__(self, stage: str, done: float) -> None:
        if stage not in self._printed:
            self._printed.add(stage)
            print(f"{stage}…", file=sys.stderr)
